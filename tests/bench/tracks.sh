# shellcheck shell=bash
# Fading a clip that has several audio tracks. TRACKS_SECONDS shortens it.

bench_tracks() {
    local seconds=${TRACKS_SECONDS:-60}
    generate_clip "$seconds"
    $FF -i "clip-$seconds.mp4" -map 0:v -map 0:a -map 0:a -map 0:a -c copy tracks.mp4
    mv tracks.mp4 "clip-$seconds.mp4"
    run_clip_case kfade "$seconds" "kfade-render clip-$seconds.mp4 -o out/x.mp4"
    run_clip_case ultrafast "$seconds" "$(get_ffmpeg_clip_command "$seconds" -map 0 -preset ultrafast)"
    print_table "Fading a clip with 3 audio tracks, 1080p, $seconds s"
    rm "clip-$seconds.mp4"
}
