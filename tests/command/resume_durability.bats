#!/usr/bin/env bats
# A resumed run accepts existing outputs, so they must reach the disk before they get their names.
load ../support/command

render_traced() {
    : >trace
    LD_PRELOAD=$BUILD/lib/libtrace_flushes.so FLUSH_TRACE=$PWD/trace \
        kfade-render -q "$DAWN" --size 16x16 --fps 1 -s 2 "$@"
}

# list_calls PATTERN: the traced calls on the files whose names match PATTERN.
list_calls() {
    sed -nE "s|^([a-z]+) .*/($1)$|\1 \2|p" trace | paste -sd,
}

@test "a resumable run flushes a new output before it renames it" {
    for option in skip-existing if-changed; do
        render_traced --$option -o $option/x.mp4
        assert_equal "$(list_calls x.mp4)" 'flush x.mp4,rename x.mp4'
        render_traced --$option -o "$option/%d.png"
        assert_equal "$(list_calls '[01].png' | sed 's/ [01].png//g')" flush,flush,rename,rename
    done
}

@test "a batch flushes its new outputs without either option" {
    render_traced --each -o x.hash
    assert_equal "$(list_calls x.hash)" 'flush x.hash,rename x.hash'
}

@test "a failed flush leaves no output for the next run to accept" {
    FLUSH_FAIL=x.hash assert_error 4 'Input/output error' render_traced --skip-existing -o x.hash
    [ ! -e x.hash ]
}

@test "--if-changed renders a truncated output again, and --skip-existing an empty one" {
    render_traced --if-changed -o x.hash
    cp x.hash expected
    truncate -s -1 x.hash
    render_traced --if-changed -o x.hash
    cmp x.hash expected
    truncate -s 0 x.hash
    render_traced --skip-existing -o x.hash
    cmp x.hash expected
}
