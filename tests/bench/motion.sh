# shellcheck shell=bash
# Pan and zoom, against ffmpeg's jitter-free perspective filter.

MOTION_WIDTH=1920 MOTION_HEIGHT=1080 MOTION_FRAMES=150 ALBUM_SIZES=(10 500)

# crop_photo INDEX WxH FILE: writes SLIDES[INDEX], cropped to WxH.
crop_photo() {
    vips thumbnail "${SLIDES[$1]}" "$3[strip,Q=92]" "${2%x*}" --height "${2#*x}" --crop centre
}

# get_perspective_filter WxH FRAMES LEFT TOP RIGHT BOTTOM: scales once, then samples the rectangle
# that the four expressions give for each frame.
get_perspective_filter() {
    local corners="x0=$3:y0=$4:x1=$5:y1=$4:x2=$3:y2=$6:x3=$5:y3=$6"
    local scale="scale=${1/x/:}:out_color_matrix=bt709:out_range=tv,format=yuv420p"
    local hold="loop=$(($2 - 1)):1,settb=1/30,setpts=N,fps=30"
    echo "$scale,$hold,perspective=$corners:eval=frame:interpolation=cubic"
}

# get_zoom_filter FRAMES: a centred zoom from 1 to 1.1.
get_zoom_filter() {
    local visible_fraction="1/(1+0.1*(in-1)/$(($1 - 1)))"
    get_perspective_filter "${MOTION_WIDTH}x$MOTION_HEIGHT" "$1" \
        "W*(1-$visible_fraction)/2" "H*(1-$visible_fraction)/2" "W*(1+$visible_fraction)/2" "H*(1+$visible_fraction)/2"
}

# run_motion_case NAME COMMAND IMAGE WxH FIRST_POSE LAST_POSE: measures the 18 frames after the
# midpoint.
run_motion_case() {
    local luma=format=yuv444p16le,extractplanes=y first=$((MOTION_FRAMES / 2))
    [ -e "$3.y" ] || $FF -i "$3" -vf "format=rgb24,scale=out_color_matrix=bt709:out_range=tv,$luma" \
        -f rawvideo "$3.y"
    measure_command "$2"
    record_result "$1" "$($FF -i out/x.mp4 -vf "trim=start_frame=$first,setpts=N/30/TB,$luma" -frames:v 18 \
        -f rawvideo - | motion-psnr "$3.y" "$4" "${MOTION_WIDTH}x$MOTION_HEIGHT" "$5" "$6" \
        $MOTION_FRAMES $first)"
}

# compare_motion TITLE OPTIONS FILTER IMAGE WxH FIRST_POSE LAST_POSE
compare_motion() {
    local preset
    run_motion_case kfade "kfade-render $4 --size ${MOTION_WIDTH}x$MOTION_HEIGHT --fade none $2 \
        -s $(calculate "$MOTION_FRAMES / 30") -o out/x.mp4" "${@:4}"
    for preset in ultrafast medium; do
        run_motion_case "smooth, $preset" "$FF -i $4 -vf '$3' -preset $preset out/x.mp4" "${@:4}"
    done
    print_table "$1. PSNR: mean and worst; then jitter in 0.001 px, and sharpness variation in %"
}

compare_moving_slideshow() {
    local slide_frames=$((MOTION_FRAMES * 3 / 5)) half=$((MOTION_FRAMES / 10)) graph='' n preset
    local crossfade ours filter
    crossfade=$(calculate "2 * $half / 30")
    ours="kfade-render m[012].jpg --size ${MOTION_WIDTH}x$MOTION_HEIGHT --motion zoom-in -q"
    ours+=" --fade none -s $(calculate "3 * $slide_frames / 30") --crossfade $crossfade"
    for n in 0 1 2; do
        filter=$(get_zoom_filter $((slide_frames + half * (1 + n % 2))))
        graph+="[$n]${filter}[p$n];"
    done
    graph+="[p0][p1]xfade=fade:$crossfade:$(calculate "($slide_frames - $half) / 30")[x];"
    graph+="[x][p2]xfade=fade:$crossfade:$(calculate "(2 * $slide_frames - $half) / 30"),format=yuv420p"
    local peer="$FF -i m0.jpg -i m1.jpg -i m2.jpg -filter_complex '$graph'"
    measure_command "$ours -o out/x.mp4"
    record_result kfade "$(measure_encoder_psnr out/x.mp4 "$ours -o -")"
    run_case 'smooth, ultrafast' "$peer -preset ultrafast out/x.mp4"
    measure_command "$peer -preset medium out/x.mp4"
    record_result 'smooth, medium' "$(measure_encoder_psnr out/x.mp4 "$peer -f yuv4mpegpipe -")"
    print_table 'Three zooms with crossfades. PSNR is against the input of each encoder'
}

bench_motion() {
    local w=$MOTION_WIDTH h=$MOTION_HEIGHT n start x_offset
    local large=$((w * 25 / 12))x$((h * 25 / 12))
    for n in 0 1 2; do
        crop_photo $(((n + 1) % 3)) $large m$n.jpg
    done
    compare_motion 'One photograph, zooming' '--motion zoom-in' "$(get_zoom_filter $MOTION_FRAMES)" m0.jpg $large \
        0.48,0,0 "0.528,$(calculate "$w / 20"),$(calculate "$h / 20")"
    compare_moving_slideshow

    # The scaled panorama is twice the frame width. ffmpeg transforms all of it, then crops.
    crop_photo 1 $((w * 3))x$((h * 3 / 2)) wide.jpg
    # Each step is a whole number of quarter pixels.
    start=$(calculate "$((4 * w % (MOTION_FRAMES - 1))) / 8")
    x_offset="$start+($w-2*$start)*(in-1)/$((MOTION_FRAMES - 1))"
    compare_motion 'A panorama' '--motion pan-right --zoom 1 --fit cover' \
        "$(get_perspective_filter $((w * 2))x$h $MOTION_FRAMES "$x_offset" 0 "W+$x_offset" H),crop=$w:$h:0:0" \
        wide.jpg $((w * 3))x$((h * 3 / 2)) "0.66666667,$start,0" \
        "0.66666667,$(awk "BEGIN { printf \"%.3f\", $w - $start }"),0"
}

# The small album has longer slides, so that it also has one chunk for each of two cores.
bench_album() {
    local count n
    crop_photo 1 2400x1600 landscape.jpg
    crop_photo 1 1600x2400 portrait.jpg
    for count in "${ALBUM_SIZES[@]}"; do
        mkdir "album$count"
        for ((n = 0; n < count; n++)); do
            ln "$( ((n % 3)) && echo landscape || echo portrait).jpg" "album$count/$n.jpg"
        done
        run_case "$count photographs" "kfade-render album$count --size ${MOTION_WIDTH}x$MOTION_HEIGHT \
            --motion auto --background blur --fps 4 --durations $((count < 150 ? 15 : 1)) \
            --crossfade 0.5 -o out/x.mp4"
    done
    print_table 'Memory against the number of moving photographs'
}
