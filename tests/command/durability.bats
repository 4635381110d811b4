#!/usr/bin/env bats
# New data reaches the disk before it replaces old data, so a power cut leaves one or the other.
load ../support/command

# render_traced FRAME_COUNT OPTION...
render_traced() {
    : >trace
    LD_PRELOAD=$BUILD/lib/libtrace_flushes.so FLUSH_TRACE=$PWD/trace \
        kfade-render -q "$DAWN" --size 16x16 --fps 1 -s "$@"
}

# The traced calls, with the staging directory as NEW, the backup directory as OLD, and the lease as
# JOURNAL. Repeated lines are counted.
get_calls() {
    sed -E "s|$(pwd -P)/||; s|out/\.kfade-[^/]*/[^/]*\.(new\|old)|\U\1|; s|out/\.kfade-.*|JOURNAL|
        s/frame_[0-9]+/frame/" trace | uniq -c | sed -E 's/^ *(1 )?//' | paste -sd,
}

@test "a file is flushed before it is renamed, whether it is new or replaces another" {
    for name in x.{mp4,webm,mov,gif,webp,apng,hash,png}; do
        render_traced 1 -o "out/$name"
        assert_equal "$(get_calls)" "flush NEW/$name,rename out/$name"
        render_traced 1 -o "out/$name"
        assert_equal "$(get_calls)" "flush NEW/$name,rename out/$name"
    done
    render_traced 2 --check out/x.hash --update
    assert_equal "$(get_calls)" 'flush NEW/x.hash,rename out/x.hash'
}

@test "a sequence and its journal are flushed before the first rename" {
    render_traced 3 -o out/
    assert_equal "$(get_calls)" \
        '3 flush NEW/frame.png,flush NEW,flush JOURNAL,3 rename out/frame.png,flush out,flush JOURNAL'
    render_traced 2 -o out/
    local replace='rename OLD/frame.png,rename out/frame.png'
    assert_equal "$(get_calls)" "2 flush NEW/frame.png,flush NEW,flush JOURNAL,$replace,$replace,$(
        )rename OLD/frame.png,flush out,flush JOURNAL"
}

@test "a failed flush leaves the old output" {
    render_traced 3 -o out/
    render_traced 3 -o out/x.mp4
    before=$(hash_directory out)
    FLUSH_FAIL=x.mp4 assert_error 4 'Input/output error' render_traced 2 -o out/x.mp4
    FLUSH_FAIL=frame_000001 assert_error 4 'Input/output error' render_traced 2 -o out/
    assert_equal "$(hash_directory out)" "$before"
    assert_stdout '' find . -name '.kfade*'
}
