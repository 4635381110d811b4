# shellcheck shell=bash
# Each codec against ffmpeg's default for it.

CODEC_SIZE=${CODEC_SIZE:-1920x1080}
CODEC_WIDTH=${CODEC_SIZE%x*} CODEC_FRAMES=150

# run_codec_case NAME COMMAND IMAGE DEPTH: the blurred error is in hundredths of a level.
run_codec_case() {
    TIME_BUDGET=1 measure_command "$2"
    record_result "$1" "$($FF -i out/x.* -f rawvideo - |
        fade-quality "$3.rgb" "$CODEC_WIDTH" in $CODEC_FRAMES "$4" |
        awk '{ print $1, $2, $3, 100 * $4, 100 * $5, 100 * $6 }')"
}

# compare_codec CODEC DEPTH EXTENSION ENCODER IMAGE...
compare_codec() {
    local image convert=$TO_YUV
    [ "$2" = 8 ] || convert+=10le
    for image in "${@:5}"; do
        run_codec_case kfade "kfade-render $image.png -s $(calculate "$CODEC_FRAMES / 30") --codec $1 \
            --bit-depth $2 -o out/x.$3" "$image" "$2"
        run_codec_case "ffmpeg, $4" "$FF -framerate 30 -i $image.png \
            -vf $convert,$(fade_filter in $CODEC_FRAMES) -c:v $4 out/x.$3" "$image" "$2"
    done
    print_table "$1 at $2 bits. PSNR of Y, U and V; then their blurred errors, in 0.01 levels"
}

# compare_prores IMAGE FRAMES
compare_prores() {
    local encoder
    TIME_BUDGET=1 measure_command "kfade-render $1.png -s $(calculate "$2 / 30") -o out/x.mov"
    record_result kfade "$(measure_ideal_psnr out/x.mov "$1" in linear "$2")"
    for encoder in prores_aw 'prores_ks -q:v 2'; do
        TIME_BUDGET=1 measure_command "$FF -framerate 30 -i $1.png -vf $TO_YUV444P10,$(fade_filter in "$2") \
            -c:v $encoder -profile:v 4 out/x.mov"
        record_result "ffmpeg, $encoder" "$(measure_ideal_psnr out/x.mov "$1" in linear "$2")"
    done
    print_table "ProRes 4444, $2 frames. Luma PSNR: mean, worst, and each fifth"
}

# run_webm_case NAME COMMAND Y4M_COMMAND: decodes at a constant rate first, because WebM's rounded
# timestamps would misalign the PSNR inputs.
run_webm_case() {
    TIME_BUDGET=1 measure_command "$2"
    $FF -r 30 -i out/x.webm decoded.y4m
    record_result "$1" "$(measure_encoder_psnr decoded.y4m "$3")"
}

# compare_webm_hold IMAGE: a fade-in and a fade-out, with 60% of the frames static.
compare_webm_hold() {
    local fade_frames=$((CODEC_FRAMES / 5)) ours peer
    ours="kfade-render -q $1.png -s $(calculate "$CODEC_FRAMES / 30") --fade-in $(calculate "$fade_frames / 30")"
    ours+=" --fade-out $(calculate "$fade_frames / 30")"
    peer="$FF -framerate 30 -i $1.png -vf $TO_YUV,loop=$((CODEC_FRAMES - 1)):1"
    peer+=",fade=in:0:$((fade_frames - 1)),fade=out:$((CODEC_FRAMES - fade_frames)):$((fade_frames - 1))"
    run_webm_case kfade "$ours -o out/x.webm" "$ours -o -"
    run_webm_case 'ffmpeg, libvpx-vp9' "$peer out/x.webm" "$peer -f yuv4mpegpipe -"
    print_table 'WebM, mostly static. PSNR is against the input of each encoder'
}

bench_codecs() {
    local size=$CODEC_SIZE lake screen image
    lake=$(resize_image lake "$size")
    screen=$(resize_image screen "$size")
    convert -size "$size" gradient:'#2a5fb0-#c8dcf0' -strip PNG24:codec-sky.png
    for image in "$lake" "$screen" codec-sky; do
        $FF -i "$image.png" -pix_fmt rgb24 -f rawvideo "$image.rgb"
    done
    compare_codec h264 10 mp4 libx264 "$lake" codec-sky
    compare_codec hevc 10 mp4 libx265 "$lake" codec-sky
    compare_codec hevc 8 mp4 libx265 "$lake"
    compare_codec av1 10 mp4 libsvtav1 "$lake" codec-sky
    compare_codec av1 8 mp4 libsvtav1 "$lake"
    compare_codec vp9 10 webm libvpx-vp9 "$lake" codec-sky
    compare_codec vp9 8 webm libvpx-vp9 "$lake" "$screen"
    compare_webm_hold "$lake"
    compare_prores "$lake" $((4 * CODEC_FRAMES))
}
