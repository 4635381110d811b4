#!/usr/bin/env bats
# A clip between title cards keeps what it keeps alone.
load ../support/command

create_clip() {
    printf '%s\n' 1 '00:00:00,200 --> 00:00:00,800' first '' 2 '00:00:02,500 --> 00:00:03,900' second >cues.srt
    printf '%s\n' ';FFMETADATA1' '[CHAPTER]' TIMEBASE=1/10 START=0 END=15 title=one \
        '[CHAPTER]' TIMEBASE=1/10 START=15 END=40 title=two >chapters.txt
    run_ffmpeg -f lavfi -i testsrc2=64x48:r=10:d=4 -i cues.srt -i chapters.txt -f lavfi -i sine=300:d=4:r=8000 \
        -f lavfi -i sine=700:d=4:r=8000 -map 0 -map 1 -map_chapters 2 -map 3 -map 4 -preset ultrafast -pix_fmt yuv420p -g 10 \
        -c:a flac -metadata:s:a:1 language=deu -metadata title=Talk -metadata timecode=00:00:01:00 \
        -metadata location=+48.8584+002.2945/ in.mkv
}

list_cue_times() {
    run_ffmpeg -copyts -i "$1" -map 0:s -f srt - | grep -o '[0-9],[0-9]\{3\}' | xargs
}

# hash_samples FILE TRACK_INDEX START: of one second of audio.
hash_samples() {
    run_ffmpeg -i "$1" -map "0:a:$2" -af "atrim=start=$3:duration=1" -f md5 -
}

@test "tracks, subtitles, chapters, tags and timecode move with the clip" {
    create_clip
    # The clip starts with its crossfade, 0.5 s before the title's 3 s are over.
    printf '%s\n' '--title Hello --seconds 3' in.mkv '--title Bye --seconds 1' >slides.txt
    for output in x.mkv x.mp4; do
        assert_stderr_contains 0 'in.mkv: dropped tag LOCATION' kfade-render --slides slides.txt --fade none -o $output
        ffprobe -v error -show_streams -show_chapters -show_format -of json $output >description.json
        assert_stdout '["Talk","deu",[[0,4,"one"],[4,6.5,"two"]],[23,59,58,5]]' jq -c '[.format.tags.title, .streams[2].tags.language,
            [.chapters[] | [(.start_time, .end_time | tonumber), .tags.title]], (.streams[0].tags | .timecode // .TIMECODE | split(":") | map(tonumber))]' description.json
        assert_equal "$(list_cue_times $output)" '2,700 3,300 5,000 6,400'
        for index in 0 1; do
            assert_equal "$(hash_samples $output $index 4)" "$(hash_samples in.mkv $index 1.5)"
        done
    done
    kfade-render -q --slides slides.txt --fade none --check x.mkv --min-psnr 20
    kfade-render --slides slides.txt --fade none --dry-run -o x.mkv | grep -Fx 'input 1 audio track 2: encode, because a title card is added'
}

@test "subtitles are cut to the clip's part of the output" {
    create_clip
    job=(kfade-render -q in.mkv --title Hello --end-title Bye --crossfade 0 --durations '1,3,1' -o x.mkv)
    "${job[@]}"
    assert_equal "$(list_cue_times x.mkv)" '1,200 1,800 3,500 4,000'
    "${job[@]}" --frames 5-36
    assert_equal "$(list_cue_times x.mkv)" '0,700 1,300 3,000 3,200'
    "${job[@]}" --frames 0-5
    assert_stdout 6 probe_stream x.mkv v nb_read_frames
    "${job[@]}" --loop
}
