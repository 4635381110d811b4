load ../support/command

# Options and an output for each encoder but x264.
OUTPUTS=('--codec hevc -o x.mp4' '--bit-depth 10 -o x.mp4' '--codec av1 -o x.mp4'
    '--codec av1 --bit-depth 10 -o x.webm' '-o x.webm' '--bit-depth 10 -o x.webm' '-o x.mov')

# render_silently 'OPTIONS -o FILE' ARGUMENT...: sets `file`.
render_silently() {
    local words
    read -ra words <<<"$1"
    file=${words[-1]}
    assert_silent kfade-render -q "${@:2}" "${words[@]}"
}

# assert_stream_entries 'OPTIONS -o FILE' ENTRIES EXPECTED ARGUMENT...
assert_stream_entries() {
    render_silently "$1" "${@:4}"
    assert_equal "$1: $(probe_stream "$file" v "$2" | xargs)" "$1: $3"
}

# create_clip FILE FFMPEG_OPTION...
create_clip() {
    run_ffmpeg -f lavfi -i testsrc2=96x64:10:d=1 "${@:2}" "$1"
}

@test "the codec and depth follow the container and the options" {
    local entries=codec_name,profile,codec_tag_string,pix_fmt job=("$DAWN" --size 128x72 -s 0.2)
    assert_stream_entries '--bit-depth 10 -o x.mp4' $entries 'hevc,Main 10,hvc1,yuv420p10le' "${job[@]}"
    assert_stream_entries '--codec hevc -o x.mov' $entries hevc,Main,hvc1,yuv420p "${job[@]}"
    assert_stream_entries '--codec h264 -o x.mov' $entries h264,High,avc1,yuv420p "${job[@]}"
    assert_stream_entries '--codec av1 --bit-depth 10 -o x.mp4' $entries av1,Main,av01,yuv420p10le "${job[@]}"
    assert_stream_entries '--codec vp9 -o x.mp4' $entries 'vp9,Profile 0,vp09,yuv420p' "${job[@]}"
    assert_stream_entries '--bit-depth 8 -o x.mov' $entries prores,4444,ap4h,yuv444p12le "${job[@]}"
    entries=codec_name,profile,pix_fmt
    assert_stream_entries '-o x.webm' $entries 'vp9,Profile 0,yuv420p' "${job[@]}"
    assert_stream_entries '--bit-depth 10 -o x.webm' $entries 'vp9,Profile 2,yuv420p10le' "${job[@]}"
    assert_stream_entries '--codec av1 -o x.webm' $entries av1,Main,yuv420p "${job[@]}"
}

@test "an unsupported combination of container, codec and options is a usage error" {
    local job=(kfade-render "$DAWN")
    assert_error 2 'x.webm cannot hold it; give av1, vp9, or write .mp4 or .mkv or .mov' \
        "${job[@]}" --codec h264 -o x.webm
    assert_error 2 'give h264, hevc, av1, vp9, or write .mkv or .mov' "${job[@]}" --codec prores -o x.mp4
    assert_error 2 'x.mov cannot hold it' "${job[@]}" --codec av1 -o x.mov
    assert_error 2 '--bit-depth 16: is for PNG frames' "${job[@]}" --bit-depth 16 -o x.mov
    job+=(--color transparent)
    assert_error 2 'x.mp4 has no alpha; write .webm, .mov or PNG' "${job[@]}" -o x.mp4
    assert_error 2 'Y4M has no alpha' "${job[@]}" -o -
    assert_error 2 'av1 has no alpha; give --codec vp9' "${job[@]}" --codec av1 -o x.webm
    assert_error 2 'hevc has no alpha; give --codec prores' "${job[@]}" --codec hevc -o x.mov
    assert_error 2 'vp9 has no alpha at 10 bits' "${job[@]}" --bit-depth 10 -o x.webm
    assert_stdout '' ls -A
}

