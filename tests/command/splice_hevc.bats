load ../support/command
load ../support/splice

# create_hevc FILE X265_PARAMS OPTION...: 4 s at 10 fps, with a key frame every 8 frames.
create_hevc() {
    run_ffmpeg -f lavfi -i "testsrc2=${SIZE:-96x72}:10:d=4${FILTER:+,$FILTER}" -c:v libx265 -preset superfast \
        -x265-params "log-level=none:pools=1:keyint=8:min-keyint=8:scenecut=0:b-adapt=0:crf=12:$2" "${@:3}" "$1"
}

# assert_portable_hevc VIDEO: it is hvc1 with uniform limits, and libde265 and a remux to MPEG-TS
# give the frames that FFmpeg does.
assert_portable_hevc() {
    local decode=(-an -fps_mode passthrough -f rawvideo)
    assert_equal "$(probe_stream "$1" v codec_tag_string)" hvc1
    ffmpeg -nostdin -nostats -i "$1" -an -c copy -bsf:v trace_headers -f null - 2>trace
    assert_equal "$(sed -n '/ Packet: /,$p' trace | grep -c 'Parameter Set')" 0
    assert_stdout '' list_varying_limits trace
    run_ffmpeg -xerror -noautorotate -i "$1" "${decode[@]}" expected.yuv
    run_ffmpeg -i "$1" -an -c copy remuxed.ts
    run_ffmpeg -xerror -err_detect explode+crccheck -i remuxed.ts "${decode[@]}" remuxed.yuv
    cmp remuxed.yuv expected.yuv
    # Debian's libde265 can lose references when parameter sets repeat, even in an unspliced clip.
    {
        run_ffmpeg -i "$1" -an -c copy -frames 1 -bsf:v hevc_mp4toannexb,filter_units=pass_types=32-34 -f hevc -
        run_ffmpeg -i "$1" -an -c copy -bsf:v hevc_mp4toannexb,filter_units=remove_types=32-34 -f hevc -
    } >stream.hevc
    libde265-dec265 -q -o libde265.yuv stream.hevc 2>libde265.log
    assert_equal "$(grep -ci 'warning\|error' libde265.log)" 0
    cmp libde265.yuv expected.yuv
}

# list_varying_limits TRACE: the elements whose values differ between parameter sets.
list_varying_limits() {
    awk '$5 ~ /general_(profile|level)_idc|tier_flag|max_dec_pic|max_num_reorder|in_luma_samples/ {
             sub(/^[vs]ps_/, "", $5); sub(/\[.*/, "", $5)
             if ($5 in values && values[$5] != $NF) print $5
             values[$5] = $NF }' "$1"
}

# assert_hevc_fade SOURCE COPIED_COUNT
assert_hevc_fade() {
    assert_splice "$1" x.mp4 "$2" --fade-in 0.5 --fade-out 0.5
    assert_equal "$(cut -d' ' -f1 output.txt)" "$(seq 0 100 3900)"
    assert_true "$(measure_min_psnr "$1" x.mp4 4 35) >= 38"
    assert_portable_hevc x.mp4
}

@test "closed HEVC GOPs are copied, with the clip's profile, level and buffer sizes" {
    local entries=profile,level,pix_fmt,has_b_frames,color_space,sample_aspect_ratio
    for variant in 'bframes=3:hash=1 yuv420p' 'bframes=0:level-idc=41 yuv420p10le' \
        'bframes=2:b-pyramid=0:temporal-layers=1:slices=2:min-cu-size=16 yuv422p10le'; do
        create_hevc in.mp4 "open-gop=0:${variant% *}" -pix_fmt "${variant#* }"
        assert_hevc_fade in.mp4 24
        assert_equal "$(probe_stream x.mp4 v $entries)" "$(probe_stream in.mp4 v $entries)"
        assert_equal "$(list_syntax_values x.mp4 'sps_max_dec_pic_buffering_minus1[0]' | uniq)" \
            "$(list_syntax_values in.mp4 'sps_max_dec_pic_buffering_minus1[0]' | uniq)"
    done
}

@test "open HEVC GOPs are copied from a key frame up to another's leading pictures" {
    create_hevc in.mp4 open-gop=1:bframes=3
    # Frames 8 to 28: the key frame at 32 has 3 leading pictures.
    assert_hevc_fade in.mp4 21
    assert_equal "$(list_syntax_values x.mp4 nal_unit_type | grep -cx 18)" 1
    cp x.mp4 spliced.mp4
    assert_hevc_fade spliced.mp4 21
    assert_splice in.mp4 x.mp4 40 --fade none
    SHIFT=1600 assert_splice in.mp4 x.mp4 24 --fade none --trim 1.6-
    assert_portable_hevc x.mp4
}

