#!/usr/bin/env bats
# The video sink and H.264. ffmpeg is the independent decoder, and its default encode the reference.
load ../support/command
load ../support/quality

# create_images WxH: the sample images, as 1.png to 3.png.
create_images() {
    local i
    for i in 1 2 3; do run_ffmpeg -i "$SOURCE"/samples/pictures/$i-*.png -s "$1" $i.png; done
}

# create_texture WxH FILE: detail at every scale, like a photograph's.
create_texture() {
    convert -seed 1 -size "$1" plasma: -blur 0x0.6 -strip "PNG24:$2"
}

# measure_min_rgb_psnr VIDEO DIRECTORY: against PNG frames.
measure_min_rgb_psnr() {
    measure_psnr min "$1" "$2/frame_%06d.png" scale=flags=accurate_rnd+full_chroma_int,format=gbrp
}

# list_entries VIDEO SECTION=FIELD: one value per line.
list_entries() {
    ffprobe -v error -select_streams v -show_entries "$2" -of default=nw=1:nk=1 "$1"
}

# assert_decodes VIDEO: with no warning or error.
assert_decodes() {
    assert_silent run_ffmpeg -v warning -err_detect explode -i "$1" -f null -
}

# assert_constant_rate_frames VIDEO FRAME_COUNT: it decodes, with evenly spaced PTS from 0.
assert_constant_rate_frames() {
    assert_decodes "$1"
    assert_equal "$(list_entries "$1" frame=pts | awk 'NR == 2 { step = $1 } $1 == (NR - 1) * step' | wc -l)" "$2"
}

# list_syntax_elements VIDEO: each element of its headers, as NAME VALUE.
list_syntax_elements() {
    ffmpeg -nostdin -i "$1" -an -c copy -bsf trace_headers -f null - 2>&1 | awk '/ = / { print $5, $NF }'
}

# create_mixed_slides: a slide list with a long still, a clip, motion and a wipe, of 512 frames.
# That is 21 s at 25 fps, less the 13 frames that the clip plays in the next slide.
create_mixed_slides() {
    create_images 160x90
    # The video takes the clip's colour tags, so they are those of Y4M output.
    run_ffmpeg -f lavfi -i testsrc2=160x90:r=25:d=2 -pix_fmt yuv420p -colorspace bt709 \
        -color_primaries bt709 -color_trc iec61966-2-1 -chroma_sample_location center clip.mp4
    printf '%s\n' '1.png -s 12' 'clip.mp4 --dip 1' '2.png --motion zoom-in -s 4' \
        '3.png --wipe left -s 3' >slides
}

@test "the output has exactly the requested frame count" {
    run_ffmpeg -i "$DAWN" -s 64x36 in.png
    while IFS='|' read -r timing expected; do
        # shellcheck disable=SC2086 # several options
        kfade-render in.png $timing -o x.mp4
        assert_stdout "$expected" probe_stream x.mp4 v r_frame_rate,duration,nb_read_frames
        assert_decodes x.mp4
    done <<EOF
-s 0.001|30/1,0.033333,1
-s 0.05|30/1,0.066667,2
-s 0.3333|30/1,0.333333,10
-s 0.6|30/1,0.600000,18
|30/1,5.000000,150
-s 10 --fps 29.97|30000/1001,10.010000,300
-s 1 --fps 12.5|25/2,1.040000,13
-s 60.01 --fps 100|100/1,60.010000,6001
EOF
    assert_equal "$(kfade-render in.png -s 0.3333 -o - | probe_stream - v nb_read_frames)" 10
}

@test "an MP4 has colour tags, and moov precedes mdat" {
    kfade-render "$DAWN" -s 1 -o x.mp4
    assert_stdout h264,High,yuv420p,31,tv,bt709,iec61966-2-1,bt709,center probe_stream x.mp4 v \
        codec_name,profile,pix_fmt,level,color_range,color_space,color_transfer,color_primaries,chroma_location
    assert_stdout $'moov\nmdat' grep -aoE 'moov|mdat' x.mp4
}

@test "a default size beyond hardware decoder limits is reduced" {
    run_ffmpeg -f lavfi -i color=gray:4000x200 -frames 1 in.png
    assert_stderr_contains 0 'note: 4000x200 is more than phones' kfade-render in.png -s 0.1 -o x.mp4
    assert_stdout 3840,192 probe_stream x.mp4 v width,height
    kfade-render in.png -s 0.1 --size 4000x200 -o x.mp4
    assert_stdout 4000,200 probe_stream x.mp4 v width,height
}

@test "an MP4 is byte-identical for any core count and Gallium driver" {
    # Large enough for several slices.
    kfade-render "$DAWN" --size 1080p -s 0.7 -o all.mp4
    taskset -c 0 kfade-render "$DAWN" --size 1080p -s 0.7 -o one.mp4
    cmp all.mp4 one.mp4
    kfade-render "$DAWN" --size 96x54 -s 1 -o a.mp4
    GALLIUM_DRIVER=softpipe kfade-render "$DAWN" --size 96x54 -s 1 -o b.mp4
    cmp a.mp4 b.mp4
}

