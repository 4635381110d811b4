#!/usr/bin/env bats
# The timing, output defaults and audio options of joined clips.
load ../support/command

# generate_clip FILE RATE SECONDS [OPTION]...: frame n has the luma 20 + 8 * n.
generate_clip() {
    run_ffmpeg -f lavfi -i "color=s=32x32:r=$2:d=$3,format=yuv420p,geq=20+8*N:128:128" "${@:4}" \
        -colorspace bt709 -color_trc bt709 -color_primaries bt709 "$1"
}

# assert_lumas FILE EXPECTED: each frame's mean luma is within 2 of its word in EXPECTED.
assert_lumas() {
    assert_equal "$(ffprobe -v error -f lavfi -i "movie=$1,signalstats" -of json \
        -show_entries frame_tags=lavfi.signalstats.YAVG | jq -r --arg expected "$2" \
        '($expected / " " | map(tonumber)) as $lumas | [.frames[].tags[] | tonumber] | to_entries |
         map(if (.value - ($lumas[.key] // -9) | fabs) <= 2 then $lumas[.key] else .value end) |
         join(" ")')" "$2"
}

@test "clips play through a crossfade, and a loop has no frozen frame" {
    generate_clip in.mp4 5 2
    kfade-render in.mp4 in.mp4 --fade none -o x.mp4
    # Frames 5 to 9 are blended with frames 0 to 4, which are 40 darker, in steps of 1/4.
    assert_lumas x.mp4 '20 28 36 44 52 60 58 56 54 52 60 68 76 84 92'
    kfade-render in.mp4 --loop --crossfade 0.6 -o x.mp4
    assert_lumas x.mp4 '44 52 60 68 76 56 36'
}

@test "the longest transition that the error gives fits every clip" {
    generate_clip long.mp4 10 2
    generate_clip short.mp4 10 1.5
    local job=(kfade-render long.mp4 long.mp4 short.mp4 long.mp4 --fade none -o x.mp4)
    assert_error 2 'too long for short.mp4 (slide 3), which lasts 1.5 s; the longest possible is 0.75' \
        "${job[@]}" --crossfade 3
    "${job[@]}" --crossfade 0.75 --dry-run
    assert_error 2 'the longest possible is 0.75' "${job[@]}" --crossfade 0.76
}

@test "the fastest clip sets the frame rate" {
    generate_clip slow.mp4 5 0.4
    generate_clip fast.mp4 10 0.4
    kfade-render slow.mp4 fast.mp4 --fade none --crossfade 0 -o x.mp4
    assert_lumas x.mp4 '20 20 28 28 20 28 36 44'
}

@test "clips that match each other set the codec and size, even beside an image" {
    generate_clip a.webm 5 0.4 -deadline realtime
    generate_clip b.webm 5 0.4 -deadline realtime -vf scale=48:32,setsar=1
    kfade-render "$DAWN" a.webm a.webm --durations 0.4 -o x.mp4
    assert_stdout vp9,32,32 probe_stream x.mp4 v codec_name,width,height
    assert_equal "$(kfade-render a.webm b.webm --dry-run --json -o x.mp4 | jq .width)" 1920
}

@test "mono clips give mono, and a 5.1 clip keeps its layout beside a card and other audio" {
    local layout
    for layout in mono stereo 5.1; do
        generate_clip $layout.mp4 5 0.4 -f lavfi -i "aevalsrc=0.1*sin(4000*t):d=0.4:c=$layout"
    done
    while read -r layout inputs; do
        # shellcheck disable=SC2086
        kfade-render $inputs --durations 0.4 -o x.mp4
        assert_stdout "$layout" probe_stream x.mp4 a channel_layout
    done <<'END'
mono mono.mp4 mono.mp4
stereo mono.mp4 stereo.mp4
5.1 --title Card 5.1.mp4
5.1 mono.mp4 5.1.mp4 --audio stereo.mp4
END
}

@test "invalid gains and narration are rejected" {
    run_ffmpeg -f lavfi -i sine=d=1 a.wav
    assert_error 2 'is the gain of --audio' kfade-render "$DAWN" --volume -3 -o x.mp4
    assert_error 2 'from -100 to 100' kfade-render "$DAWN" --audio a.wav --volume 101 -o x.mp4
    assert_error 2 'from 0 to 100' kfade-render "$DAWN" --audio a.wav --duck -3 -o x.mp4
    echo '--title A --audio a.wav --audio a.wav' >list
    assert_error 2 'list:1: --audio: is given twice' kfade-render --slides list -o x.mp4
    echo '--title A --audio absent.wav' >list
    assert_error 3 'list:1: absent.wav' kfade-render --slides list -o x.mp4
}

@test "narration extends a clip, but never shortens it" {
    run_ffmpeg -f lavfi -i testsrc2=s=64x36:r=10:d=2 clip.mp4
    local seconds
    for seconds in 1 3; do
        run_ffmpeg -f lavfi -i "sine=d=$seconds" a.wav
        echo 'clip.mp4 --audio a.wav' >list
        kfade-render --slides list -o x.mp4
        assert_stdout $((seconds > 2 ? 30 : 20)) probe_stream x.mp4 v nb_frames
    done
}

@test "narration counts for --if-changed, and is reported if it is cut or dropped" {
    run_ffmpeg -f lavfi -i sine=d=1 a.wav
    echo '--title A --audio a.wav' >list
    local job=(kfade-render --slides list --size 64x36 --fps 10)
    "${job[@]}" --if-changed -o x.mp4
    run_ffmpeg -f lavfi -i sine=d=2 a.wav
    "${job[@]}" --if-changed -o x.mp4
    assert_stdout 20 probe_stream x.mp4 v nb_frames
    assert_stderr_contains 0 'a.wav: is cut where slide 1 ends, at 1.0 s' "${job[@]}" --durations 1 -o x.mp4
    assert_stderr_contains 0 'the narration is dropped' "${job[@]}" -o x.hash
}
