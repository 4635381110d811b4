# shellcheck shell=bash
# Text and a logo over a clip, against ffmpeg's drawtext and overlay filters.
# OVERLAY_SECONDS, an even number of at least 10, replaces the durations of the clips.

bench_text() {
    local seconds=${OVERLAY_SECONDS:-600} font drawtext
    font=$(fc-match -f '%{file}' sans-serif)
    drawtext="drawtext=fontfile=$font:text=Chief engineer:fontsize=46:fontcolor=white:x=66:y=h-th-60"
    drawtext+=":box=1:boxcolor=black@0.6:boxborderw=16:enable='between(t,2,8)':alpha='min(1,2*min(t-2,8-t))'"
    generate_clip "$seconds"
    run_case kfade "kfade-render clip-$seconds.mp4 --fade none --text 'Chief engineer' --during 2-8 -o out/x.mp4"
    run_case ultrafast "$FF -i clip-$seconds.mp4 -vf \"$drawtext\" -preset ultrafast -c:a copy out/x.mp4"
    print_table "A name for 6 s of a clip, 1080p, $seconds s"
    rm -r "clip-$seconds.mp4" out
}

# run_logo_case NAME COMMAND REFERENCE_COMMAND: also records the luma PSNR against that
# program's unencoded frames, because ffmpeg moves a logo to even coordinates.
run_logo_case() {
    measure_command "$2"
    record_result "$1" "$(measure_encoder_psnr out/x.mp4 "$3")"
}

bench_logo() {
    local seconds=${OVERLAY_SECONDS:-60} kfade peer
    # Without colour, its luma does not depend on a tool's choice of matrix.
    convert -size 240x240 xc:none -fill white -draw 'circle 120,120 120,4' \
        -fill black -draw 'rectangle 70,70 170,170' -strip PNG32:badge.png
    generate_clip "$seconds"
    kfade="kfade-render -q clip-$seconds.mp4 --fade none --overlay badge.png"
    peer="$FF -i clip-$seconds.mp4 -i badge.png -filter_complex 'overlay=W-w-round(H/25):H-h-round(H/25)'"
    run_logo_case kfade "$kfade -o out/x.mp4" "$kfade -o -"
    run_logo_case default "$peer -c:a copy out/x.mp4" "$peer -an -f yuv4mpegpipe -"
    print_table "A logo over all of a clip, 1080p, $seconds s"
}