@test "the error for a missing encoder names it" {
    local job=(env "LD_PRELOAD=$BUILD/lib/libno_encoders.so"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0" kfade-render "$DAWN")
    assert_error 4 'no libx264 encoder' "${job[@]}" -o x.mp4
    assert_error 4 'no libx265 encoder' "${job[@]}" --bit-depth 10 -o x.mp4
    assert_error 4 'no libsvtav1 encoder' "${job[@]}" --codec av1 -o x.mp4
    assert_error 4 'no libaom-av1 encoder' "${job[@]}" --codec av1 --size 32x32 -o x.mp4
    assert_error 4 'no libvpx-vp9 encoder' "${job[@]}" -o x.webm
    assert_error 4 'no prores_ks encoder' "${job[@]}" -o x.mov
    assert_stdout '' ls -A
}

@test "every codec writes colour tags and exactly the requested frame count" {
    local entries=color_range,color_space,color_transfer,color_primaries,nb_read_frames
    run_ffmpeg -i "$DAWN" -s 128x72 in.png
    for options in "${OUTPUTS[@]}"; do
        for frames in 1 10; do
            assert_stream_entries "$options" $entries "tv,bt709,iec61966-2-1,bt709,$frames" \
                in.png --fps 10 -s "${frames}00ms"
            assert_stdout "$(printf %.6f "${frames}e-1")" \
                ffprobe -v error -show_entries format=duration -of csv=p=0 "$file"
        done
    done
}

@test "concatenated chunks have evenly spaced timestamps" {
    run_ffmpeg -i "$DAWN" -s 64x64 in.png
    for options in "${OUTPUTS[@]:1:4}"; do
        render_silently "$options" in.png in.png --fps 50 --durations 21,3 --dip 1
        run_ffmpeg -xerror -i "$file" -enc_time_base 1/1000 -fps_mode passthrough -f framemd5 - >hashes
        assert_equal "$(awk '!/^#/ { print $3 + 0 }' hashes | xargs)" "$(seq 0 20 23980 | xargs)"
    done
}

@test "the output is byte-identical for any core count" {
    run_ffmpeg -i "$DAWN" -s 512x288 in.png
    for options in "${OUTPUTS[@]:1:2}" "${OUTPUTS[@]:4}"; do
        render_silently "$options" in.png -s 0.7
        mv "$file" all
        # shellcheck disable=SC2086
        taskset -c 0 kfade-render -q in.png -s 0.7 $options
        cmp all "$file"
    done
}

@test "a dark gradient fades without banding at 10 bits" {
    run_ffmpeg -f lavfi -i 'nullsrc=320x180,format=gbrp,geq=r=8+Y/8+X/40:g=12+Y/6:b=40+Y/3' -frames 1 sky.png
    run_ffmpeg -i sky.png -pix_fmt rgb24 -f rawvideo sky.rgb
    for options in '-o x.mp4' '--codec av1 -o x.mp4' '-o x.webm'; do
        render_silently "$options" sky.png --bit-depth 10 --fade out -s 3
        read -r _ _ _ y u v _ < <(run_ffmpeg -i "$file" -f rawvideo - | fade-quality sky.rgb 320 out 90 10)
        assert_true "$y <= 0.2 && $u <= 0.2 && $v <= 0.2"
    done
}

@test "VP9 encodes a hold as one-byte repeated frames" {
    render_silently '-o x.webm' "$DAWN" --size 128x72 -s 3 --fade-in 0.5
    ffprobe -v error -show_entries packet=size -of csv=p=0 x.webm >sizes
    assert_true "$(grep -cx 1 sizes) >= 70"
    for decoder in vp9 libvpx-vp9; do
        run_ffmpeg -c:v $decoder -i x.webm -f framemd5 - | awk '!/^#/ { print $NF }' >$decoder.md5
    done
    cmp vp9.md5 libvpx-vp9.md5
    assert_stdout 90 grep -c . vp9.md5
    assert_equal "$(tail -n 70 vp9.md5 | uniq | wc -l)" 1
}

@test "a single clip keeps its codec, bit depth and colour tags unless options override them" {
    local entries=codec_name,pix_fmt,color_range,color_space,color_transfer,color_primaries
    local hdr=yuv420p10le,tv,bt2020nc,arib-std-b67,bt2020 sdr=tv,bt709,iec61966-2-1,bt709
    create_clip hdr.mp4 -c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le \
        -colorspace bt2020nc -color_trc arib-std-b67 -color_primaries bt2020
    assert_stream_entries '-o x.mov' $entries hevc,$hdr hdr.mp4 --reencode
    assert_stream_entries '-o x.webm' $entries vp9,$hdr hdr.mp4
    assert_stream_entries '--codec av1 -o x.mp4' $entries av1,$hdr hdr.mp4
    assert_stream_entries '--bit-depth 8 -o x.mp4' $entries hevc,yuv420p,$sdr hdr.mp4
    assert_stream_entries '-o x.mp4' $entries hevc,$hdr hdr.mp4 hdr.mp4
    create_clip sdr.mp4
    assert_stream_entries '-o x.mp4' $entries h264,yuv420p,$sdr hdr.mp4 sdr.mp4

    local tags=(-colorspace smpte170m -color_trc bt709 -color_primaries bt709)
    create_clip full.webm -deadline realtime -pix_fmt yuv444p -color_range pc "${tags[@]}"
    assert_stream_entries '-o x.mp4' $entries vp9,yuv444p,pc,smpte170m,bt709,bt709 full.webm --reencode
    assert_stream_entries '-o x.mov' $entries prores,yuv444p12le,tv,smpte170m,bt709,bt709 full.webm
    create_clip hq.mov -c:v prores_ks -pix_fmt yuv422p10le "${tags[@]}"
    assert_stream_entries '-o x.mov' $entries prores,yuv422p10le,tv,smpte170m,bt709,bt709 hq.mov --reencode
    assert_stream_entries '-o x.mp4' $entries hevc,yuv420p10le,tv,smpte170m,bt709,bt709 hq.mov
}

@test "every codec reaches 35 dB PSNR on a clip and on a zoom" {
    create_clip in.mp4 -preset ultrafast -qp 0 -pix_fmt yuv420p -vf gblur=1 -colorspace bt709 \
        -chroma_sample_location center
    for job in 'in.mp4 --fade none' "$DAWN --size 128x72 -s 1 --fps 10 --zoom 1.3"; do
        read -ra job <<<"$job"
        kfade-render "${job[@]}" -o - >exact.y4m
        for options in '--codec hevc -o x.mp4' '--codec av1 -o x.mp4' '-o x.webm'; do
            render_silently "$options" "${job[@]}"
            min_psnr=$(ffmpeg -nostdin -i "$file" -i exact.y4m -lavfi psnr -f null - 2>&1 |
                grep -oP 'min:\K[0-9.]+')
            assert_true "$min_psnr >= 35"
        done
    done
}
