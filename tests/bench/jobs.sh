# shellcheck shell=bash
# Common jobs, each against the equivalent ffmpeg or odiff commands.

# kfade's x264 settings, without those that are derived from the timeline.
SAME_X264='-preset superfast -x264-params bframes=16:b-adapt=0:b-pyramid=none:scenecut=0'
SAME_X264+=':weightb=1:weightp=1:subme=0:partitions=none:cabac=0:qp=20:pbratio=8:sliced-threads=1'

# run_fade_case NAME COMMAND IMAGE in|out [EASE]
run_fade_case() {
    measure_command "$2"
    record_result "$1" "$(measure_ideal_psnr out/x.* "$3" "$4" "${5:-linear}" 150)"
}

bench_main() {
    local image direction expert eased
    for image in "${PHOTOS[@]}" screen; do
        for direction in in out; do
            expert="$FF -framerate 30 -i $image.png -vf $TO_YUV,$(fade_filter $direction 150)"
            run_fade_case kfade "kfade-render $image.png --fade $direction -o out/x.mp4" "$image" $direction
            run_fade_case ultrafast "$expert -preset ultrafast out/x.mp4" "$image" $direction
            run_fade_case 'same x264' "$expert $SAME_X264 out/x.mp4" "$image" $direction
            run_fade_case expert "$expert out/x.mp4" "$image" $direction
            run_case recipe "$FF -loop 1 -framerate 30 -i $image.png -vf fade=$direction:d=5 -t 5 \
                -pix_fmt yuv420p out/x.mp4"
        done
    done
    print_table 'MP4, 1080p, 5 s. PSNR: mean, worst frame, then each fifth'
    # ffmpeg cannot ease a fade, so it encodes our frames.
    for image in "${PHOTOS[@]}" screen; do
        for direction in in out; do
            eased="kfade-render $image.png --fade $direction --ease smooth"
            run_fade_case kfade "$eased -o out/x.mp4" "$image" $direction smooth
            run_fade_case expert "$eased -o - | $FF -i - out/x.mp4" "$image" $direction smooth
        done
    done
    print_table 'The same, eased'
    for direction in in out; do
        run_fade_case "kfade, $direction" "kfade-render untuned.png --fade $direction -o out/x.mp4" untuned $direction
        run_fade_case "expert, $direction" \
            "$FF -framerate 30 -i untuned.png -vf $TO_YUV,$(fade_filter $direction 150) out/x.mp4" untuned $direction
    done
    print_table "The matrix's photograph"
    run_case '5 s' 'kfade-render lake.png -o out/x.mp4'
    run_case '50 s' 'kfade-render lake.png -s 50 -o out/x.mp4'
    print_table 'Memory against length'
}

bench_png() {
    local image direction
    for image in "${PHOTOS[@]}" screen; do
        for direction in in out; do
            run_case kfade "kfade-render $image.png --fade $direction -o out/"
            run_case tuned "$FF -i $image.png -vf $(fade_filter $direction 150) -compression_level 1 \
                -pred up out/%06d.png"
        done
    done
    print_table 'PNG frames, 1080p, 5 s'
    for image in "${PHOTOS[@]}" screen; do
        run_case 'kfade, small' "kfade-render $image.png --fps 2 --compression small -o out/"
        run_case "ffmpeg${FFMPEG9:+ 9}, default" \
            "${FFMPEG9:-ffmpeg} -nostdin -i $image.png -vf $(fade_filter in 10) out/%06d.png"
    done
    print_table 'Small PNG frames, 1080p, 10 of them'
}

bench_slideshow() {
    local ours="kfade-render ${SLIDES[*]} -s 15 -q" peer preset count i
    peer=$(get_slideshow_command 90 fade "${SLIDES[@]}")
    measure_command "$ours -o out/x.mp4"
    record_result kfade "$(measure_encoder_psnr out/x.mp4 "$ours -o -")"
    for preset in ultrafast medium; do
        measure_command "$peer -preset $preset out/x.mp4"
        record_result "xfade, $preset" "$(measure_encoder_psnr out/x.mp4 "$peer -f yuv4mpegpipe -")"
    done
    print_table 'Slideshow of 5 mixed photographs, 1080p, 15 s'
    vips thumbnail dog.png big.jpg 4032 --height 3024 --size force
    for count in 10 500; do
        mkdir "album$count"
        for ((i = 0; i < count; i++)); do ln big.jpg "album$count/$i.jpg"; done
        run_case "$count photographs" "kfade-render album$count --size 1080p -s $count -o out/x.mp4"
    done
    print_table 'Slideshow of 12-megapixel photographs, 1 s each'
}

# get_odiff_command GOLDEN ACTUAL CHANGED_COUNT
get_odiff_command() {
    echo "$(declare -f run_odiff_servers); ODIFF=$ODIFF; run_odiff_servers $*"
}

