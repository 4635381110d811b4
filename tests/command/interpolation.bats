#!/usr/bin/env bats
# Interpolated H.264 and HEVC frames. FFmpeg, OpenH264, libde265 and Chromium are the independent decoders.
load ../support/command
load ../support/quality

# make_pictures WxH [COUNT]: 1.png to COUNT.png have detail at every scale, and 4.png is a gradient.
make_pictures() {
    local i
    for ((i = 1; i <= ${2:-1}; i++)); do
        convert -seed $i -size "$1" plasma: -blur 0x0.6 -strip PNG24:$i.png
    done
    convert -size "$1" gradient:'#2a5fb0-#c8dcf0' -strip PNG24:4.png
}

# list_syntax VIDEO: each element of its headers, as NAME VALUE.
list_syntax() {
    ffmpeg -nostdin -nostats -i "$1" -an -c copy -bsf trace_headers -f null - 2>&1 |
        awk '/ = / { print $5, $NF }'
}

# get_frame_types VIDEO: a letter for each frame in display order, with K for a key frame.
get_frame_types() {
    ffprobe -v error -select_streams v -show_entries frame=key_frame,pict_type -of csv=p=0 "$1" |
        awk -F, 'NF > 1 { printf "%s", $1 ? "K" : $2 }'
}

# assert_decoders_agree VIDEO [CODEC]: FFmpeg, also after a remux to MPEG-TS, and OpenH264 or libde265.
assert_decoders_agree() {
    local decode=(run_ffmpeg -v warning -xerror -err_detect explode)
    assert_silent "${decode[@]}" -i "$1" -fps_mode passthrough -f rawvideo expected.yuv
    # ffmpeg would omit the filter if the first packet's length resembled a start code.
    run_ffmpeg -i "$1" -c copy remuxed.ts -c copy -bsf "${2:-h264}_mp4toannexb" "stream.${2:-h264}"
    assert_silent "${decode[@]}" -i remuxed.ts -fps_mode passthrough -f rawvideo remuxed.yuv
    if [[ $2 == hevc ]]; then
        libde265-dec265 -q -o second.yuv stream.hevc
    else
        openh264-decode <stream.h264 >second.yuv
    fi
    [ -s expected.yuv ]
    cmp remuxed.yuv expected.yuv
    cmp second.yuv expected.yuv
}

# assert_conventional VIDEO FPS [CODEC]
assert_conventional() {
    local types
    types=$(get_frame_types "$1")
    [[ $types == K* && ! $types =~ B{32} && ! $types =~ [^K]{$(($2 * 10))} ]]
    list_syntax "$1" >syntax
    if [[ $3 == hevc ]]; then
        assert_equal "$(grep -E '^(nal_unit_type 3[234]|sps_max_num_reorder)' syntax | cut -d' ' -f2 | xargs)" \
            '32 33 1 34 34'
    else
        assert_equal "$(grep -E '^(nal_unit_type [78]|max_num_reorder_frames)' syntax | xargs)" \
            'nal_unit_type 7 max_num_reorder_frames 1 nal_unit_type 8'
    fi
}

# pick VARIABLE VALUE...
pick() {
    printf -v "$1" %s "${@:2 + RANDOM % ($# - 1):1}"
}

