# shellcheck shell=bash
# Joining clips with 1 s crossfades, against ffmpeg's xfade filter. JOIN_SECONDS, which is even,
# overrides the length of each clip.

# get_ffmpeg_join_command SECONDS OPTION...
get_ffmpeg_join_command() {
    local video audio fades="fade=in:d=1,fade=out:st=$((3 * $1 - 3)):d=1"
    video="[0:v][1:v]xfade=fade:1:$(($1 - 1))[v];[v][2:v]xfade=fade:1:$((2 * $1 - 2)),format=yuv420p,$fades"
    audio="[0:a][1:a]acrossfade=d=1:c1=qsin:c2=qsin[a];[a][2:a]acrossfade=d=1:c1=qsin:c2=qsin,a${fades/,/,a}"
    echo "$FF -i join-1.mp4 -i join-2.mp4 -i join-3.mp4 -filter_complex '$video;$audio' ${*:2} out/x.mp4"
}

# link_clips SECONDS COUNT: writes join-1.mp4 and so on. Distinct paths are opened separately.
link_clips() {
    local index
    generate_clip "$1"
    for ((index = 1; index <= $2; index++)); do
        ln -f "clip-$1.mp4" "join-$index.mp4"
    done
}

# hash_frames VIDEO START_SECONDS: the MD5 of 60 decoded frames.
hash_frames() {
    $FF -ss "$2" -i "$1" -an -frames:v 60 -f md5 -
}

# run_join_cases SECONDS GOAL: at least 6 seconds, so that the second clip has an unchanged GOP.
run_join_cases() {
    link_clips "$1" 3
    run_case kfade 'kfade-render join-[123].mp4 --crossfade 1 -o out/x.mp4'
    if [[ $(hash_frames out/x.mp4 $(($1 + 1))) != "$(hash_frames join-2.mp4 2)" ]]; then
        echo "The second clip's copied frames differ from its own." >&2
        exit 1
    fi
    run_case ultrafast "$(get_ffmpeg_join_command "$1" -preset ultrafast)"
    print_table "Joining three clips, 1080p, $1 s each (goal: $2)"
    rm -r join-*.mp4 "clip-$1.mp4" out
}

bench_join() {
    run_join_cases "${JOIN_SECONDS:-60}" 8x
}

bench_longjoin() {
    run_join_cases "${JOIN_SECONDS:-600}" 20x
}

# JOIN_COUNTS overrides the numbers of clips.
bench_joinmemory() {
    local count
    for count in ${JOIN_COUNTS:-10 100}; do
        link_clips 6 "$count"
        run_case "$count clips" 'kfade-render join-*.mp4 --crossfade 1 -o out/x.mp4'
        rm -r join-*.mp4 out
    done
    print_table 'Joining 6 s clips, 1080p (goal: equal memory)'
}
