# shellcheck shell=bash
# Each cell is compared with the fastest equivalent ffmpeg command, on one core and on two.

TUNED='-compression_level 1 -pred up -start_number 0'

# get_scroll_arguments IMAGE SECONDS: prints ffmpeg arguments for a video that scrolls IMAGE.
get_scroll_arguments() {
    echo "-framerate 30 -i $1.png -vf loop=$(($2 * 30 - 1)):1,scroll=h=0.001"
}

# set_cell_inputs IMAGE SIZE SECONDS VARIANT FILTER: sets KFADE_PREFIX and FFMPEG_PREFIX, the
# commands without an output. ffmpeg has no easing, so its fade is always linear.
set_cell_inputs() {
    local image=$1 size=$2 seconds=$3 variant=$4 convert=$5 frames=$(($3 * 30)) other
    local fades="fade=in:0:29:enable=lt\\(n\\\\,30\\),fade=out:$((frames - 30)):29"
    local -A transitions=([crossfaded]=fade [dipped]=fadeblack [wiped]=smoothleft)
    local -A options=([eased]='--ease smooth' [dipped]='--dip 1' [wiped]='--wipe left'
        [held]='--fade-in 1 --fade-out 1' [captioned]='--caption Summer' [deep]='--bit-depth 10 --codec h264'
        [moving]='--motion zoom-in' [hevc]='--codec hevc')
    KFADE_PREFIX="kfade-render -q $image.png -s $seconds ${options[$variant]:-}"
    FFMPEG_PREFIX="$FF -framerate 30 -i $image.png -vf $convert,$(fade_filter in $frames)"
    case $variant in
    held) FFMPEG_PREFIX=${FFMPEG_PREFIX%fade=*}$fades ;;
    captioned) FFMPEG_PREFIX=${FFMPEG_PREFIX/-vf /-vf drawtext=text=Summer:fontsize=h/22:box=1:x=w/2:y=h*0.9,} ;;
    hevc) FFMPEG_PREFIX+=' -c:v libx265 -x265-params log-level=none' ;;
    deep) FFMPEG_PREFIX=${FFMPEG_PREFIX/yuv420p/yuv420p10le} ;;
    moving)
        FFMPEG_PREFIX="$FF -i $image.png -vf '$(MOTION_WIDTH=${size%x*} MOTION_HEIGHT=${size#*x} \
            get_zoom_filter $frames),fade=in:0:$((frames - 1))'"
        ;;
    crossfaded | dipped | wiped)
        other=$(resize_image crowd "$size").png
        KFADE_PREFIX+=" $other"
        FFMPEG_PREFIX=$(get_slideshow_command $((frames / 2)) "${transitions[$variant]}" "$image.png" "$other")
        FFMPEG_PREFIX=${FFMPEG_PREFIX//1920:1080/${size/x/:}}
        [ "$convert" = "$TO_YUV" ] || FFMPEG_PREFIX=${FFMPEG_PREFIX//yuv420p/gbrp}
        ;;
    clip)
        bash -c "$FF $(get_scroll_arguments "$image" "$seconds"),$TO_YUV -preset veryfast -g 60 a/clip.mp4"
        KFADE_PREFIX='kfade-render -q a/clip.mp4' FFMPEG_PREFIX="$FF -i a/clip.mp4 -vf $fades"
        ;;
    sequence)
        bash -c "$FF $(get_scroll_arguments "$image" "$seconds") $TUNED a/%04d.png"
        KFADE_PREFIX='kfade-render -q a/%04d.png' FFMPEG_PREFIX="$FF -framerate 30 -i a/%04d.png -vf $convert,$fades"
        ;;
    esac
}

# set_cell_output OUTPUT SIZE IMAGE SECONDS: sets KFADE_COMMAND and FFMPEG_COMMAND.
set_cell_output() {
    KFADE_COMMAND="$KFADE_PREFIX -o out/x.$1"
    case $1 in
    mp4) FFMPEG_COMMAND="$FFMPEG_PREFIX -preset ultrafast out/x.mp4" ;;
    webm) FFMPEG_COMMAND="$FFMPEG_PREFIX $FASTEST_VP9 out/x.webm" ;;
    mov) FFMPEG_COMMAND="$FFMPEG_PREFIX -c:v prores_ks -profile:v 4 -q:v 2 out/x.mov" ;;
    hash) FFMPEG_COMMAND="$FFMPEG_PREFIX -f framecrc out/x" ;;
    png) KFADE_COMMAND="$KFADE_PREFIX -o out/" FFMPEG_COMMAND="$FFMPEG_PREFIX $TUNED out/%06d.png" ;;
    y4m) KFADE_COMMAND="$KFADE_PREFIX -o - | cat >/dev/null" FFMPEG_COMMAND="$FFMPEG_PREFIX -f yuv4mpegpipe - | cat >/dev/null" ;;
    gif | webp | apng)
        KFADE_COMMAND+=" --fps 30 --size $2"
        case $1 in
        gif) FFMPEG_COMMAND="$FFMPEG_PREFIX,split[a][b]\\;[a]palettegen[p]\\;[b][p]paletteuse out/x.gif" ;;
        webp) FFMPEG_COMMAND="$FFMPEG_PREFIX -compression_level 0 out/x.webp" ;;
        apng) FFMPEG_COMMAND="$FFMPEG_PREFIX -compression_level 1 -pred up out/x.apng" ;;
        esac
        ;;
    check)
        bash -c "$KFADE_PREFIX -o a/"
        KFADE_COMMAND="$KFADE_PREFIX --check a"
        FFMPEG_COMMAND="${FFMPEG_PREFIX/-vf /-framerate 30 -i a/frame_%06d.png -lavfi [0]}[fade]\\;[fade][1]psnr -f null -"
        ;;
    compare)
        bash -c "$KFADE_PREFIX -o a/; $FF -i a/frame_%06d.png $TUNED b/frame_%06d.png"
        KFADE_COMMAND='kfade-compare a b'
        FFMPEG_COMMAND="$FF -i a/frame_%06d.png -i b/frame_%06d.png -lavfi psnr -f null -"
        ;;
    batch)
        create_batch_inputs 6 "$3"
        KFADE_COMMAND="kfade-render --each clips -s $4 -o 'out/{name}.mp4'"
        FFMPEG_COMMAND=$(get_ffmpeg_batch_command $(($4 * 30)) '-preset ultrafast')
        ;;
    esac
}