@test "HEVC clips with the same parameter sets are joined by copying" {
    create_hevc in.mp4 open-gop=1:bframes=3
    assert_stderr_contains 0 '61 frames copied' kfade-render in.mp4 in.mp4 --fade none --crossfade 0.4 -o x.mp4
    assert_portable_hevc x.mp4
}

@test "H.264 and HEVC are copied from MPEG-TS" {
    create_hevc in.ts open-gop=1:bframes=3
    assert_hevc_fade in.ts 21
    create_clip in.ts -c:v libx264
    assert_splice in.ts x.mp4 20 --fade-in 0.5 --fade-out 0.5
}

@test "a clip whose pixels are not square is copied, unless the job has other content" {
    FILTER=setsar=4/3 create_hevc in.mp4 open-gop=0
    assert_hevc_fade in.mp4 24
    assert_equal "$(probe_stream x.mp4 v width,height,sample_aspect_ratio)" 96,72,4:3
    assert_equal "$(list_syntax_values x.mp4 aspect_ratio_idc | uniq)" 14
    kfade-render in.mp4 -q --fade-in 0.5 --fade-out 0.5 --check x.mp4 --min-psnr 30
    kfade-render in.mp4 -q --caption Hello -o x.mp4
    assert_equal "$(probe_stream x.mp4 v width,height,sample_aspect_ratio)" 128,72,1:1
}

@test "copied HEVC loses its unregistered SEI" {
    create_hevc in.mp4 repeat-headers=1
    grep -q 'x265 (build' in.mp4
    assert_splice in.mp4 x.mp4 40 --fade none
    assert_equal "$(grep -ac 'x265 (build' x.mp4)" 0
}

# measure_ends VIDEO: the size of the packets in the first and last 2 s of 6.
measure_ends() {
    ffprobe -v error -show_entries packet=pts_time,size -of csv=p=0 "$1" |
        awk -F, '$1 < 2 || $1 >= 4 { size += $2 } END { print size }'
}

@test "the encoded ends are at most twice the size of what they replace, except at --quality high" {
    for encoder in 'libx264 -sc_threshold 0' 'libx265 -x265-params log-level=none:open-gop=0:scenecut=0'; do
        # shellcheck disable=SC2086
        run_ffmpeg -f lavfi -i testsrc2=176x144:25:d=6,noise=alls=12:allf=t -c:v $encoder -preset superfast \
            -g 50 -crf 30 in.mp4
        assert_stderr_contains 0 '75 frames copied' kfade-render in.mp4 --fade-in 1 --fade-out 1 -o x.mp4
        assert_true "$(measure_ends x.mp4) <= 2 * $(measure_ends in.mp4)"
        kfade-render in.mp4 -q --fade-in 1 --fade-out 1 --quality high -o x.mp4
        assert_true "$(measure_ends x.mp4) > 2 * $(measure_ends in.mp4)"
    done
}

# list_hdr10 VIDEO: the mastering and light levels of each key frame, as the decoder reports them.
list_hdr10() {
    ffprobe -v error -skip_frame nokey -of csv=p=0 \
        -show_entries frame_side_data=red_x,green_y,white_point_x,max_luminance,max_content "$1" |
        grep -oP '[\d/]+' | paste -d, - - - - -
}

@test "HDR10 levels are on every key frame, or are named in a warning" {
    local levels='34000/50000,34500/50000,15635/50000,10000000/10000,900'
    create_hevc in.mp4 'open-gop=0:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300' \
        -pix_fmt yuv420p10le -color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc
    for options in '' --reencode '--codec h264'; do
        # shellcheck disable=SC2086
        kfade-render in.mp4 -q --fade-in 0.5 --fade-out 0.5 $options -o x.mp4
        # A raw stream has no container metadata.
        run_ffmpeg -i x.mp4 -c copy remuxed.ts
        [[ $options == *h264 ]] || assert_equal "$(list_hdr10 remuxed.ts | uniq)" $levels
        assert_equal "$(list_syntax_values x.mp4 max_display_mastering_luminance | uniq)" 10000000
    done
    assert_stderr_contains 0 'x.mp4 does not keep its HDR10' kfade-render in.mp4 --bit-depth 8 -o x.mp4
}

@test "the stereo mode is kept, or is named in a warning" {
    create_clip in.mkv -metadata:s:v stereo_mode=top_bottom
    for output in x.mp4 x.mkv; do
        kfade-render in.mkv -q -o $output
        ffprobe $output 2>&1 | grep -q 'stereo3d: top and bottom'
    done
    assert_stderr_contains 0 'x.mp4 does not keep its stereo mode' kfade-render in.mkv --size 64x64 -o x.mp4
}
