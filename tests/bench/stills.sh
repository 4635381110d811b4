# shellcheck shell=bash
# H.264 from stills, against ffmpeg's fastest setting. These images were not used to tune the encoder.

# run_still_cases IMAGE SECONDS [KFADE_OPTIONS PIXEL_FORMAT]
run_still_cases() {
    run_case kfade "kfade-render $1.png -s $2 ${3:-} -o out/x.mp4"
    run_case ultrafast "$FF -framerate 30 -i $1.png \
        -vf ${TO_YUV/yuv420p/${4:-yuv420p}},$(fade_filter in $(($2 * 30))) -preset ultrafast out/x.mp4"
}

bench_stills() {
    local size image
    convert -size 1920x1080 gradient:'#f0b070-#305090' PNG24:smooth.png
    for size in 640x360 1920x1080 3840x2160; do
        for image in untuned smooth; do
            run_still_cases "$(resize_image $image $size)" 5
            print_table "Fade of 5 s, $size, $image"
        done
    done
    run_still_cases untuned 30
    print_table 'Fade of 30 s, 1080p'
    run_still_cases untuned 5 '--codec h264 --bit-depth 10' yuv420p10le
    print_table 'Fade of 5 s, 1080p, 10 bits'
}

bench_podcast() {
    $FF -f lavfi -i 'anoisesrc=d=1800:c=pink:r=48000:a=0.2:seed=1' -ac 2 talk.flac
    run_case 'audio alone' "$FF -i talk.flac -c:a aac -b:a 192k -aac_coder fast -aac_pns 0 -aac_is 0 \
        -aac_tns 0 -flags +qscale -global_quality 140 -cutoff 18000 out/x.m4a"
    run_case kfade "kfade-render $(resize_image untuned 1280x720).png --audio talk.flac -s audio -o out/x.mp4"
    print_table 'One still, 720p, with 30 minutes of audio'
    rm talk.flac
}

bench_webm() {
    run_case kfade "kfade-render ${SLIDES[*]} -s 15 -o out/x.webm"
    run_case 'xfade, real-time' "$(get_slideshow_command 90 fade "${SLIDES[@]}") $FASTEST_VP9 out/x.webm"
    print_table 'Slideshow of 5 mixed photographs to WebM, 1080p, 15 s'
}
