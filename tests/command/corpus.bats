#!/usr/bin/env bats
# Third-party files, compared with ImageMagick and ffmpeg. CTest skips this without the corpus.
load ../support/command

# extract_profile NAME EXTENSION: writes one of libvips's own profiles as NAME.icc.
extract_profile() {
    vips black black.v 1 1 --bands 3
    vips icc_transform black.v "tagged.$2" "$1" --input-profile srgb
    convert "tagged.$2" "$1.icc"
}

# assert_matches_reference DECODER TOLERANCE FILE_COUNT FILE...: each file's mean absolute
# difference from the output of the function DECODER is at most TOLERANCE, in 8-bit levels.
assert_matches_reference() {
    local file n=0
    assert_equal $(($# - 3)) "$3"
    extract_profile srgb png
    for file in "${@:4}"; do echo "'$file' ${FIT:-} -o $((n++)).png"; done |
        kfade-render -q --fade none --frames 0 --background '#88f' --batch -
    n=0
    for file in "${@:4}"; do
        "$1" "$file" 2>/dev/null | convert miff:- -background '#88f' -alpha remove -depth 8 rgb:expected
        convert $n.png -depth 8 rgb:actual
        echo "$file"
        assert_true "$(mean-difference actual expected) <= $2"
        n=$((n + 1))
    done
}

decode_with_profile() {
    convert "$1[0]" -auto-orient -intent perceptual -profile srgb.icc miff:-
}

# ImageMagick gives the samples, and the gamma is applied by formula.
decode_with_gamma() {
    local gamma=0.45 curve=u
    if grep -aq gAMA "$1"; then gamma=$(identify -format '%[gamma]' "$1"); fi
    [[ $gamma == 0.45* ]] ||
        curve="ll=u^(1/$gamma); ll<=0.0031308 ? 12.92*ll : 1.055*ll^(1/2.4)-0.055"
    convert "$1" -set colorspace sRGB -depth 16 -channel RGB -fx "$curve" miff:-
}

decode_reference_file() {
    convert "${1%.png}-reference.png" miff:-
}

decode_as_p3() {
    convert "$1" -profile p3.icc -profile srgb.icc miff:-
}

decode_as_cmyk() {
    convert "$1" -profile cmyk.icc -intent perceptual -profile srgb.icc miff:-
}

decode_with_libheif() {
    heif-convert "$1" converted.png >&2
    convert converted.png miff:-
}

@test "PngSuite images match the reference decoder" {
    local files=() file
    for file in "$CORPUS"/pngsuite/[!x]*.png; do
        [[ $file == */cd[fh]n* ]] || files+=("$file")
    done
    assert_matches_reference decode_with_gamma 1 160 "${files[@]}"
    # These two have non-square pixels, and are scaled back to their stored size.
    FIT='--size 8x32 --fit stretch' assert_matches_reference decode_with_gamma 1 1 "$CORPUS/pngsuite/cdfn2c08.png"
    FIT='--size 32x8 --fit stretch' assert_matches_reference decode_with_gamma 1 1 "$CORPUS/pngsuite/cdhn2c08.png"
}

@test "PngSuite's corrupt files are rejected" {
    local files=("$CORPUS"/pngsuite/x*.png) file
    assert_equal ${#files[@]} 14
    for file in "${files[@]}"; do assert_error 3 "$file: " kfade-render "$file" -o x.mp4; done
    [ ! -e x.mp4 ]
}

@test "photographs are upright and unchanged" {
    assert_matches_reference decode_with_profile 0.1 22 "$CORPUS"/exif/*.jpg "$CORPUS"/photos/*
}

@test "ICC profiles are applied" {
    assert_matches_reference decode_with_profile 0.6 14 \
        "$CORPUS"/colour/{p3*,rgb-to*,adobe*,pro*,grey*,ycck*,flower*,arith*,exif*,Nikon*,*reference*}
    assert_matches_reference decode_reference_file 1.1 1 "$CORPUS"/colour/*gamma1.6.png
    # Neither has a profile that ImageMagick would see, so it is given one.
    extract_profile p3 png
    assert_matches_reference decode_as_p3 1 1 "$CORPUS"/colour/cicp*
    extract_profile cmyk tif
    assert_matches_reference decode_as_cmyk 1 1 "$CORPUS/colour/cmyk_noicc.jpg"
}

@test "an HLG photograph keeps its saturation after tone mapping" {
    local room=$CORPUS/colour/hdr_room_16bit.png saturation=(-colorspace HSB -format '%[fx:mean.g]' info:)
    kfade-render -q "$room" --fade none --frames 0 -o x.png
    assert_true "$(convert x.png "${saturation[@]}") > 1.2 * $(convert "$room" "${saturation[@]}")"
}

@test "other image formats match the reference decoder" {
    assert_matches_reference decode_with_profile 1.1 17 "$CORPUS"/formats/{*.{webp,gif,png,bmp,tif,tiff,tga,heic},kodim*,sofa*}
    # ImageMagick 6 drops their alpha.
    assert_matches_reference decode_with_libheif 1 2 "$CORPUS"/formats/{abc*,RGBA*}
}

@test "--focus auto keeps the subject inside a portrait crop" {
    local parrots=("$CORPUS/photos/kodim23.png" -q --size 288x512 --fit cover --fade none --frames 0)
    kfade-render "${parrots[@]}" --focus auto -o x.png
    # The head lies between columns 400 and 580 of the image. A centred crop ends at 528.
    convert "${parrots[0]}" -crop 768x1+0+200 +repage row.png
    convert x.png -crop 288x1+0+200 +repage part.png
    left=$(compare -metric RMSE -subimage-search row.png part.png null: 2>&1 | grep -oP '@ \K\d+')
    assert_true "$left <= 390 && $left + 288 >= 580"
}

@test "--seconds audio matches the duration of real audio files" {
    local file
    for file in "$CORPUS"/formats/*.{wav,mp3}; do
        kfade-render "$DAWN" --size 64x36 --audio "$file" -s audio -o x.mp4
        assert_true "($(probe_stream x.mp4 a duration) - $(run_ffmpeg -i "$file" -ac 1 -ar 8000 -f s8 - | wc -c) / 8000) ^ 2 <= 0.0003"
    done
}

@test "a photographed sky has no banding in 10-bit AV1" {
    vips thumbnail "$CORPUS/photos/gb82_sunset.png" whole.png 1920 --height 1080 --crop centre
    run_ffmpeg -i whole.png -vf crop=640:360:640:0 -pix_fmt rgb24 sky.png
    run_ffmpeg -i sky.png -f rawvideo sky.rgb
    kfade-render sky.png --codec av1 --bit-depth 10 -o x.mp4
    local y u v
    read -r _ _ _ y u v _ < <(run_ffmpeg -i x.mp4 -f rawvideo - | fade-quality sky.rgb 640 in 150 10)
    assert_true "$y <= 0.2 && $u <= 0.2 && $v <= 0.2"
}
