#!/usr/bin/env bats
# After any failure, the old output is intact and the exit status is not 0.
# shellcheck disable=SC2086 # a job is several words
load ../support/command
load ../support/faults

# Each writes below out/, and takes more options at its end.
JOBS=(
    'in.png -o out/x.mp4 --audio a.wav'
    'in.png -o out/x.webm'
    'in.png -o out/x.mov'
    'in.png -o out/x.gif'
    'in.png -o out/x.webp'
    'in.png -o out/x.apng'
    'clip.mp4 --fade none -o out/x.mp4'
    'in.png -o out/x.hash'
    'in.png -o out/'
    'in.png -o out/x.png --frames 1'
    'in.png --check out/ --update'
    'in.png --check out/x.hash --update'
)

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/in"
    cd "$BATS_FILE_TMPDIR/in" || return
    run_ffmpeg -i "$DAWN" -vf scale=200:120,setsar=1 in.png
    run_ffmpeg -f lavfi -i sine=d=1 a.wav
    run_ffmpeg -f lavfi -i testsrc=d=0.3:s=64x48:r=30 -pix_fmt yuv420p -g 3 -bf 0 clip.mp4
}

@test "a failed write, close or rename, or SIGKILL at any time, leaves the old or the new output" {
    RANDOM=1
    copy_inputs
    assert_equal "$(kfade-render -q clip.mp4 --fade none -s 0.1 -o x.mp4 --json | jq .copied)" 3
    for job in "${JOBS[@]}"; do
        prepare_outputs "$job"
        inject_fault_at_each_call "$job" fail is_clean_failure
        kill_at_random "$job"
    done
}

is_rolled_back() {
    [[ $1 != 0 && $(get_output_state) == old ]]
}

is_rolled_back_by_next_run() {
    kfade-render -q in.png -s 0.1 -o out/y.hash && rm out/y.hash && [[ $(get_output_state) == old && -z $(list_staging_files) ]]
}

@test "SIGKILL during the commit leaves one complete sequence" {
    copy_inputs
    prepare_outputs 'in.png -o out/'
    inject_fault_at_each_call 'in.png -o out/' kill is_rolled_back
    inject_fault_at_each_call 'in.png -o out/' kill-parent is_consistent
    inject_fault_at_each_call 'in.png -o out/' kill-both is_rolled_back_by_next_run
}

@test "a signal removes the staging files and terminates the process" {
    for output in out/x.mp4 out/; do kfade-render -q "$DAWN" -s 0.1 -o $output; done
    before=$(hash_directory out)
    for signal in INT TERM HUP KILL; do
        for output in out/x.mp4 out/; do
            env --default-signal kfade-render "$DAWN" -s 3000 --fade none --size 400x300 -o $output &
            wait_for_file './out/.kfade*.new/*' || wait_for_file './out/.kfade*.new'
            kill -$signal $!
            wait $! && exit_status=0 || exit_status=$?
            assert_equal $exit_status $((128 + $(kill -l $signal)))
            assert_equal "$(hash_directory out)" "$before"
            if [ $signal = KILL ]; then
                [ -n "$(list_staging_files)" ]
                kfade-render -q "$DAWN" -s 0.1 -o $output
            fi
            assert_stdout '' list_staging_files
        done
    done
}

@test "a signal terminates a process that is blocked on a pipe" {
    mkfifo stalled
    exec 7<>stalled
    kfade-render "$DAWN" -o - >stalled &
    timeout 30 head -c 9 <&7 >/dev/null
    kill $!
    wait $! && exit_status=0 || exit_status=$?
    assert_equal $exit_status 143
}

render_with_size_limit() (
    ulimit -f 8
    XDG_CACHE_HOME=$PWD/cache kfade-render "$DAWN" "$@"
)

render_to_closed_pipe() {
    kfade-render "$DAWN" -o - | head -c 9 >/dev/null
}

render_to_full_disk() {
    kfade-render "$DAWN" -o - >/dev/full
}

