#!/usr/bin/env bats
# A kill or a full disk leaves the old output of a join, of MKV, and of a file with several tracks.
# shellcheck disable=SC2086 # a job is several words
load ../support/command
load ../support/faults

# shellcheck disable=SC2034 # for support/faults
OLD_OPTIONS='--fade none' NEW_OPTIONS='--fade-in 0.2 --fade-out 0'

JOBS=(
    'a.mp4 b.mp4 --crossfade 0.2 -o out/x.mp4'
    'a.mp4 b.mp4 --crossfade 0 -o out/x.mkv'
    'tracks.mkv -o out/x.mkv'
    'tracks.mkv -o out/x.mov'
    'noise.mkv -o out/x.mkv'
)

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/in"
    cd "$BATS_FILE_TMPDIR/in" || return
    run_ffmpeg -f lavfi -i testsrc=d=1.2:s=64x48:r=10 -f lavfi -i sine=d=1.2 -pix_fmt yuv420p -g 3 -bf 0 a.mp4
    cp a.mp4 b.mp4
    printf '%s\n' 1 '00:00:00,200 --> 00:00:00,800' cue >cues.srt
    # The PCM track makes the output larger than libavformat's write buffer.
    run_ffmpeg -i a.mp4 -f lavfi -i sine=d=1.2:r=96000 -i cues.srt -map 0 -map 1 -map 2 -map 2 \
        -c copy -c:a:1 pcm_s24le -metadata:s:a language=deu tracks.mkv
    # Its bit rate exceeds the level that x264 declares, so the finished file is patched.
    run_ffmpeg -f lavfi -i color=gray:176x144:r=15:d=0.4,noise=c0s=90:c0f=u+t -c:v ffv1 noise.mkv
}

@test "the jobs copy frames, keep every track, and raise the H.264 level" {
    copy_inputs
    local job
    for job in "${JOBS[@]:0:4}"; do
        assert_true "$(kfade-render -q $job $NEW_OPTIONS --json | jq .copied) > 0"
    done
    for output in out/x.{mkv,mov}; do
        assert_equal "$(ffprobe -v error -show_streams -of json $output | jq -r '.streams[].codec_type' | xargs)" \
            'video audio audio subtitle subtitle'
    done
    kfade-render -q ${JOBS[4]} $NEW_OPTIONS
    assert_true "$(probe_stream out/x.mkv v level) > 10"
}

# render_with_byte_limit SIZE ARGUMENT...: unlike an injected fault, this gives a short write, and
# every later write fails too.
render_with_byte_limit() {
    XDG_CACHE_HOME=$PWD/cache prlimit --fsize="$1" kfade-render -q "${@:2}"
}

is_killed_before_commit() {
    [[ $1$(get_output_state) == 137old ]]
}

@test "a failed write, a size limit or SIGKILL at any call leaves the old output" {
    copy_inputs
    local job size limit
    for job in "${JOBS[@]}"; do
        prepare_outputs "$job"
        inject_fault_at_each_call "$job" fail is_clean_failure
        size=$(get_file_size out/x.*)
        restore_old_output
        for limit in $((size / 2)) $((size - 1)); do
            assert_error 4 'cannot write: File too large' render_with_byte_limit $limit $job $NEW_OPTIONS
            assert_equal "$(get_output_state)$(list_staging_files)" old
        done
        inject_fault_at_each_call "$job" kill is_killed_before_commit
    done
}

@test "a failed flush leaves the old output, and the next run removes a killed run's files" {
    copy_inputs
    local job
    for job in "${JOBS[@]:1:2}"; do
        prepare_outputs "$job"
        restore_old_output
        assert_equal "$(get_exit_status render_with_fault kill 2 $job $NEW_OPTIONS)" 137
        [ -n "$(list_staging_files)" ]
        assert_error 4 'Input/output error' env "LD_PRELOAD=$BUILD/lib/libtrace_flushes.so" \
            "FLUSH_TRACE=$PWD/trace" FLUSH_FAIL=x.mkv kfade-render -q $job $NEW_OPTIONS
        assert_equal "$(get_output_state)$(list_staging_files)" old
    done
}
