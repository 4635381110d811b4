#!/usr/bin/env bats
# Variable frame rates, incomplete timestamps, and audio that outlasts the video.
load ../support/command

# generate_clip FILE [OPTION]...: a frame for each time in milliseconds on standard input. Frame n
# has the luma 20 + n % 20 * 10, which survives lossy encoding.
generate_clip() {
    local times expression
    times=$(cat)
    expression=$(awk '{ printf "%s%d*eq(N,%d)", (NR == 1 ? "(" : NR % 20 ? "+" : ")+("), $1, NR - 1 }' <<<"$times")
    run_ffmpeg -f lavfi -i "color=s=32x32:r=1000,format=yuv420p,geq='20+mod(N,20)*10':128:128" \
        -vf "trim=end_frame=$(wc -l <<<"$times"),settb=1/1000,setpts='$expression)'" \
        -fps_mode passthrough -enc_time_base 1/1000 -colorspace bt709 -g 10 "${@:2}" "$1"
}

# list_frames FILE: the time in milliseconds and the luma of each frame that ffmpeg decodes.
list_frames() {
    ffprobe -v error -f lavfi -i "movie=$1,signalstats" \
        -show_entries frame=best_effort_timestamp_time:frame_tags=lavfi.signalstats.YAVG -of json |
        jq -r '.frames[] | "\(.best_effort_timestamp_time | tonumber * 1000) \(.tags[])"'
}

# list_source_frames FILE: the time at which each frame of generate_clip first appears, and n % 20.
list_source_frames() {
    list_frames "$1" | awk '{ n = int(($2 - 15) / 10) } NR == 1 || n != last { print $1, n } { last = n }'
}

# assert_all_frames FILE COUNT: it shows that many consecutive frames of generate_clip, from 0.
assert_all_frames() {
    assert_equal "$(list_source_frames "$1" | cut -d' ' -f2)" "$(seq 0 $(($2 - 1)) | awk '{ print $1 % 20 }')"
}

get_stream_field() {
    ffprobe -v error -count_frames -select_streams "$2" -show_entries "stream=$3" -of json "$1" |
        jq -r ".streams[0].$3"
}

# get_planned JQ_FILTER JOB...
get_planned() {
    kfade-render "${@:2}" --dry-run --json -q | jq -r "$1"
}

# 5 fps, but 25 fps from 4 s to 5 s: 60 frames in 8 s.
generate_sparse_clip() {
    { seq 0 200 3800 && seq 4000 40 4960 && seq 5000 200 7800; } | generate_clip "$@"
}

@test "the rate is the highest sustained rate of the part that is used" {
    generate_sparse_clip in.mkv
    kfade-render in.mkv --fade none -q -o - >out.y4m
    assert_all_frames out.y4m 60
    assert_equal "$(get_planned .fps in.mkv --fade none -o out.hash)" 25
    assert_equal "$(get_planned .fps in.mkv --fade none --trim 3-6 -o out.hash)" 25
    assert_equal "$(get_planned .fps in.mkv --fade none --trim 0-4 -o out.hash)" 5
    assert_equal "$(get_planned .fps in.mkv --fade none --trim 5- -o out.hash)" 5
    assert_equal "$(get_planned .fps in.mkv --fps 2 -o out.hash)" 2
}

@test "a clip that starts idle keeps the frames of its faster part" {
    { seq 0 100 29900 && seq 30000 20 30980; } | generate_clip in.mp4
    kfade-render in.mp4 --fade none -q -o - >out.y4m
    assert_all_frames out.y4m 350
    assert_equal "$(get_stream_field out.y4m v r_frame_rate)" 50/1
    assert_equal "$(get_planned .fps in.mp4 --trim 0-2 --fade none -o out.hash)" 10
}

@test "a fade over a low-rate segment has at least 24 steps per second" {
    generate_sparse_clip in.mp4
    kfade-render in.mp4 --trim 2-4 --fade-in 1 -q -o out.mp4
    assert_true "$(list_frames out.mp4 | awk '$1 < 1000 { print $2 }' | uniq | wc -l) >= 24"
    seq 0 200 3800 | generate_clip constant.mp4
    assert_equal "$(get_planned .fps constant.mp4 -o out.mp4)" 5
}

@test "random timestamps lose no frame, and move none by more than 0.3 s" {
    local seed
    for seed in {1..12}; do
        echo "seed $seed"
        # Runs of one step with jitter. The generator is Park and Miller's, as awks' own differ.
        awk -v state=$((seed * 7919)) '
            function next_random(limit) { state = state * 16807 % 2147483647; return state % limit }
            BEGIN {
                split("4 17 20 33 33 40 67 100 250", steps)
                for (i = 0; i < 60; i++) {
                    if (run-- <= 0) { step = steps[1 + next_random(9)]; run = next_random(step < 10 ? 5 : 25) }
                    print time + 0
                    time += step + next_random(int(step / 2)) - int(step / 4)
                }
            }' >times.txt
        generate_clip "in$seed.mkv" <times.txt
        kfade-render "in$seed.mkv" --fade none -q -o - >out.y4m
        assert_all_frames out.y4m 60
        list_source_frames out.y4m | paste - times.txt >pairs.txt
        # shellcheck disable=SC2016 # an awk program
        assert_stdout '' awk '($1 - $3) ^ 2 > 300 ^ 2' pairs.txt
        assert_true "$(get_planned .fps "in$seed.mkv" -o out.hash) <= 80"

        set -- "in$seed.mkv" --fade-in 0.2 --fade-out 0.2 -o out.mp4
        assert_equal "$(kfade-render "$@" --json -q | jq .frames)" "$(get_stream_field out.mp4 v nb_read_frames)"
        assert_equal "$(get_planned .frames "$@")" "$(get_stream_field out.mp4 v nb_read_frames)"
    done
}

