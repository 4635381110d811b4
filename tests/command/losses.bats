#!/usr/bin/env bats
# What an output cannot hold is named in a warning, and in --json.
load ../support/command

VIDEO=(-f lavfi -i testsrc2=64x48:r=10:d=2)
H264=(-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 5)

# assert_note TEXT ARGUMENT...
assert_note() {
    kfade-render "${@:2}" --json >result.json 2>stderr.txt
    grep -F "$1" stderr.txt
    jq -r '.notes[]' result.json | grep -F "$1"
}

# list_cues FILE: "START END TEXT" in milliseconds, with "/" between lines.
list_cues() {
    run_ffmpeg -i "$1" -f webvtt - | tr -d '\r' | awk -v RS= -F'\n' 'NR > 1 {
        split($1, times, /[:. ]/); printf "%d %d ", times[2] times[3], times[6] times[7]
        for (i = 2; i <= NF; i++) printf "%s%s", $i, i < NF ? "/" : "\n" }'
}

@test "a lower sample rate, ASS positioning and dropped chapters are reported" {
    printf '%s\n' 1 '00:00:00,200 --> 00:00:00,800' text >cues.srt
    printf '%s\n' ';FFMETADATA1' '[CHAPTER]' TIMEBASE=1/1 START=0 END=1 '[CHAPTER]' TIMEBASE=1/1 START=1 END=2 >chapters.txt
    run_ffmpeg "${VIDEO[@]}" -f lavfi -i sine=d=2:r=96000 -i cues.srt -i chapters.txt -map 0 -map 1 -map 2 -map_chapters 3 \
        "${H264[@]}" -c:a aac -c:s ass in.mkv
    assert_note 'audio track 1 is resampled to 48 kHz' in.mkv -o out.webm
    assert_note 'subtitle track 1 loses its positioning' in.mkv -o out.mp4
    assert_note 'dropped 1 subtitle stream, 2 chapters' in.mkv in.mkv -o joined.hash
    assert_silent kfade-render in.mkv -q -o out.mkv
}

@test "cues that start together, or lie within another, keep their times and styles" {
    printf '%s\n' 1 '00:00:00,200 --> 00:00:01,800' '<i>a, b</i>' '' 2 '00:00:00,200 --> 00:00:00,600' 'c, d' '' \
        3 '00:00:01,000 --> 00:00:01,400' '<b>e</b>' >cues.srt
    run_ffmpeg "${VIDEO[@]}" -i cues.srt "${H264[@]}" -c:s copy in.mkv
    assert_silent kfade-render in.mkv -q -o out.webm
    assert_equal "$(list_cues out.webm)" "$(list_cues cues.srt)"
    assert_silent kfade-render in.mkv -q -o out.mp4
    assert_equal "$(list_cues out.mp4)" "$(printf '%s\n' '200 600 <i>a, b</i>/c, d' '600 1000 <i>a, b</i>' \
        '1000 1400 <i>a, b</i>/<b>e</b>' '1400 1800 <i>a, b</i>')"
}

@test "MP4 shows at most 32 cues at once" {
    local index
    for index in {1..34}; do
        printf '%s\n' "$index" '00:00:00,200 --> 00:00:01,000' "cue$index" ''
    done >cues.srt
    run_ffmpeg "${VIDEO[@]}" -i cues.srt "${H264[@]}" -c:s copy in.mkv
    assert_note '2 packets dropped, because too many cues overlap' in.mkv -o out.mp4
    assert_equal "$(list_cues out.mp4)" "200 1000 $(seq -s/ -f cue%g 32)"
}