# run_compare_cases GOLDEN ACTUAL CHANGED_COUNT
run_compare_cases() {
    run_case kfade-compare "kfade-compare $1 $2 || [ \$? = 1 ]"
    [ -z "$ODIFF" ] || run_case 'odiff --server' "$(get_odiff_command "$@")"
    run_case 'ffmpeg psnr' "$FF -i $1/frame_%06d.png -i $2/frame_%06d.png -lavfi psnr -f null -"
}

bench_compare() {
    local fade
    fade="$FF -i lake.png -vf $(fade_filter in 150)"
    local tuned='-compression_level 1 -pred up -start_number 0'
    [ -n "$ODIFF" ] || echo 'odiff was not found; skipping it.'
    kfade-render -q lake.png -o golden/
    kfade-render -q lake.png -o golden.hash
    kfade-render -q lake.png --opacity 0.99 -o changed/
    cp -r golden copy
    mkdir again
    # shellcheck disable=SC2086 # several options
    $FF -i golden/frame_%06d.png $tuned again/frame_%06d.png
    run_compare_cases golden copy 0
    print_table 'Compare 150 frames of 1080p: byte-identical'
    run_compare_cases golden again 0
    print_table 'Equal, but re-encoded'
    run_compare_cases golden changed "$(diff -rq golden changed | wc -l)"
    print_table 'Different'
    run_case 'kfade --check DIR' 'kfade-render lake.png --check golden'
    run_case 'ffmpeg psnr' "${fade/-vf /-i golden/frame_%06d.png -lavfi [0]}[fade]\\;[fade][1]psnr -f null -"
    print_table 'Check against a directory'
    run_case 'kfade --check x.hash' 'kfade-render lake.png --check golden.hash'
    run_case framemd5 "$fade -f framemd5 out/x"
    print_table 'Check against hashes'
    rm -r golden changed copy again
}

# create_batch_inputs COUNT IMAGE: fills clips/ with COUNT hard links to IMAGE.
create_batch_inputs() {
    local i
    rm -rf clips
    mkdir clips
    for ((i = 0; i < $1; i++)); do ln "$2.png" "clips/$i.png"; done
}

# get_ffmpeg_batch_command FRAMES OPTIONS
get_ffmpeg_batch_command() {
    echo "ls clips | xargs -P \$(nproc) -I {} $FF -framerate 30 -i clips/{} \
        -vf $TO_YUV,$(fade_filter in "$1") $2 out/{}.mp4"
}

bench_batch() {
    local count
    create_batch_inputs 100 "$(resize_image lake 640x360)"
    run_case kfade "kfade-render --each clips -s 2 -o 'out/{name}.mp4'"
    run_case ultrafast "$(get_ffmpeg_batch_command 60 '-preset ultrafast')"
    run_case expert "$(get_ffmpeg_batch_command 60 '')"
    print_table '100 clips, 640x360, 2 s'
    create_batch_inputs 20 lake
    run_case kfade "kfade-render --each clips -o 'out/{name}.mp4'"
    run_case ultrafast "$(get_ffmpeg_batch_command 150 '-preset ultrafast')"
    print_table '20 clips, 1080p, 5 s'
    for count in 500 5000; do
        create_batch_inputs $count "$(resize_image lake 64x64)"
        run_case "$count jobs" "ulimit -n 32; kfade-render --each clips -s 1 -o 'out/{name}.mp4'"
    done
    print_table 'Small jobs, allowed 32 descriptors'
}

bench_audio() {
    local image seconds
    $FF -f lavfi -i 'anoisesrc=d=60:c=pink:r=44100' -ac 2 song.mp3
    $FF -stream_loop 59 -i song.mp3 -c copy hour.mp3
    for image in "${PHOTOS[@]}"; do
        run_case silent "kfade-render $image.png -o out/x.mp4"
        run_case 'with audio' "kfade-render $image.png --audio song.mp3 -o out/x.mp4"
    done
    print_table 'Audio in the main job'
    for seconds in 60 3600; do
        run_case "$seconds s" "kfade-render $(resize_image lake 640x360).png --fps 1 -s $seconds \
            --audio hour.mp3 -o out/x.mp4"
    done
    print_table 'Memory against the length of the audio'
}

bench_scale() {
    local small large output
    small=$(resize_image untuned 1216x684)
    large=$(resize_image untuned 3840x2160)
    for output in x.mp4 x.hash ''; do
        run_case baseline "kfade-render $small.png -s 2 -o out/$output"
        run_case '10 times the frames' "kfade-render $small.png -s 20 -o out/$output"
        run_case '10 times the pixels' "kfade-render $large.png -s 2 -o out/$output"
        print_table "Scale: ${output:-PNG frames}"
    done
    kfade-render -q "$small.png" -s 2 -o short/
    kfade-render -q "$small.png" -s 20 -o long/
    run_case baseline "kfade-render $small.png -s 2 --color 010101 --check short --report out || true"
    run_case '10 times the frames' "kfade-render $small.png -s 20 --color 010101 --check long --report out || true"
    print_table 'Scale: a failing check, with its report'
    rm -r short long
}
