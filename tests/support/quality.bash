# Compares a fade of in.png, which is 320 pixels wide, with ffmpeg's.

# measure_fade_quality VIDEO [BIT_DEPTH]: fade-quality's metrics for in.png, $DIRECTION and $FRAME_COUNT.
DIRECTION=in FRAME_COUNT=150
measure_fade_quality() {
    run_ffmpeg -i in.png -pix_fmt rgb24 -f rawvideo in.rgb
    run_ffmpeg -i "$1" -fps_mode passthrough -f rawvideo - | fade-quality in.rgb 320 "$DIRECTION" "$FRAME_COUNT" "${2:-8}"
}

# encode_reference_fade [EXTENSION]: with ffmpeg's default settings, and its default encoder or $CODEC's.
encode_reference_fade() {
    local last=$((FRAME_COUNT - 1))
    run_ffmpeg -r 30 -i in.png -vf "scale=out_color_matrix=bt709,format=yuv420p,loop=$last:1,fade=$DIRECTION:0:$last" \
        ${CODEC:+-c:v "$CODEC"} "reference.${1:-mp4}"
}

# assert_matches_reference_quality [EXTENSION]
assert_matches_reference_quality() {
    local extension=${1:-mp4} actual reference plane
    kfade-render in.png --fade "$DIRECTION" -s $((FRAME_COUNT / 30)) ${CODEC:+--codec "$CODEC"} -o "x.$extension"
    encode_reference_fade "$extension"
    read -ra actual < <(measure_fade_quality "x.$extension")
    read -ra reference < <(measure_fade_quality "reference.$extension")
    for plane in 0 1 2; do
        assert_true "${actual[plane]} >= ${reference[plane]} && ${actual[3 + plane]} <= 1.1 * ${reference[3 + plane]}"
    done
}
