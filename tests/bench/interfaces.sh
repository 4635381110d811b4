# shellcheck shell=bash
# Every output and input type through the command line, a batch and a slide list. The three times
# of a job should be about equal. INTERFACE_SIZES overrides the frame sizes.

# run_interface_row SLIDE_LINE OUTPUT_NAME [OPTION]...
run_interface_row() {
    local options="${*:3} -o out/$2" command
    echo "$1 $options" >jobs.txt
    echo "$1" >slides.txt
    printf '  %-62s' "$1 ${*:3} -o $2"
    for command in "$1 $options" '--batch jobs.txt' "--slides slides.txt $options"; do
        TIME_BUDGET=1 measure_command "kfade-render $command"
        printf ' %7.2f' "$ELAPSED_SECONDS"
    done
    printf ' %8.0f\n' "$KILOBYTES_WRITTEN"
}

# generate_interface_inputs WxH: writes in.png, the same in other formats, and two clips of 6 s.
generate_interface_inputs() {
    local clip='-vf loop=179:1,scroll=h=0.001,format=yuv420p -preset ultrafast -g 30'
    cp "$(resize_image untuned "$1").png" in.png
    vips thumbnail logo.png mark.png 120
    vips copy in.png in.jxl
    $FF -i in.png in.exr in.dpx
    echo "<svg xmlns='http://www.w3.org/2000/svg' width='${1%x*}' height='${1#*x}'>
        <circle cx='50%' cy='50%' r='30%' fill='teal'/></svg>" >in.svg
    # shellcheck disable=SC2086 # several options
    $FF -framerate 30 -i in.png -f lavfi -i anoisesrc=c=pink:a=0.3:seed=1:d=6 $clip h264.mp4
    $FF -i h264.mp4 -c:a copy -c:v libx265 -preset ultrafast -g 30 -x265-params log-level=none hevc.mp4
    generate_talk 1
}

bench_interfaces() {
    local size name
    for size in ${INTERFACE_SIZES:-320x180 1920x1080}; do
        generate_interface_inputs "$size"
        printf '%-64s command   batch  slides       kB\n' "Seconds, $size"
        for name in x.{mp4,mkv,webm,mov,gif,webp,apng,hash} frames/; do
            run_interface_row in.png "$name" -s 1
        done
        for name in in.{jxl,exr,dpx,svg} talk.pdf; do
            run_interface_row "$name" x.mp4 -s 1 --size "$size"
        done
        run_interface_row 'in.png --overlay mark.png --text Name' x.mp4 -s 1
        run_interface_row h264.mp4 x.mkv
        run_interface_row hevc.mp4 x.mp4
        run_interface_row h264.mp4 x.mp4 --normalize --end-title End
    done
}