@test "the summary line counts the frames of a copied variable-rate clip" {
    generate_sparse_clip in.mp4
    assert_stderr_contains 0 'out.mp4: 60 frames,' kfade-render in.mp4 --fade none -o out.mp4
    assert_equal "$(get_stream_field out.mp4 v nb_read_frames)" 60
    assert_equal "$(get_planned .frames in.mp4 --fade none -o out.mp4)" 60
}

@test "AVI with B-frames keeps its rate and every frame" {
    local codec
    for codec in mpeg4 mpeg2video; do
        run_ffmpeg -f lavfi -i "color=s=32x32:r=25:d=12,format=yuv420p,geq='20+mod(N,20)*10':128:128" \
            -c:v $codec -bf 2 -q:v 2 $codec.avi
        kfade-render $codec.avi --fade none -q -o - >out.y4m
        assert_equal "$(get_stream_field out.y4m v r_frame_rate)" 25/1
        assert_all_frames out.y4m 300
    done
}

@test "3:2 pulldown gives the film's rate in either phase" {
    local phase
    for phase in 0 1; do
        run_ffmpeg -f lavfi -i "color=s=32x32:r=24:d=2,format=yuv420p,geq='20+mod(N,20)*10':128:128" \
            -vf "settb=1/60000,setpts='floor((N*5+$phase)/2)*1001'" -fps_mode passthrough \
            -enc_time_base 1/60000 -colorspace bt709 -c:v libx264 in$phase.ts
        kfade-render in$phase.ts --fade none -q -o - >out.y4m
        assert_equal "$(get_stream_field out.y4m v r_frame_rate)" 24000/1001
        assert_all_frames out.y4m 48
    done
}

@test "a fade that is too short for the rate is reported" {
    set -- kfade-render "$DAWN" --size 32x32 -s 4 --fps 2 -o out.hash
    assert_stderr_contains 0 'skipped a fade or transition that is too short for 2 fps' "$@" --fade-out 0.2
    assert_stderr_contains 0 'skipped a fade' "$@" --fade-in 0.5
    assert_stderr_contains 0 'skipped a fade' "$@" "$DAWN" --crossfade 0.2
    assert_equal "$("$@" --fade-in 1 --fade-out 0 --json -q | jq -c .notes)" '[]'
}

@test "audio that outlasts the video is kept, and the last frame is held" {
    local input
    seq 0 100 900 | generate_clip video.mp4
    for input in in.mp4 in.mkv; do
        run_ffmpeg -i video.mp4 -f lavfi -i sine=d=4:r=48000 -c:v copy -c:a alac $input
        kfade-render $input --fade none -q -o copied.mp4
        assert_true "($(get_stream_field copied.mp4 v duration) - 4) ^ 2 < 0.001"
        assert_all_frames copied.mp4 10
        # The sine's amplitude is 1/8, which is -21 dB RMS.
        assert_true "$(ffmpeg -nostdin -i copied.mp4 -af atrim=3.5:3.9,volumedetect -f null - 2>&1 |
            grep -oP 'mean_volume: \K\S+') > -22"
        kfade-render $input --fade none --reencode -q -o out.mp4
        assert_equal "$(get_stream_field out.mp4 v nb_read_frames)" 40
        assert_all_frames out.mp4 10
    done
    assert_equal "$(get_planned .seconds in.mp4 --trim 2-3.5 -o out.mp4)" 1.5
    kfade-render in.mp4 --trim 3- --fade none -q -o tail.mp4
    assert_equal "$(list_source_frames tail.mp4)" '0 9'
    assert_equal "$(get_planned .seconds in.mp4 --check out.mp4)" 4
    assert_equal "$(get_planned .seconds in.mp4 --mute -o out.mp4)" 1
    assert_equal "$(get_planned .seconds in.mp4 -o out.gif)" 1
}

@test "an audio codec's padding adds no frame" {
    local format
    for format in 'mp4 aac' 'mkv aac' 'ts aac' 'mkv libmp3lame' 'avi libmp3lame' 'mkv ac3' 'mkv libopus'; do
        run_ffmpeg -f lavfi -i testsrc=32x32:r=60:d=1 -f lavfi -i sine=d=1:r=16000 -c:v libx264 -bf 0 \
            -c:a "${format#* }" "in.${format% *}"
        echo "$format"
        assert_equal "$(get_planned .frames "in.${format% *}" --reencode -o out.mp4)" \
            "$(get_planned .frames "in.${format% *}" --reencode --mute -o out.mp4)"
    done
}