# measure_scaling COMMAND: prints elapsed seconds on one core and on two, CPU seconds, and kilobytes
# written.
# shellcheck disable=SC2034 # measure_command reads AFFINITY_COMMAND and TIME_BUDGET
measure_scaling() {
    local single_core_seconds AFFINITY_COMMAND='taskset -c 0' TIME_BUDGET=1
    measure_command "$1"
    single_core_seconds=$ELAPSED_SECONDS AFFINITY_COMMAND='taskset -c 0,1'
    measure_command "$1"
    echo "$single_core_seconds $ELAPSED_SECONDS $CPU_SECONDS $KILOBYTES_WRITTEN"
}

# run_cell OUTPUT SIZE SECONDS IMAGE VARIANT. By Amdahl's law, a job that takes T1 on one core and
# T2 on two has a serial time of 2 T2 - T1.
run_cell() {
    local image convert=null ours peer
    [[ $* =~ ${CELLS:-.} ]] || return 0
    image=$(resize_image "$4" "$2")
    case $1 in
    mp4 | webm | y4m) convert=$TO_YUV ;;
    mov) convert=$TO_YUV444P10 ;;
    esac
    mkdir a b
    set_cell_inputs "$image" "$2" "$3" "$5" "$convert"
    set_cell_output "$1" "$2" "$image" "$3"
    ours=$(measure_scaling "$KFADE_COMMAND")
    peer=$(measure_scaling "$FFMPEG_COMMAND")
    rm -r a b
    awk -v name="$(printf '%-8s %-10s %3s %-8s %-11s' "$@")" '
        function serial(one, two) { return two > one ? one : 2 * two < one ? 0 : 2 * two - one }
        function predict_eight_cores(one, two) { return serial(one, two) + (one - serial(one, two)) / 8 }
        {
            printf "%s %7.3f %6.2fx %6.2fx %5s %6.2f %6.2f %4.0f%% %4.0f%% %6.1fx\n", name, $2,
                $6 / $2, $5 / $1, ($4 > 0 && name !~ /^hash/ ? sprintf("%.2f", $4 / $8) : "-"), $3, $7,
                100 * serial($1, $2) / $1, 100 * serial($5, $6) / $5, predict_eight_cores($5, $6) / predict_eight_cores($1, $2)
        }' <<<"$ours $peer"
}

bench_matrix() {
    local output size seconds variant
    echo 'The last column is a prediction from the serial fractions, and was not measured.'
    echo '                                                    peer over ours   size  CPU seconds serial time  8 cores,'
    echo 'output   size         s image    variant     seconds 2 cores  1 core ratio   ours   peer  ours  peer predicted'
    for output in mp4 png y4m hash check compare batch webm mov; do
        # The slowest outputs get a shorter fade, to keep the run within minutes.
        seconds=5
        [[ ! $output =~ compare|mov|batch|check ]] || seconds=1
        for size in 64x64 640x360 1920x1080; do run_cell $output $size $seconds untuned linear; done
        run_cell $output 3840x2160 1 untuned linear
    done
    for output in gif webp apng; do
        run_cell $output 320x180 2 untuned linear
        run_cell $output 1280x720 1 untuned linear
    done
    for size in 640x360 1920x1080; do
        for variant in captioned wiped deep hevc moving; do run_cell mp4 $size 5 untuned $variant; done
        run_cell mp4 $size 20 untuned clip
        run_cell mp4 $size 3 untuned sequence
        run_cell png $size 3 untuned sequence
    done
    for variant in eased held crossfaded dipped; do run_cell mp4 1920x1080 5 untuned $variant; done
    for output in mp4 png webm; do run_cell $output 1920x1080 5 screen linear; done
    run_cell mp4 1920x1080 30 untuned linear
    for variant in held crossfaded; do run_cell webm 1920x1080 5 untuned $variant; done
    run_cell mov 1920x1080 3 untuned held
}

bench_serial() {
    local i times
    mkdir five_minutes
    for ((i = 0; i < 60; i++)); do ln -s "${SLIDES[i % 5]}" "five_minutes/$i.${SLIDES[i % 5]##*.}"; done
    read -ra times <<<"$(measure_scaling 'kfade-render five_minutes --size 1080p -o out/x.mp4')"
    echo "A slideshow of 5 minutes at 1080p takes ${times[0]} s on one core and ${times[1]} s on two," \
        "so $(calculate "100 * (2 * ${times[1]} / ${times[0]} - 1)")% of it is serial."
}
