# shellcheck shell=bash
# Input images, shared ffmpeg commands, and measurement functions.

FF='ffmpeg -v error -nostdin -y'
export FASTEST_VP9='-deadline realtime -cpu-used 8 -row-mt 1 -crf 20 -b:v 0'
export TO_YUV=scale=out_color_matrix=bt709,format=yuv420p
export TO_YUV444P10=${TO_YUV/yuv420p/yuv444p10le}
ODIFF=${ODIFF:-$(command -v odiff || true)}

# generate_images ROOT: writes 1080p PNGs. PHOTOS and screen were used to tune the encoder; untuned
# and logo were not.
generate_images() {
    local corpus=$1/../shared/corpus/photos name i=0
    local sources=(clic_lake.png clic_crowd.png clic_portrait_red.png phone_dog_12mp_orient6.jpg
        screen_windows.png clic_dark_portrait.png)
    PHOTOS=(lake crowd portrait dog)
    SLIDES=("$corpus"/{clic_lake.png,phone_dog_12mp_orient6.jpg,flower_420.jpg}
        "$corpus"/{clic_dark_portrait.png,kodim23.png})
    if [ ! -d "$corpus" ]; then
        echo "../shared/corpus was not found; using samples/pictures instead." >&2
        SLIDES=("$1"/samples/pictures/{1*,2*,3*,1*,2*})
        sources=("${SLIDES[@]##*/}" 3-night.png)
        corpus=$1/samples/pictures
    fi
    for name in "${PHOTOS[@]}" screen untuned; do
        vips thumbnail "$corpus/${sources[i++]}" "$name.png[strip]" 1920 --height 1080 --crop centre
    done
    convert -size 1920x1080 xc:'#123456' -fill white -draw 'circle 960,540 960,300' \
        -fill '#e33' -draw 'rectangle 860,440 1060,640' -strip PNG24:logo.png
}

# resize_image NAME WxH: writes NAME-WxH.png unless it exists, and prints its stem.
resize_image() {
    [ -e "$1-$2.png" ] ||
        vips thumbnail "$1.png" "$1-$2.png[strip]" "${2%x*}" --height "${2#*x}" --crop centre
    echo "$1-$2"
}

# fade_filter in|out FRAMES
fade_filter() {
    echo "loop=$(($2 - 1)):1,fade=$1:0:$(($2 - 1))"
}

# get_slideshow_command SLIDE_FRAMES TRANSITION FILE...: prints an ffmpeg command that scales each
# FILE once and joins them with xfade.
get_slideshow_command() {
    local slide_frames=$1 transition=$2 inputs='' graph='' last=p0 n=0 file
    for file in "${@:3}"; do
        inputs+=" -i $file"
        graph+="[$n]scale=1920:1080:force_original_aspect_ratio=decrease:out_color_matrix=bt709"
        graph+=":out_range=tv,format=yuv420p,pad=1920:1080:-1:-1,setsar=1,loop=$((slide_frames + 29)):1"
        graph+=",settb=1/30,setpts=N,fps=30[p$n];"
        if ((n > 0)); then
            graph+="[$last][p$n]xfade=$transition:1:$(calculate "$n * $slide_frames / 30 - 0.5")[x$n];"
            last=x$n
        fi
        n=$((n + 1))
    done
    graph+="[$last]format=yuv420p,fade=in:0:29,fade=out:$((n * slide_frames - 30)):29"
    echo "$FF$inputs -filter_complex '$graph' -frames:v $((n * slide_frames))"
}

calculate() {
    awk "BEGIN { printf \"%.6g\", $1 }"
}

# measure_command COMMAND: times the fastest of up to five runs that start within TIME_BUDGET
# seconds. COMMAND writes to out/, which is emptied first. Sets ELAPSED_SECONDS, CPU_SECONDS,
# PEAK_MEGABYTES and KILOBYTES_WRITTEN.
measure_command() {
    local best=0 total_elapsed=0 run start elapsed kilobytes user system
    for ((run = 0; run < 5 && total_elapsed < ${TIME_BUDGET:-3} * 1000000; run++)); do
        rm -rf out
        mkdir out
        start=${EPOCHREALTIME/./}
        ${AFFINITY_COMMAND:-} /usr/bin/time -f '%M %U %S' -o usage bash -c "$1" >log 2>&1 || { cat log >&2 && exit 1; }
        elapsed=$((${EPOCHREALTIME/./} - start))
        total_elapsed=$((total_elapsed + elapsed))
        best=$((best == 0 || elapsed < best ? elapsed : best))
    done
    ELAPSED_SECONDS=$(calculate "$best / 1e6")
    read -r kilobytes user system <usage
    # shellcheck disable=SC2034 # the matrix reads it
    CPU_SECONDS=$(calculate "$user + $system")
    PEAK_MEGABYTES=$((kilobytes / 1024))
    KILOBYTES_WRITTEN=$(find out -type f -printf '%s\n' | awk '{ s += $1 } END { print s / 1000 }')
}

# measure_ideal_psnr VIDEO IMAGE in|out EASE FRAMES: prints the luma PSNR of the whole video, of its
# worst frame, and of each fifth.
measure_ideal_psnr() {
    [ -e "$2.rgb" ] || $FF -i "$2.png" -pix_fmt rgb24 -f rawvideo "$2.rgb"
    $FF -i "$1" -vf format=yuv420p16le\|yuv444p16le,extractplanes=y -f rawvideo - |
        fade-psnr "$2.rgb" "${@:3}"
}

# measure_encoder_psnr VIDEO Y4M_COMMAND: prints the mean luma PSNR against the encoder's input.
measure_encoder_psnr() {
    bash -c "$2" | ffmpeg -nostdin -i "$1" -i - -lavfi psnr -f null - 2>&1 | grep -oP 'PSNR y:\K\d+\.\d\d'
}

# record_result NAME [PSNR]...: saves the last measurement for print_table.
record_result() {
    echo "$1|$ELAPSED_SECONDS $PEAK_MEGABYTES $KILOBYTES_WRITTEN ${*:2}" >>records
}

# print_table TITLE: prints the geometric means for each name, and its time relative to the first.
print_table() {
    echo "$1"
    awk -F'|' '
        !($1 in count) { names[++total] = $1 }
        {
            count[$1]++
            fields[$1] = split($2, value, " ")
            for (i = 1; i <= fields[$1]; i++)
                sum[$1, i] += i <= 3 ? log(value[i] + 1e-9) : value[i]
        }
        END {
            printf "  %-26s %8s %7s %6s %10s  %s\n", "", "seconds", "ratio", "MB", "kB", "PSNR"
            for (n = 1; n <= total; n++) {
                name = names[n]
                for (i = 1; i <= 3; i++)
                    mean[i] = exp(sum[name, i] / count[name])
                baseline = n == 1 ? mean[1] : baseline
                printf "  %-26s %8.3f %6.2fx %6.0f %10.0f ", name, mean[1], mean[1] / baseline, mean[2], mean[3]
                for (i = 4; i <= fields[name]; i++)
                    printf " %.1f", sum[name, i] / count[name]
                print ""
            }
        }' records
    rm records
}

# run_case NAME COMMAND
run_case() {
    measure_command "$2"
    record_result "$1"
}
