# shellcheck shell=bash
# Fading an HEVC clip, against ffmpeg's fastest x265 preset. HEVC_SECONDS, an even number from 6,
# replaces the clips' lengths.

# run_hevc_cases SECONDS: the clip is that of clip.sh, in HEVC with 2 s GOPs.
run_hevc_cases() {
    local x265='-c:v libx265 -x265-params log-level=none'
    [ -e group.mp4 ] || generate_clip 2
    # shellcheck disable=SC2086
    [ -e group-hevc.mp4 ] || $FF -i group.mp4 -an $x265:scenecut=0 -preset superfast -b:v 6M group-hevc.mp4
    $FF -stream_loop $(($1 / 2 - 1)) -i group-hevc.mp4 -stream_loop -1 -i audio.aac -t "$1" -c copy "clip-$1.mp4"
    run_clip_case kfade "$1" "kfade-render clip-$1.mp4 -o out/x.mp4"
    run_clip_case ultrafast "$1" "$(get_ffmpeg_clip_command "$1" "$x265" -preset ultrafast)"
    print_table "Fading an HEVC clip, 1080p, $1 s"
    rm -r "clip-$1.mp4" out
}

bench_hevc() {
    run_hevc_cases "${HEVC_SECONDS:-60}"
}

bench_longhevc() {
    run_hevc_cases "${HEVC_SECONDS:-600}"
}
