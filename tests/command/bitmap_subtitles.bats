#!/usr/bin/env bats
# A join in MKV keeps PGS and DVD subtitles, and no cue outlasts its clip.
load ../support/command

# write_pgs_segment SECONDS TYPE HEX_DATA
write_pgs_segment() {
    local data=${3// /} hex
    printf -v hex '5047%08x00000000%s%04x%s' $(($1 * 90000)) "$2" $((${#data} / 2)) "$data"
    # shellcheck disable=SC2001
    printf '%b' "$(sed 's/../\\x&/g' <<<"$hex")"
}

# pgs.mkv and dvd.mkv are 6 s of black, with a white 8x2 cue at (16, 16) from 1 s to 4 s.
create_clips() {
    {
        write_pgs_segment 1 16 '0040 0030 10 0000 80 00 00 01 0000 00 00 0010 0010'
        write_pgs_segment 1 17 '01 00 0010 0010 0008 0002'
        write_pgs_segment 1 14 '00 00 01 eb 80 80 ff'
        write_pgs_segment 1 15 '0000 00 c0 00000e 0008 0002 008801 0000 008801 0000'
        write_pgs_segment 1 80 ''
        write_pgs_segment 4 16 '0040 0030 10 0001 00 00 00 00'
        write_pgs_segment 4 80 ''
    } >cues.sup
    local video=(-copyts -f lavfi -i color=black:64x48:r=10:d=6) h264=(-preset ultrafast -g 10)
    run_ffmpeg "${video[@]}" -i cues.sup "${h264[@]}" -c:s copy pgs.mkv
    run_ffmpeg "${video[@]}" -fix_sub_duration -i cues.sup "${h264[@]}" -c:s dvdsub dvd.mkv
}

# list_intervals FILE TRACK_INDEX: when FFmpeg's decoder displays a cue, in tenths of a second.
list_intervals() {
    ffprobe -v error -select_streams "s:$2" -show_frames -of json "$1" | jq -c '.frames | [to_entries[] as $cue |
        select($cue.value.num_rects > 0) | ($cue.value.pts_time | tonumber) as $start |
        [$start, ([$start + $cue.value.end_display_time / 1000, (.[$cue.key + 1].pts_time // empty | tonumber)] | min)] |
        map(. * 10 | round)]'
}

@test "bitmap cues move with their clips, and end at a cut" {
    create_clips
    for clip in pgs.mkv dvd.mkv; do
        assert_equal "$(list_intervals $clip 0)" '[[10,40]]'
        printf '%s\n' "$clip --trim 0-2" "$clip --trim 4.5-" $clip >slides.txt
        assert_silent kfade-render --slides slides.txt --crossfade 0 -q -o x.mkv
        assert_equal "$(list_intervals x.mkv 0)" '[[10,20],[45,75]]'
    done
}

@test "subtitles of different bitmap formats, or of text, are separate tracks" {
    create_clips
    printf '1\n00:00:01,000 --> 00:00:02,000\ntext\n' >cues.srt
    run_ffmpeg -i pgs.mkv -i cues.srt -map 0:v -map 1 -c copy text.mkv
    assert_silent kfade-render pgs.mkv dvd.mkv text.mkv pgs.mkv --crossfade 0 -q -o x.mkv
    assert_stdout $'hdmv_pgs_subtitle\ndvd_subtitle\nsubrip' \
        ffprobe -v error -select_streams s -show_entries stream=codec_name -of csv=p=0 x.mkv
    assert_equal "$(list_intervals x.mkv 0) $(list_intervals x.mkv 1)" '[[10,40],[190,220]] [[70,100]]'
}

@test "a join names the bitmap subtitles that it cannot keep" {
    create_clips
    assert_stderr_contains 0 'dropped subtitle track 1: the container cannot store it; write .mkv' \
        kfade-render pgs.mkv dvd.mkv -o x.mp4
    run_ffmpeg -i dvd.mkv -c:v copy -c:s dvbsub dvb.mkv
    assert_stderr_contains 0 'dropped subtitle track 1: only a video of one clip keeps it' \
        kfade-render dvb.mkv dvb.mkv -o x.mkv
}
