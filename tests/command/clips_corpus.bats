#!/usr/bin/env bats
# Clips from real cameras, phones and browsers.
load ../support/command

# assert_matches_ffmpeg FILE 'WxH FRAME_COUNT' FILTER MIN_PSNR [OPTION]...: compares frame 5.
assert_matches_ffmpeg() {
    local job=(kfade-render "$CORPUS/clips/$1" --fade none -q "${@:5}") psnr
    assert_equal "$("${job[@]}" --dry-run --json -o x.hash | jq -r '"\(.width)x\(.height) \(.frames)"')" "$2"
    "${job[@]}" --frames 5 -o actual.png
    run_ffmpeg -i "$CORPUS/clips/$1" -vf "${3//SCALE/scale=flags=bicubic+accurate_rnd+full_chroma_int},select=eq(n\,5)" \
        -frames:v 1 -pix_fmt rgb24 expected.png
    psnr=$(ffmpeg -nostdin -i actual.png -i expected.png -lavfi psnr -f null - 2>&1 | grep -oP 'average:\K\S+')
    echo "$1: $psnr dB"
    assert_true "${psnr/inf/99} >= $4"
}

@test "phone clips are upright and have the expected frame count" {
    assert_matches_ffmpeg iphone6_h264_rot90.mov '320x568 120' SCALE 40
    assert_matches_ffmpeg android_vfr_sound.mp4 '320x240 63' SCALE 45
}

@test "an HLG clip is tone-mapped" {
    assert_matches_ffmpeg iphone12_hevc_hlg_rot90.mp4 '1080x1920 9' "trim=end_frame=6,zscale=t=linear:npl=203,\
format=gbrpf32le,zscale=p=709,tonemap=mobius:0.5:0:4.926,zscale=t=13,format=gbrp" 45
}

@test "clips with no duration, an edit list or odd dimensions match ffmpeg" {
    assert_matches_ffmpeg chrome_no_duration.webm '1280x720 74' SCALE 45
    assert_matches_ffmpeg editlist_444.mp4 '704x576 12' SCALE 45
    assert_matches_ffmpeg vp9_odd_161x121.webm '161x121 30' SCALE 40
}

@test "interlaced AVCHD keeps its rate, and untagged HD is BT.709" {
    assert_matches_ffmpeg panasonic_1080i.mts '1920x1080 31' bwdif=0,SCALE:in_color_matrix=bt709 45
}

@test "a truncated anamorphic clip gives its complete frames" {
    assert_matches_ffmpeg anamorphic.mpg '500x288 34' SCALE:w=500:h=288 42 --trim 0-1.36
    assert_stderr_contains 0 'is truncated inside a packet' kfade-render "$CORPUS/clips/anamorphic.mpg" -o x.hash
}

@test "re-encoded camera and screen clips match ffmpeg's default PSNR at a similar size" {
    local clip
    for clip in chrome_no_duration.webm panasonic_1080i.mts; do
        set -- kfade-render -q "$CORPUS/clips/$clip" --trim 0-1 --fade none
        "$@" -o - >x.y4m
        "$@" --mute --reencode --codec h264 -o actual.mp4
        run_ffmpeg -i x.y4m -threads 3 reference.mp4
        assert_true "$(measure_psnr y actual.mp4 x.y4m) >= $(measure_psnr y reference.mp4 x.y4m)"
        assert_true "$(get_file_size actual.mp4) <= 1.3 * $(get_file_size reference.mp4)"
    done
}

@test "every clip keeps its audio format and creation time, and never its location" {
    local clip extension
    describe_clip() {
        ffprobe -v error -select_streams a -show_entries stream=channels,sample_rate:format_tags=creation_time -of json "$1" |
            jq -c '[.streams, .format.tags.creation_time]'
    }
    for clip in "$CORPUS"/clips/*; do
        for extension in mp4 mkv; do
            kfade-render "$clip" --trim 0-0.1 --size 64x64 -q -o out.$extension
            assert_equal "$(describe_clip out.$extension)" "$(describe_clip "$clip")"
            assert_equal "$(grep -acE 'ISO6709|[+-]00\.0000' out.$extension || true)" 0
        done
    done
}
