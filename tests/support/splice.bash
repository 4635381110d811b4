# Helpers for the tests of stream copy.

# create_clip FILE OPTION...: 4 s at 10 fps in 1 s GOPs, with noise that is hard to encode.
create_clip() {
    run_ffmpeg -f lavfi -i "testsrc2=176x144:10:d=4,noise=alls=20:allf=t${FILTER:+,$FILTER}" \
        -fps_mode passthrough -preset veryfast -g 10 -keyint_min 10 -sc_threshold 0 -threads 1 "${@:2}" "$1"
}

# list_frames VIDEO [SHIFT]: each unrotated frame's PTS in milliseconds and MD5. Fails on a decode error.
list_frames() {
    run_ffmpeg -xerror -err_detect explode -noautorotate -i "$1" -an -fps_mode passthrough \
        -enc_time_base 1/1000 -f framemd5 frames.txt 2>decoder.log
    assert_stdout '' cat decoder.log
    awk -F', *' -v shift="${2:-0}" '!/^#/ { print $3 - shift, $6 }' frames.txt
}

# list_syntax_values VIDEO ELEMENT: each value of that H.264 syntax element, as FFmpeg parses it.
list_syntax_values() {
    ffmpeg -nostdin -nostats -i "$1" -an -c copy -bsf:v trace_headers -f null - 2>&1 |
        awk -v element="$2" '$5 == element { print $NF }'
}

# assert_uniform_sps VIDEO: every SPS states the same limits, or omits the same ones.
assert_uniform_sps() {
    local elements=(profile_idc level_idc max_num_ref_frames max_num_reorder_frames
        max_dec_frame_buffering chroma_format_idc constraint_set{0..5}_flag aspect_ratio_idc)
    ffmpeg -nostdin -nostats -i "$1" -an -c copy -bsf:v trace_headers -frames 1 -f null - 2>trace
    awk -v elements=" ${elements[*]} " '
        index(elements, " " $5 " ") { counts[$5 " = " $NF]++; sps_count += $5 == "profile_idc" }
        END {
            for (element in counts)
                if (counts[element] != sps_count) {
                    print element " in " counts[element] " of " sps_count " SPS"
                    failed = 1
                }
            exit failed || !sps_count
        }' trace
}

# assert_portable_h264 VIDEO: a remux to MPEG-TS, and OpenH264, give the frames that FFmpeg does.
assert_portable_h264() {
    local decode=(-an -fps_mode passthrough -f rawvideo)
    assert_uniform_sps "$1"
    run_ffmpeg -xerror -noautorotate -i "$1" "${decode[@]}" expected.yuv
    run_ffmpeg -i "$1" -an -c copy remuxed.ts
    run_ffmpeg -xerror -err_detect explode -i remuxed.ts "${decode[@]}" remuxed.yuv
    cmp remuxed.yuv expected.yuv
    # OpenH264 decodes only 8-bit 4:2:0.
    [[ $(probe_stream "$1" v pix_fmt) == yuv*420p ]] || return 0
    run_ffmpeg -i "$1" -an -c copy stream.h264
    openh264-decode <stream.h264 >openh264.yuv
    assert_equal "$(get_file_size openh264.yuv)" "$(get_file_size expected.yuv)"
    # Version 2.3 decodes x264's B-frames inexactly, even in an unspliced clip.
    [[ $(probe_stream "$1" v has_b_frames) != 0 ]] || cmp openh264.yuv expected.yuv
}

# assert_splice SOURCE OUTPUT COPIED_COUNT OPTION...: the copied frames keep their pixels and
# timestamps. SHIFT is the milliseconds that a trim removes.
assert_splice() {
    local report
    report=$(kfade-render "$1" -o "$2" --json -q "${@:4}")
    assert_equal "$(grep -oP '"copied": ?\K\d+' <<<"$report")" "$3"
    list_frames "$1" "${SHIFT:-0}" >source.txt
    list_frames "$2" >output.txt
    assert_true "$(grep -cFxf source.txt output.txt) >= $3"
    sort -cnu output.txt
    [[ $3 == 0 || $(probe_stream "$2" v codec_name) != h264 ]] || assert_portable_h264 "$2"
}

# measure_min_psnr SOURCE OUTPUT FIRST LAST [FILTER]: over frames FIRST to LAST, after rotation.
measure_min_psnr() {
    local filters="select=between(n\,$3\,$4),settb=1,setpts=N,${5:-null}"
    ffmpeg -nostdin -i "$1" -i "$2" -an -lavfi "[0]${filters}[a];[1]${filters}[b];[a][b]psnr" -f null - 2>&1 |
        grep -oP ' min:\K\S+' | sed s/inf/999/
}
