# shellcheck shell=bash
# Fading a clip, against ffmpeg's fade filters.

# generate_clip SECONDS: writes clip-SECONDS.mp4, a simulated hand-held pan with sensor noise, 2 s
# GOPs and audio.
generate_clip() {
    local recording=${root:?}/../shared/corpus/formats/crunching.mp3 audio
    audio=(-stream_loop -1 -i "$recording")
    [ -e "$recording" ] || audio=(-f lavfi -i anoisesrc=c=pink:a=0.3:seed=1)
    [ -e group.mp4 ] || $FF -framerate 30 -i lake.png "${audio[@]}" -t 2 -vf \
        "scale=iw*1.2:-2,$TO_YUV,loop=59:1,crop=iw/1.2:ih/1.2:n*5:50+40*sin(n/9):exact=1,noise=c0s=5:c0f=t" \
        -preset veryfast -b:v 8M -g 60 -sc_threshold 0 -ac 2 -ar 48000 -b:a 192k group.mp4
    $FF -i group.mp4 -map 0:v -c copy picture.mp4 -map 0:a -c copy audio.aac
    $FF -stream_loop $(($1 / 2 - 1)) -i picture.mp4 -stream_loop -1 -i audio.aac -t "$1" -c copy "clip-$1.mp4"
}

# get_ffmpeg_clip_command SECONDS [OPTION]...
get_ffmpeg_clip_command() {
    local fades="fade=in:d=1,fade=out:st=$(($1 - 1)):d=1"
    echo "$FF -i clip-$1.mp4 -vf $fades -af a${fades/,/,a} ${*:2} out/x.mp4"
}

# run_clip_case NAME SECONDS COMMAND: also records the luma PSNR of frames 30 to 59, which are re-
# encoded but not faded.
run_clip_case() {
    local trim='trim=start_frame=30:end_frame=60'
    measure_command "$3"
    record_result "$1" "$(ffmpeg -nostdin -t 3 -i out/x.mp4 -t 3 -i "clip-$2.mp4" -an \
        -lavfi "[0]${trim}[a];[1]${trim}[b];[a][b]psnr" -f null - 2>&1 | grep -oP 'PSNR y:\K[\d.]+')"
}

bench_clip() {
    generate_clip 60
    run_clip_case kfade 60 'kfade-render clip-60.mp4 -o out/x.mp4'
    run_clip_case ultrafast 60 "$(get_ffmpeg_clip_command 60 -preset ultrafast)"
    run_clip_case default 60 "$(get_ffmpeg_clip_command 60)"
    print_table "Fading a clip, 1080p, 60 s, of $(du -k clip-60.mp4 | cut -f1) kB"
}

bench_longclip() {
    generate_clip 600
    run_clip_case kfade 600 'kfade-render clip-600.mp4 -o out/x.mp4'
    run_clip_case ultrafast 600 "$(get_ffmpeg_clip_command 600 -preset ultrafast)"
    print_table 'Fading a clip, 1080p, 10 minutes'
    rm -r clip-600.mp4 out
}

bench_reencode() {
    generate_clip 8
    run_clip_case kfade 8 'kfade-render clip-8.mp4 --reencode -o out/x.mp4'
    run_clip_case default 8 "$(get_ffmpeg_clip_command 8)"
    print_table 'Fully re-encoded, 8 s'
}