# check_random_jobs CODEC COUNT
check_random_jobs() {
    local round fps ease color transition extra job
    RANDOM=${SEED:-1}
    for ((round = 0; round < ${ROUND_COUNT:-$2}; round++)); do
        make_pictures $((16 + RANDOM % 200))x$((16 + RANDOM % 200)) 3
        pick fps 5 24 30 60
        pick ease linear in out smooth
        pick color black white 3366cc
        pick transition '--crossfade 0' '--crossfade 0.4' '--dip 0.5' ''
        pick extra '' '' '--opacity 0.6' '--caption Hi' '--fade none' '--loop'
        # shellcheck disable=SC2206 # several options
        job=(kfade-render -q --fps "$fps" --ease "$ease" --color "$color" $transition $extra
            --durations "$((1 + RANDOM % 6)).$((RANDOM % 10))" $((1 + RANDOM % 4)).png)
        while ((RANDOM % 2 && ${#job[@]} < 17)); do job+=($((1 + RANDOM % 4)).png); done
        echo "${job[*]}"
        "${job[@]}" --codec "$1" -o x.mp4
        "${job[@]}" -o - >drawn.y4m
        assert_decoders_agree x.mp4 "$1"
        assert_conventional x.mp4 "$fps" "$1"
        assert_equal "$(probe_stream x.mp4 v nb_read_frames)" "$(probe_stream drawn.y4m v nb_read_frames)"
        assert_true "$(measure_psnr min x.mp4 drawn.y4m) > 39"
    done
}

@test "random jobs decode identically in FFmpeg and OpenH264, and every frame matches its drawing" {
    check_random_jobs h264 20
}

@test "random HEVC jobs decode identically in FFmpeg and libde265, and every frame matches its drawing" {
    check_random_jobs hevc 8
}

@test "10-bit HEVC survives a wrapped picture order count, wavefronts and partial coding tree units" {
    make_pictures 430x170
    local job=(kfade-render -q 4.png 1.png --durations '8,2' --fade-in 6 --bit-depth 10)
    "${job[@]}" --codec hevc -o x.mp4
    "${job[@]}" -o - >drawn.y4m
    assert_decoders_agree x.mp4 hevc
    assert_true "$(measure_psnr min x.mp4 drawn.y4m) > 39"
    list_syntax x.mp4 >syntax
    grep -qx 'slice_pic_order_cnt_lsb 0' syntax
    grep -qx 'num_entry_point_offsets 2' syntax
    grep -q '^slice_segment_address' syntax
}

@test "each plane of an HEVC fade is as good as ffmpeg's default" {
    make_pictures 320x180
    local picture
    for picture in 1 4; do
        cp $picture.png in.png
        CODEC=hevc FRAME_COUNT=60 assert_matches_reference_quality
    done
}

@test "a fade has evenly spaced anchors, and the frames between them are a few bytes each" {
    make_pictures 320x180
    local options
    for options in '' '--ease smooth' '--codec h264 --bit-depth 10' '--codec hevc --bit-depth 10'; do
        # shellcheck disable=SC2086 # several options
        kfade-render 1.png $options -o x.mp4
        [[ $(get_frame_types x.mp4) =~ ^K(B{28,29}[IP]){5}$ ]]
        assert_true "$(ffprobe -v error -show_entries packet=size -of csv=p=0 x.mp4 | awk '$1 < 300' | wc -l) >= 144"
    done
}

@test "frame_num and the picture order count wrap around, and skipped slices are escaped" {
    make_pictures 1280x720
    kfade-render 1.png --fps 10 -s 9 --fade-in 7 -o x.mp4
    assert_decoders_agree x.mp4
    list_syntax x.mp4 >syntax
    # Each reaches its maximum, and 0 recurs without another IDR picture.
    assert_equal "$(grep -c '^idr_pic_id' syntax)" 1
    assert_true "$(grep -c '^frame_num 15$' syntax) > 0 && $(grep -c '^frame_num 0$' syntax) > 1"
    assert_equal "$(grep -c '^pic_order_cnt_lsb 0$' syntax)" 2
    run_ffmpeg -i x.mp4 -c copy -bsf:v filter_units=remove_types=5-8,'noise=drop=gt(size\,300)' skipped.h264
    assert_true "$(od -An -v -tx1 -w1 skipped.h264 | xargs | grep -o '00 00 03' | wc -l) > 80"
}

@test "beside a clip, a frame that implicit weights cannot match becomes an anchor" {
    make_pictures 160x90
    run_ffmpeg -f lavfi -i testsrc2=160x90:r=30:d=1 -pix_fmt yuv420p clip.mp4
    # Clips that differ are both encoded.
    run_ffmpeg -i clip.mp4 -deadline realtime clip.webm
    local ease job
    local -A anchor_counts
    for ease in linear smooth; do
        job=(kfade-render 1.png clip.mp4 clip.webm --durations '4,0.5,0.5' --fade-in 3 --crossfade 0 --ease "$ease")
        "${job[@]}" -o x.mp4
        "${job[@]}" -o - >drawn.y4m
        assert_conventional x.mp4 30
        assert_true "$(measure_psnr min x.mp4 drawn.y4m trim=end_frame=120) > 40"
        anchor_counts[$ease]=$(get_frame_types x.mp4 | head -c 90 | tr -d B | wc -c)
    done
    assert_true "${anchor_counts[linear]} < 9 && ${anchor_counts[smooth]} > ${anchor_counts[linear]}"
}

@test "an interpolated video can be faded again as a clip, and its middle is copied" {
    make_pictures 160x90 3
    kfade-render [123].png -s 30 -o first.mp4
    # From the key frame at 300 to frame 870, where the fade-out starts.
    assert_stderr_contains 0 '571 frames copied' kfade-render first.mp4 -o second.mp4
    assert_equal "$(probe_stream second.mp4 v nb_read_frames)" 900
    assert_true "$(measure_psnr min second.mp4 first.mp4 trim=start_frame=30:end_frame=870) > 42"
}

@test "--reencode sends every frame through x264" {
    make_pictures 160x90
    kfade-render 1.png --reencode -o x.mp4
    kfade-render 1.png -o - >drawn.y4m
    assert_equal "$(list_syntax x.mp4 | grep ^weighted_bipred_idc)" 'weighted_bipred_idc 2'
    [[ ! $(get_frame_types x.mp4) =~ B{17} ]]
    assert_true "$(measure_psnr min x.mp4 drawn.y4m) > 35"
}

@test "--reencode sends every frame through x265" {
    make_pictures 160x90
    kfade-render 1.png -s 2 --codec hevc --reencode -o x.mp4
    kfade-render 1.png -s 2 -o - >drawn.y4m
    [[ $(get_frame_types x.mp4) =~ ^K(B{0,3}[KIP])+$ ]]
    assert_true "$(measure_psnr min x.mp4 drawn.y4m) > 35"
}

@test "Chromium plays an interpolated video, and seeks to the right frames" {
    convert -size 320x180 xc:'#c8c8c8' PNG24:grey.png
    kfade-render grey.png -s 24 --fade-in 12 --fade-out 4 -o x.mp4
    timeout 200 node "$BATS_TEST_DIRNAME/video_playback.mjs"
}
