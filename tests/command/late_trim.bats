load ../support/command
load ../support/splice

# count_read_bytes FILE COMMAND...: how many bytes COMMAND reads from FILE.
count_read_bytes() {
    # LeakSanitizer cannot run under ptrace.
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -f -qq -o trace -e trace=read -P "$PWD/$1" "${@:2}"
    awk '/ = [0-9]+$/ { sum += $NF } END { print sum }' trace
}

@test "a trim near the end of a long file reads only a small part of it" {
    create_clip short.mp4
    for input in long.mp4 long.mkv; do
        run_ffmpeg -stream_loop 99 -i short.mp4 -c copy $input
        size=$(count_read_bytes $input kfade-render $input -q --trim 384.5-388 --fade none -o x.mp4)
        assert_true "$size > 0 && $size < $(get_file_size $input) / 4"
        assert_equal "$(list_frames x.mp4 | tail -n 30)" "$(list_frames short.mp4 500 | tail -n 30)"
        assert_equal "$(probe_stream x.mp4 v nb_read_frames)" 35
    done
}
