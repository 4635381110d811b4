#!/usr/bin/env bats
# ulimit -v, -d and -u: a job either fails with one line, or writes the right output.
# shellcheck disable=SC2086 # a job is several words
# shellcheck disable=SC2154 # capture_output sets out and err
load ../support/command

create_inputs() {
    [ -z "$SANITIZED" ] || skip 'a sanitizer needs terabytes of address space'
    run_ffmpeg -i "$DAWN" -s 320x180 a.png -s 320x180 a.jpg
    run_ffmpeg -f lavfi -i sine=d=0.2 a.wav
}

# render_with_memory_limit MIB ARGUMENT...
render_with_memory_limit() {
    prlimit --as=$(($1 << 20)) timeout 60 kfade-render -q "${@:2}"
}

# render_with_thread_limit COUNT ARGUMENT...: as a user with no other process, since root has no limit.
render_with_thread_limit() {
    timeout 60 setpriv --reuid=65533 --regid=65533 --clear-groups prlimit --nproc="$1" \
        usr/bin/kfade-render -q "${@:2}"
}

install_for_any_user() {
    cmake --install "$BUILD" --prefix "$PWD/usr" >/dev/null
    chmod a+x "$BATS_RUN_TMPDIR"
    chmod 777 .
}

# sweep_limits RUNNER 'REJECTED...' 'ACCEPTED...' MESSAGE JOB: JOB writes to out/.
sweep_limits() {
    local limit
    rm -rf expected
    kfade-render -q $5
    mv out expected
    for limit in $2; do
        assert_error 4 "$4" "$1" $limit $5
        [ ! -e out ]
    done
    for limit in $3; do
        "$1" $limit $5
        diff -r out expected
        rm -r out
    done
}

@test "under a memory limit, a job is rejected or correct" {
    create_inputs
    sweep_limits render_with_memory_limit '40 300 1535' '1536 2560' 'requires 1536 MiB; raise ulimit -v' \
        'a.jpg --audio a.wav --caption Hi -s 0.2 --codec av1 -o out/x.mp4'
    assert_error 4 'raise ulimit -d' prlimit --data=200000000 kfade-compare a.png a.png
}

@test "a large stack limit does not exhaust the address space" {
    create_inputs
    ulimit -S -s 500000 || skip 'the hard stack limit is too low'
    render_with_memory_limit 1536 a.png -s 0.1 -o x.mp4
    assert_stdout 3 probe_stream x.mp4 v nb_read_frames
}

@test "under a thread limit, a job is rejected or correct" {
    [ "$UID" = 0 ] || skip 'switching users needs root'
    create_inputs
    install_for_any_user
    sweep_limits render_with_thread_limit '1 3 20 128' '129 257' 'requires 128; raise ulimit -u' \
        'a.jpg --audio a.wav -s 0.2 --codec av1 -o out/x.mp4'
    printf 'a.png -s 0.1 -o out/%d.hash\n' 1 2 >./jobs
    assert_error 4 'raise ulimit -u' render_with_thread_limit 100 --batch jobs
    render_with_thread_limit 129 --batch jobs -j 2
    cmp out/1.hash out/2.hash
}

@test "a rejected job prints its JSON result" {
    create_inputs
    assert_stderr_contains 4 'memory limit is 900 MiB' render_with_memory_limit 900 a.png -o x.mp4 --json
    assert_equal "$(jq -c '[.status, .error[:16]]' <<<"$out")" '[4,"the memory limit"]'
}

@test "a job that exceeds the estimate writes nothing, and the batch continues" {
    create_inputs
    local huge='--size 16000x8000 --fit none --color transparent --bit-depth 16'
    printf 'a.png -s 0.1 %s\n' "$huge -o out/x.hash" '-o out/y.hash' >./jobs
    assert_stderr_contains 4 'jobs:1: out of memory' render_with_memory_limit 1536 --batch jobs -j 1
    assert_equal "$(ls -A out)" y.hash
}
