load ../support/command

# measure_gif_psnr GIF: against the PNG frames in frames/.
measure_gif_psnr() {
    ffmpeg -nostdin -i "$1" -framerate 10 -i frames/frame_%06d.png \
        -lavfi '[0]fps=10,format=gbrp[a];[1]format=gbrp[b];[a][b]psnr' -f null - 2>&1 | grep -oP 'average:\K\S+'
}

@test "a looping GIF is smaller and more accurate than one from palettegen and paletteuse" {
    local job=(kfade-render -q 1.png 2.png --loop -s 2 --fps 10 --crossfade 0.8) seed
    for seed in 1 2; do
        convert -seed $seed -size 200x120 plasma: -blur 0x0.6 -strip PNG24:$seed.png
    done
    "${job[@]}" -o frames/
    "${job[@]}" -o x.gif
    run_ffmpeg -framerate 10 -i frames/frame_%06d.png -vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' reference.gif
    assert_true "$(get_file_size x.gif) <= $(get_file_size reference.gif)"
    assert_true "$(measure_gif_psnr x.gif) > $(measure_gif_psnr reference.gif)"
}

@test "a dark gradient fades losslessly in WebP" {
    convert -size 320x180 radial-gradient:#202430-#101018 -strip PNG24:in.png
    kfade-render -q in.png -s 1 --fps 5 -o frames/
    kfade-render -q in.png -s 1 --fps 5 -o x.webp
    for index in 0 1 2 3 4; do
        vips copy "x.webp[page=$index]" actual.png
        assert_equal "$(compare -metric AE -alpha off actual.png frames/frame_00000$index.png null: 2>&1)" 0
    done
}
