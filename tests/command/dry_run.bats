#!/usr/bin/env bats
# The chunks and the stream map that --dry-run prints.
load ../support/command

# Creates clip.mkv: 60 frames at 10 fps with a key frame every 10, two audio streams and subtitles.
create_clip() {
    printf '1\n00:00:00,000 --> 00:00:01,000\ntext\n' >clip.srt
    run_ffmpeg -f lavfi -i testsrc=64x48:r=10:d=6 -f lavfi -i sine=d=5 -i clip.srt \
        -map 0 -map 1 -map 1 -map 2 -c:v libx264 -pix_fmt yuv420p -g 10 -sc_threshold 0 -bf 0 \
        -c:a pcm_s16le clip.mkv
}

@test "a dry run lists the streams, and copies the GOPs that no fade touches" {
    create_clip
    local job=(kfade-render clip.mkv --fade-in 0.5 --fade-out 1.5 -q -o out.mp4)
    "${job[@]}" --dry-run >plan.txt
    diff - <(tail -n +4 plan.txt) <<'END'
input 0 video: copy
input 0 audio track 1: encode, because it is faded
input 0 audio track 2: encode, because it is faded
input 0 subtitle track 1: encode, because the container cannot store its codec
frames 0-9: encode
frames 10-39: copy
frames 40-59: encode
END
    "${job[@]}" --dry-run --json >plan.json
    jq -e '[.chunks[] | select(.action == "copy")] == [{start: 10, frames: 30, action: "copy"}]
        and ([.chunks[].frames] | add) == 60
        and .streams[0] == {input: 0, type: "video", action: "copy"}' plan.json
    "${job[@]}" --json >result.json
    jq -e '.copied == 30' result.json
}

@test "a dry run says why a stream is not copied" {
    create_clip
    kfade-render clip.mkv --reencode --mute --dry-run -q -o out.mp4 >plan.txt
    grep -Fx 'input 0 video: encode, because --reencode was given' plan.txt
    grep -Fx 'input 0 audio track 2: drop, because --mute was given' plan.txt
    grep -Fx 'frames 0-59: encode' plan.txt
}

@test "a dry run without clips has no chunks or streams" {
    kfade-render --title text --size 64x48 --dry-run --json -o out.mp4 >plan.json
    jq -e 'has("timeline") and (has("chunks") or has("streams") | not)' plan.json
}