@test "parallel and sequential chunk encoding are byte-identical" {
    create_mixed_slides
    run_ffmpeg -f lavfi -i sine=d=5 tone.wav
    # Smaller frames would be given only one thread.
    local extension job=(kfade-render --slides slides --size 192x108 --audio tone.wav)
    for extension in mp4 webm; do
        "${job[@]}" -o all.$extension
        taskset -c 0 "${job[@]}" -o one.$extension
        cmp all.$extension one.$extension
        assert_stdout 512 probe_stream all.$extension v nb_read_frames
    done
}

@test "a failure in a later chunk leaves no output" {
    create_images 192x108
    head -c -300 3.png >cut.png
    mkdir out
    assert_error 3 cut.png kfade-render 1.png 2.png cut.png 1.png -s 40 -o out/x.mp4
    assert_stdout '' ls -A out
}

@test "every video frame is close to its PNG" {
    create_images 320x180
    local options x
    for options in '-s 3' '-s 3 --dip 0.5 --color white --ease smooth' \
        '-s 3 --crossfade 0 --opacity 0.6 --color navy' '-s 22'; do
        # shellcheck disable=SC2086 # several options
        for x in f/ x.mp4; do kfade-render [123].png $options -o $x; done
        assert_true "$(measure_min_rgb_psnr x.mp4 f) > 35"
    done
}

@test "stills, motion and clips form one stream at 8 and 10 bits" {
    create_mixed_slides
    local depth
    for depth in 8 10; do
        kfade-render --slides slides --codec h264 --bit-depth $depth -o x.mp4
        kfade-render --slides slides --bit-depth $depth -o - >x.y4m
        assert_constant_rate_frames x.mp4 512
        assert_true "$(measure_psnr min x.mp4 x.y4m) > 36"
        assert_equal "$(list_entries x.mp4 packet=flags | grep -c K)" 4
    done
    assert_stdout 'High 10,yuv420p10le' probe_stream x.mp4 v profile,pix_fmt
}

@test "a long hold reuses its packets and decodes correctly" {
    create_images 96x54
    local x
    for x in f/ x.mp4 x.webm; do kfade-render 1.png 2.png --durations 42,23 -o $x; done
    assert_constant_rate_frames x.mp4 1950
    assert_decodes x.webm
    assert_stdout 1950 probe_stream x.webm v nb_read_frames
    assert_true "$(measure_min_rgb_psnr x.mp4 f) > 32 && $(measure_min_rgb_psnr x.webm f) > 32"
    # Each hold has its repeats, and then the key frame of the chunk that finishes it.
    assert_equal "$(run_ffmpeg -discard nokey -i x.mp4 -c copy -f framemd5 - | awk '!/^#/ { print $NF }' |
        uniq -c | awk '$1 > 1 { print $1 }' | xargs)" '5 3'
}

@test "a skipped block of a moving fade does not inherit its neighbour's references" {
    create_images 320x180
    kfade-render 1.png --motion auto -s 1 -o x.mp4
    assert_equal "$(list_syntax_elements x.mp4 | grep ^direct_spatial | sort -u)" 'direct_spatial_mv_pred_flag 0'
}

@test "a fade is under 8 times the size of its still, and grows with --quality" {
    local quality
    kfade-render "$DAWN" --frames last -o still.mp4
    kfade-render "$DAWN" --fade out -o fade.mp4
    assert_true "$(get_file_size fade.mp4) < 8 * $(get_file_size still.mp4)"
    for quality in draft normal high; do
        kfade-render "$DAWN" --size 640x -s 2 --quality $quality -o $quality.mp4
    done
    assert_true "$(get_file_size draft.mp4) < $(get_file_size normal.mp4) && $(get_file_size normal.mp4) < $(get_file_size high.mp4)"
}

@test "each plane of a fade is as good as ffmpeg's default" {
    create_texture 320x180 in.png
    assert_matches_reference_quality
}

@test "each plane of a gradient's fade-in and fade-out is as good as ffmpeg's default" {
    local image
    for image in gradient:#2a5fb0-#c8dcf0 radial-gradient:#303848-#101018; do
        convert -size 320x180 "$image" -strip PNG24:in.png
        DIRECTION=in assert_matches_reference_quality
        DIRECTION=out assert_matches_reference_quality
    done
}

@test "a slow fade of a gradient has no steps in brightness or tint" {
    convert -size 320x180 radial-gradient:#283040-#181820 -strip PNG24:in.png
    kfade-render in.png -s 20 -o x.mp4
    local actual
    read -ra actual < <(FRAME_COUNT=600 measure_fade_quality x.mp4)
    assert_true "${actual[6]} < 0.25 && ${actual[7]} < 0.25 && ${actual[8]} < 0.25"
}

