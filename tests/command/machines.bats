#!/usr/bin/env bats
# Pipes and terminals, as clusters and other programs set them up.
load ../support/command

create_inputs() {
    run_ffmpeg -i "$DAWN" -s 320x180 a.png
}

# Runs a command whose standard input and output are non-blocking.
run_non_blocking() {
    dd iflag=nonblock oflag=nonblock count=0 status=none
    "$@"
}

cat_after_delay() {
    sleep 0.5
    cat "$@"
}

@test "non-blocking pipes lose no data" {
    create_inputs
    kfade-render -q a.png -s 0.5 -o - >expected.y4m
    run_non_blocking kfade-render -q a.png -s 0.5 -o - </dev/null | cat_after_delay >actual.y4m
    assert_stdout 15 probe_stream expected.y4m v nb_read_frames
    cmp actual.y4m expected.y4m
    cat_after_delay a.png | run_non_blocking kfade-render -q - -s 0.5 -o - | cmp - expected.y4m
    printf 'a.png -o %d.mp4\n' {1..500} >./jobs
    assert_equal "$(run_non_blocking kfade-render --batch jobs --dry-run --json </dev/null | cat_after_delay | jq -s length)" 500
}

# get_progress_line COLUMNS TEXT ARGUMENT...: the first line containing TEXT on a terminal of that width.
get_progress_line() {
    local command="stty cols $1; echo \$\$ >pid; exec kfade-render ${*:3}"
    rm -f screen
    TERM=xterm script -qfc "$command" screen </dev/null >/dev/null &
    for _ in {1..3000}; do
        ! grep -qs "$2" screen || break
        sleep 0.01
    done
    kill "$(<pid)"
    wait $! || true
    tr '\r' '\n' <screen | sed -n "/$2/ { s/\x1b\[K//p; q }"
}

@test "the progress line fits the terminal, and names a batch's job" {
    create_inputs
    [[ $(get_progress_line 80 left a.png -s 9000 --bit-depth 16 --size 720p -o x.hash) =~ ^\[.{30}\]\ +[0-9]+%\ \ [0-9:]+\ left$ ]]
    assert_equal "$(get_progress_line 32 left a.png -s 9000 --bit-depth 16 --size 720p -o x.hash | wc -L)" 31
    printf '%s\n' 'a.png -s 0.1 -o 1.hash' 'a.png -s 9000 --bit-depth 16 --size 720p -o 2.hash' 'a.png -o 3.hash' >./jobs
    [[ $(get_progress_line 80 jobs:2 --batch jobs -j 1) =~ ^\[.*\]\ 1/3\ \ [0-9:]+\ left\ \ jobs:2$ ]]
}

@test "no library changes the environment from a thread" {
    local options
    for options in '--motion auto -o x.mp4' '--caption Hi -o x.gif' '--codec av1 -o x.webm'; do
        # shellcheck disable=SC2086 # several options
        LD_PRELOAD=$BUILD/lib/libsteady_environment.so \
            kfade-render -q "$DAWN" --size 320x180 -s 0.2 $options
        [ -s "${options##* }" ]
    done
}
