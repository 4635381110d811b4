# shellcheck shell=bash
# A looping crossfade of two images, 4 s at 25 fps, as GIF, WebP and APNG.

ANIMATION_SIZE=${ANIMATION_SIZE:-640x360}

# get_ffmpeg_loop_command IMAGE IMAGE [FILTERS]: the equivalent of --loop with 1 s crossfades.
get_ffmpeg_loop_command() {
    local still='format=gbrp,loop=149:1,settb=1/25,setpts=N,fps=25'
    local graph="[0]$still,split[a][c];[1]${still}[b];[a][b]xfade=fade:1:1[ab];[ab][c]xfade=fade:1:3"
    echo "$FF -i $1.png -i $2.png -filter_complex '$graph,trim=end_frame=100,format=rgb24${3:+,$3}'"
}

# decode_animation FILE: writes raw RGBA at 25 fps. FFmpeg 5 cannot decode animated WebP.
decode_animation() {
    local frame_size=$((${ANIMATION_SIZE/x/*} * 4)) page=0 delay
    if [[ $1 != *.webp ]]; then
        $FF -i "$1" -vf tpad=stop=100:stop_mode=clone,fps=25 -frames:v 100 -pix_fmt rgba -f rawvideo -
        return
    fi
    vips copy "$1[n=-1]" pages.v
    if [ "$(vipsheader -f bands pages.v)" = 3 ]; then
        vips bandjoin_const "$1[n=-1]" pages.v 255
    fi
    vips rawsave pages.v pages.raw
    for delay in $(vipsheader -f delay "$1"); do
        for (( ; delay >= 20; delay -= 40)); do
            dd if=pages.raw bs="$frame_size" skip=$page count=1 status=none
        done
        page=$((page + 1))
    done
}

# measure_animation_psnr FILE REFERENCE: prints the mean RGB PSNR. REFERENCE is the encoder's input.
measure_animation_psnr() {
    local raw="-f rawvideo -s $ANIMATION_SIZE -pix_fmt rgba"
    # shellcheck disable=SC2086 # several options
    decode_animation "$1" | ffmpeg -nostdin $raw -i - $raw -i "$2" \
        -lavfi '[0]format=gbrp[a];[1]format=gbrp[b];[a][b]psnr' -f null - 2>&1 |
        grep -oP 'average:\K\S+' | sed s/inf/99/
}

# run_animation_case NAME COMMAND REFERENCE
run_animation_case() {
    measure_command "$2"
    record_result "$1" "$(measure_animation_psnr out/x.* "$3")"
}

# run_loop_cases TITLE IMAGE IMAGE
run_loop_cases() {
    local a b ours peer
    a=$(resize_image "$2" "$ANIMATION_SIZE") b=$(resize_image "$3" "$ANIMATION_SIZE")
    ours="kfade-render -q $a.png $b.png --loop -s 4 --fps 25 --crossfade 1"
    peer=$(get_ffmpeg_loop_command "$a" "$b")
    rm -rf ideal
    $ours -o ideal/
    $FF -i ideal/frame_%06d.png -pix_fmt rgba -f rawvideo ours.raw
    bash -c "$peer -pix_fmt rgba -f rawvideo peer.raw"

    run_animation_case kfade "$ours -o out/x.gif" ours.raw
    run_animation_case 'palettegen, paletteuse' \
        "$(get_ffmpeg_loop_command "$a" "$b" 'split[x][y];[x]palettegen[p];[y][p]paletteuse') out/x.gif" peer.raw
    print_table "GIF, $1"
    run_animation_case kfade "$ours -o out/x.webp" ours.raw
    # ffmpeg's default WebP encoder skips slowly changing blocks, which corrupts a fade.
    run_animation_case ffmpeg "$peer -loop 0 out/x.webp" peer.raw
    run_animation_case 'ffmpeg, whole frames' "$peer -loop 0 -c:v libwebp out/x.webp" peer.raw
    print_table "WebP, $1"
    run_animation_case kfade "$ours --quality high -o out/x.webp" ours.raw
    run_animation_case ffmpeg "$peer -loop 0 -lossless 1 -pix_fmt bgra out/x.webp" peer.raw
    print_table "Lossless WebP, $1 (a PSNR of 99 means lossless)"
    run_animation_case kfade "$ours -o out/x.apng" ours.raw
    run_animation_case ffmpeg "$peer -plays 0 out/x.apng" peer.raw
    print_table "APNG, $1"
}

bench_animation() {
    # The same screenshot with a dialog box.
    convert screen.png \( screen.png -crop 700x400+100+100 -negate \) -geometry +900+500 \
        -composite -strip PNG24:dialogue.png
    run_loop_cases photographs lake portrait
    run_loop_cases screenshots screen dialogue
}