@test "a hold does not flicker" {
    create_texture 640x360 in.png
    local quality
    for quality in normal high; do
        kfade-render in.png -s 3 --fade-in 0.5 --fade-out 0.5 --quality $quality -o x.mp4
        assert_equal "$(run_ffmpeg -i x.mp4 -vf trim=start_frame=14:end_frame=76 -f framemd5 - |
            awk '!/^#/ { print $NF }' | uniq | wc -l)" 1
    done
}

@test "a fade's brightness rises in even steps" {
    create_texture 320x180 in.png
    kfade-render in.png -o x.mp4
    local actual
    read -ra actual < <(measure_fade_quality x.mp4)
    assert_true "${actual[6]} < 0.25"
}

@test "a dark gradient has less banding at high quality, and almost none at 10 bits" {
    convert -size 320x180 gradient:'#0a1030-#3a4a78' -strip PNG24:in.png
    kfade-render in.png --quality high -o high.mp4
    kfade-render in.png --codec h264 --bit-depth 10 -o ten_bit.mp4
    encode_reference_fade
    local high ten_bit reference blurred
    read -ra high < <(measure_fade_quality high.mp4)
    read -ra ten_bit < <(measure_fade_quality ten_bit.mp4 10)
    read -ra reference < <(measure_fade_quality reference.mp4)
    for blurred in 3 4 5; do
        assert_true "${high[blurred]} <= 0.85 * ${reference[blurred]} && ${ten_bit[blurred]} <= 0.2"
    done
}

@test "a zoom is as good as ffmpeg's default, and has no jitter after encoding" {
    create_texture 640x360 in.png
    local job=(kfade-render in.png --size 320x180 --motion zoom-in --fade none -s 2)
    local luma=(-vf 'scale=out_range=tv,format=yuv444p16le,extractplanes=y' -f rawvideo) jitter
    "${job[@]}" -o x.mp4
    "${job[@]}" -o - >x.y4m
    run_ffmpeg -i x.y4m reference.mp4
    assert_true "$(measure_psnr y x.mp4 x.y4m) >= $(measure_psnr y reference.mp4 x.y4m)"
    run_ffmpeg -i in.png -vf scale=out_color_matrix=bt709,format=yuv444p -f yuv4mpegpipe - | run_ffmpeg -i - "${luma[@]}" in.y
    jitter=$(run_ffmpeg -i x.mp4 "${luma[@]}" - |
        motion-psnr in.y 640x360 320x180 0.5,0,0 0.55,16,9 60 0 | cut -d' ' -f3)
    assert_true "$jitter <= 50"
}

@test "every frame of fast pans, wipes and captioned crossfades exceeds 37 dB PSNR" {
    create_texture 640x360 a.png
    convert a.png -rotate 180 -negate b.png
    local options
    for options in '--motion pan-right --zoom 4' '--wipe iris' '--motion auto --zoom 1.5 --caption Hi'; do
        # shellcheck disable=SC2086 # several options
        set -- kfade-render a.png b.png --size 320x180 -s 3 --fade-in 0.5 --fade-out 0.5 $options
        "$@" -o x.mp4
        "$@" -o - >x.y4m
        assert_true "$(measure_psnr min x.mp4 x.y4m) > 37"
    done
}

# assert_level VIDEO LEVEL: in its avcC box, and in its SPS.
assert_level() {
    local box
    box=$(grep -abo avcC "$1" | cut -d: -f1)
    assert_equal "$(od -An -tu1 -j $((box + 7)) -N1 "$1" | xargs)" "$2"
    assert_equal "$(list_syntax_elements "$1" | grep '^level_idc')" "level_idc $2"
}

@test "a detailed key frame raises the declared level to one that allows it" {
    run_ffmpeg -f lavfi -i color=gray:1280x720,noise=c0s=56:c0f=u -frames 1 in.png
    local x
    for x in x.mp4 x.mov; do
        kfade-render in.png --fade none -s 0.1 --codec h264 -o $x
        # Of 3600 macroblocks of 384 bytes, levels 3.1 to 4 allow a quarter, and 4.1 a half.
        assert_true "$(list_entries $x packet=size | head -1) > 345600 && $(get_file_size $x) <= 691200"
        assert_level $x 41
        assert_constant_rate_frames $x 3
    done
}

@test "a high bit rate raises the declared level to one that carries it" {
    run_ffmpeg -f lavfi -i color=gray:176x144:r=15:d=6,noise=c0s=24:c0f=u+t -c:v ffv1 in.mkv
    kfade-render in.mkv --fade none -o x.mp4
    local kilobits=$(($(get_file_size x.mp4) * 8 / 1250))
    # Level 1 fits the size and rate. In 6 s and one buffer, 1.1 carries 1652, and 1.2 3304.
    assert_true "$kilobits > 1652 && $kilobits < 3100"
    assert_level x.mp4 12
    assert_constant_rate_frames x.mp4 90
}