@test "a size limit or a closed pipe is an error" {
    mkdir out
    echo old >out/x.mp4
    assert_error 4 'out/x.mp4: cannot write: File too large' render_with_size_limit -o out/x.mp4
    assert_error 4 'File too large' render_with_size_limit -o out/a/b/
    assert_equal "$(ls -A out) $(<out/x.mp4)" 'x.mp4 old'
    assert_error 4 'standard output: cannot write: Broken pipe' render_to_closed_pipe
    assert_error 4 'No space left' render_to_full_disk
    assert_error 4 'Not a directory' kfade-render "$DAWN" -o out/x.mp4/y.mp4
    mkfifo pipe.mp4
    assert_error 4 'is not a regular file' kfade-render "$DAWN" -o pipe.mp4
}

# In a commit of three frames, the call that backs up the second: it comes after their writes and
# closes, the lock, the journal, and the two renames of the first.
MID_COMMIT_CALL=11

@test "two concurrent renders into one directory leave one complete sequence" {
    copy_inputs
    kfade-render -q in.png -s 0.067 --color red -o second/
    for locks in FAULT_NONE FAULT_LOCAL_LOCKS; do
        export $locks=1
        rm -rf out
        render_with_fault stall $MID_COMMIT_CALL in.png -s 0.1 -o out/ &
        first=$!
        wait_for_file ./stalled
        assert_equal "$(find out -maxdepth 1 -type f | wc -l)" 1
        render_with_fault none 0 in.png -s 0.067 --color red -o out/ &
        sleep 0.5
        rm stalled
        wait $first
        wait $!
        diff -r out second
    done
}

@test "stale frames are determined at commit time" {
    copy_inputs
    render_with_fault stall 1 in.png -s 0.1 -o out/ &
    wait_for_file ./stalled
    kfade-render -q in.png -s 0.3 -o out/
    rm stalled
    wait $!
    assert_equal "$(cd out && echo *)" 'frame_000000.png frame_000001.png frame_000002.png'
}

@test "a foreign file that is created during a render is preserved" {
    copy_inputs
    render_with_fault stall 1 in.png -s 0.1 -o out/ 2>err &
    wait_for_file ./stalled
    cp "$DAWN" out/frame_000001.png
    rm stalled
    wait $! && exit_status=0 || exit_status=$?
    assert_equal "$exit_status $(ls -A out)" '4 frame_000001.png'
    grep -q 'was not written by kfade-render' err
    cmp "$DAWN" out/frame_000001.png
}

@test "with host-local locks, another host's active staging directory is not removed" {
    copy_inputs
    kfade-render -q in.png -s 0.2 -o whole/
    export FAULT_LOCAL_LOCKS=1
    render_with_fault stall 3 in.png -s 0.2 --frames 0-2 -o out/ &
    wait_for_file ./stalled
    render_with_fault none 0 in.png -s 0.2 --frames 3-5 -o out/
    rm stalled
    wait $!
    diff -r whole out
}

# move_staging_to_other_host MTIME: gives leftover staging files another host ID and that mtime.
move_staging_to_other_host() {
    local path
    for path in out/.kfade-*/{lock/,}run-*; do
        [ ! -e "$path" ] || [[ $path == *@0bad0bad* ]] || mv "$path" "${path/@????????/@0bad0bad}"
    done
    find out/.kfade-* -exec touch -d "$1" {} +
}

@test "another host's staging directory is removed after the idle timeout" {
    copy_inputs
    prepare_outputs 'in.png -o out/'
    restore_old_output
    assert_equal "$(get_exit_status render_with_fault kill 3 in.png -s 0.1 -o out/)" 137
    move_staging_to_other_host '23 hours ago'
    kfade-render -q in.png -s 0.2 -o out/
    [ -n "$(list_staging_files)" ]
    move_staging_to_other_host '25 hours ago'
    is_rolled_back_by_next_run

    assert_equal "$(get_exit_status render_with_fault kill-both $((MID_COMMIT_CALL + 1)) in.png -s 0.1 -o out/)$(get_output_state)" 137damaged
    move_staging_to_other_host '58 seconds ago'
    assert_equal "$(get_exit_status timeout 0.3 kfade-render in.png -s 0.1 -o out/y.hash)" 124
    move_staging_to_other_host '61 seconds ago'
    is_rolled_back_by_next_run
}
