load ../support/command
load ../support/quality

# assert_matches_default_quality in|out: for a 60-frame fade of in.png.
assert_matches_default_quality() {
    DIRECTION=$1 FRAME_COUNT=60 assert_matches_reference_quality webm
}

@test "each plane of a texture's fade to WebM is as good as ffmpeg's default" {
    convert -seed 1 -size 320x180 plasma: -blur 0x0.6 -strip PNG24:in.png
    assert_matches_default_quality in
}

@test "each plane of a gradient's fade to WebM is as good as ffmpeg's default" {
    convert -size 320x180 gradient:#2a5fb0-#c8dcf0 -strip PNG24:in.png
    assert_matches_default_quality in
    assert_matches_default_quality out
}

@test "each plane of dense text with colour fringes is as good as ffmpeg's default" {
    # As in subpixel antialiasing, the channels are a third of a pixel apart.
    convert -size 960x540 xc:white -font DejaVu-Sans -pointsize 33 -annotate +0+30 "$(seq 10000 10179 | xargs -n 12)" \
        \( +clone -roll +1+0 \) \( +clone -roll +1+0 \) -set colorspace sRGB -combine -scale 320x180 -strip PNG24:in.png
    assert_matches_default_quality in
}
