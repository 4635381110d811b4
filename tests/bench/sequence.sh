# shellcheck shell=bash
# Image sequence input: 1080p PNG frames written by ffmpeg.

# generate_sequence IMAGE FRAMES: writes a pan across IMAGE to shot/%04d.png.
generate_sequence() {
    rm -rf shot
    mkdir shot
    $FF -i "$1.png" -vf "scale=iw*1.2:-2,loop=$(($2 - 1)):1,crop=iw/1.2:ih/1.2:3*n:n" \
        -compression_level 3 -pred paeth shot/%04d.png
}

# bench_sequence [FRAMES]
bench_sequence() {
    local frames=${1:-90} ours='kfade-render shot/%04d.png --fps 30 -q' peer fades
    peer="$FF -framerate 30 -i shot/%04d.png"
    fades="fade=in:0:29,fade=out:$((frames - 30)):29"
    generate_sequence lake "$frames"
    measure_command "$ours -o out/x.mp4"
    record_result kfade "$(measure_encoder_psnr out/x.mp4 "$ours -o -")"
    measure_command "$peer -vf $TO_YUV,$fades out/x.mp4"
    record_result default "$(measure_encoder_psnr out/x.mp4 "$peer -vf $TO_YUV,$fades -f yuv4mpegpipe -")"
    measure_command "$peer -vf $TO_YUV,$fades -preset ultrafast out/x.mp4"
    record_result ultrafast "$(measure_encoder_psnr out/x.mp4 "$peer -vf $TO_YUV,$fades -f yuv4mpegpipe -")"
    print_table "PNG sequence to MP4, 1080p, $frames frames"
    run_case kfade "$ours -o out/"
    run_case tuned "$peer -vf $fades -compression_level 1 -pred up out/%06d.png"
    print_table 'The same to PNG frames, which are lossless'
}
