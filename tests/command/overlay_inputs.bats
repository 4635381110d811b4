#!/usr/bin/env bats
# Overlays on sequences, and on clips whose pixels are not square.
load ../support/command
load ../support/documents

@test "an overlay is drawn on each frame of a sequence during its time" {
    mkdir in
    convert -size 32x24 xc:'#102030' xc:'#405060' xc:'#708090' xc:'#a0b0c0' PNG24:in/%d.png
    convert -size 8x8 xc:'#ff000080' PNG32:logo.png
    kfade-render -q in/%d.png --fps 1 --fade none --overlay logo.png --position center --during 1-3 --overlay-fade 0 -o x/
    for index in 0 3; do assert_same_pixels "x/frame_00000$index.png" "in/$index.png"; done
    # (under * 127 + overlay * 128 + 127) / 255
    convert in/1.png -fill 'rgb(160,40,48)' -draw 'rectangle 12,8 19,15' 1.png
    convert in/2.png -fill 'rgb(184,64,72)' -draw 'rectangle 12,8 19,15' 2.png
    for index in 1 2; do assert_same_pixels "x/frame_00000$index.png" "$index.png"; done
}

# measure_dark_area VIDEO FRAME_INDEX: prints its width, height, x and y, in square pixels.
measure_dark_area() {
    run_ffmpeg -i "$1" -vf "select=eq(n\\,$2),scale=iw*sar:ih,setsar=1" -frames 1 frame.png
    convert frame.png -colorspace gray -threshold 60% -format %@ info: | tr x+ '  '
}

@test "a clip whose pixels are not square is copied around overlays, which keep their shape" {
    run_ffmpeg -f lavfi -i color=white:s=96x108:r=5:d=4,setsar=2 -pix_fmt yuv420p -g 5 in.mp4
    convert -size 40x40 xc:black logo.png
    job=(in.mp4 --fade none --overlay logo.png --during 1-2 --overlay-fade 0
        --text Ada --overlay-height 30 --position right --during 3- --overlay-fade 0)
    kfade-render "${job[@]}" -o x.mp4 --json >result.json
    assert_stdout '[20,10]' jq -c '[.frames, .copied]' result.json
    assert_equal "$(probe_stream x.mp4 v width,height,sample_aspect_ratio)" 96,108,2:1
    assert_equal "$(measure_dark_area x.mp4 7)" '40 40 148 64'
    kfade-render -q "${job[@]}" --reencode -o square.mp4
    read -ra actual < <(measure_dark_area x.mp4 17 && echo)
    read -ra expected < <(measure_dark_area square.mp4 17 && echo)
    assert_true "${expected[0]} > 50"
    for index in 0 1 2 3; do assert_true "(${actual[index]} - ${expected[index]}) ^ 2 <= 1"; done
    kfade-render -q "${job[@]}" --check x.mp4 --min-psnr 35
}
