#!/usr/bin/env bats
# Titles and captions.
load ../support/command

# render_still OUTPUT ARGUMENT...: the first frame, with no fade.
render_still() {
    kfade-render -q --fade none --frames 0 -o "$@"
}

# Sets left, top, right and bottom to the bounding box of the pixels that differ from the corner's colour.
find_text_bounds() {
    read -r left top right bottom < <(convert "$1" -trim -format \
        '%[fx:page.x] %[fx:page.y] %[fx:page.x + w] %[fx:page.y + h]\n' info:)
}

# Only DejaVu, whatever else is installed.
use_one_font() {
    printf '<fontconfig><dir>%s</dir><cachedir>%s/cache</cachedir></fontconfig>' \
        "$(dirname "$(fc-match -f '%{file}' 'DejaVu Sans')")" "$PWD" >fonts.conf
    export FONTCONFIG_FILE=$PWD/fonts.conf
}

@test "a title without images is a 1080p video with 1 s fades" {
    kfade-render --title Hello -o x.mp4 --dry-run --json >result.json
    assert_stdout '[1920,1080,150,30,30]' jq -c '[.width, .height, .frames, .timeline[0].in.frames, .timeline[0].out.frames]' result.json
    kfade-render --title Hello "$DAWN" -o x.mp4 --dry-run --json >result.json
    assert_stdout '[1280,300,"Hello"]' jq -c '[.width, .frames, .timeline[0].title]' result.json
}

@test "OCR recovers the literal text on any background" {
    for background in black white '#ffe9a0' navy; do
        render_still x.png --title 'Salt & <b>100%s</b>\nSecond line' --background "$background" --size 640x360
        assert_equal "$(OMP_THREAD_LIMIT=1 tesseract x.png - --psm 6 2>/dev/null | xargs -d '\n')" 'Salt & <b>100%s</b> Second line'
    done
}

@test "text wraps within safe margins, and scales with the frame" {
    long=$(printf 'A rather long sentence. %.0s' {1..30})
    for size in 640x360 360x640; do
        width=${size%x*} height=${size#*x}
        convert -size $size xc:gray in.png
        for text in Hi "$long" "${long// /}"; do
            render_still title.png --title "$text" --size $size
            find_text_bounds title.png
            assert_true "$left >= 0.09 * $width && $right <= 0.91 * $width && $top >= 0.09 * $height && $bottom <= 0.91 * $height"
            render_still caption.png in.png --caption "$text"
            find_text_bounds caption.png
            assert_true "$left >= 0.04 * $width && $right <= 0.96 * $width && $top >= 0.6 * $height && $bottom <= 0.95 * $height"
        done
    done
    render_still x.png --title Hello --size 400x300
    find_text_bounds x.png
    small_width=$((right - left))
    render_still x.png --title Hello --size 1200x900
    find_text_bounds x.png
    assert_true "$right - $left > 2.9 * $small_width && $right - $left < 3.1 * $small_width"
}

@test "a caption is legible on white and on black" {
    for case in 'white 102' 'black 0'; do
        convert -size 1280x720 "xc:${case% *}" in.png
        render_still x.png in.png --caption 'HHH HHH'
        assert_equal "$(convert x.png -crop 60x20+610+642 -format '%[fx:round(255 * minima)] %[fx:255 * maxima]' info:)" "${case#* } 255"
    done
}

@test "a caption fades with its slide in a dip, as if it were part of the picture" {
    convert "$DAWN" -resize 320x a.png
    convert a.png -negate b.png
    for extra in '' '--bit-depth 16' '--color transparent --size 200x200 --wipe left'; do
        read -ra options <<<"$extra"
        for name in a b; do render_still "captioned-$name.png" $name.png --caption "Slide $name" "${options[@]}"; done
        assert_stderr_contains 1 differ kfade-compare captioned-a.png a.png
        kfade-render captioned-[ab].png -s 4 --fps 5 --dip 1 "${options[@]}" -o x.hash
        kfade-render a.png b.png --caption 'Slide {name}' -s 4 --fps 5 --dip 1 "${options[@]}" --check x.hash
    done
}

@test "each half of a crossfade shows only its own slide's caption" {
    convert "$DAWN" -resize 320x a.png
    convert a.png -negate b.png
    printf '%s\n' 'a.png --caption First' 'b.png --caption Second' >both.txt
    printf '%s\n' 'a.png --caption First' b.png >first.txt
    printf '%s\n' a.png 'b.png --caption Second' >second.txt
    job=(-s 2 --fps 10 --fade none --crossfade 1)
    kfade-render --slides both.txt "${job[@]}" -o f/
    kfade-render --slides first.txt "${job[@]}" --frames 0-10 --check f/
    kfade-render --slides second.txt "${job[@]}" --frames 9-19 --check f/
    assert_stderr_contains 1 differ kfade-render --slides first.txt "${job[@]}" --frames 11 --check f/
    assert_stderr_contains 1 differ kfade-render --slides second.txt "${job[@]}" --frames 8 --check f/
}

@test "a caption in Y4M output matches the PNG frames" {
    job=("$DAWN" --caption 'Ünïcode' --size 322x181 -s 1 --fps 5 --wipe iris)
    kfade-render "${job[@]}" -o f/
    kfade-render "${job[@]}" -o - >x.y4m
    psnr=$(ffmpeg -nostdin -i x.y4m -framerate 5 -i f/frame_%06d.png -lavfi \
        '[0]extractplanes=y,crop=322:180:0:0[a];[1]scale=out_color_matrix=bt709,format=yuv444p,extractplanes=y,crop=322:180:0:0[b];[a][b]psnr' \
        -f null - 2>&1 | grep -oP 'min:\K[0-9.]+')
    assert_true "$psnr > 50"
}

@test "placeholders are expanded once from the file's metadata" {
    convert -size 8x8 xc:red '{date} & <i>.png'
    kfade-render ./*.png --caption '{name}\n[{date}{description}]' -o x.mp4 --dry-run --json >result.json
    assert_stdout $'{date} & <i>\n[]' jq -r '.timeline[0].caption' result.json
    render_still x.png ./*.png --caption '{description}'
    assert_stdout 1 convert x.png -format %k info:
}

@test "a title may be transparent" {
    render_still x.png --title H --color transparent --size 360x360
    assert_equal "$(convert x.png -format '%[pixel:p{0,0}] %[fx:maxima.a] %[fx:maxima.r]' info:)" 'srgba(0,0,0,0) 1 1'
}

@test "Arabic text is shaped and laid out right to left" {
    use_one_font
    render_still shaped.png --title 'بيت' --size 320x180
    render_still forms.png --title $'\u202d\ufe96\ufef4\ufe91' --size 320x180
    find_text_bounds shaped.png
    assert_true "$right - $left > 10 && $bottom - $top > 5"
    kfade-compare shaped.png forms.png
}

@test "emoji keep their colours, and Han characters are drawn" {
    assert_silent render_still x.png --title 🍅 --size 180x180
    assert_true "$(convert x.png -trim -format '%[fx:mean.r / mean.b]' info:) > 2"
    # U+4E00 is one horizontal stroke, far wider than it is high, unlike a missing-glyph box.
    render_still x.png --title 一 --size 360x360
    find_text_bounds x.png
    assert_true "$right - $left > 4 * ($bottom - $top)"
}

@test "a missing glyph is reported with a font package to install" {
    use_one_font
    assert_error 3 "the title of slide 1: no font has '夏' (U+590F); install one, such as fonts-noto-cjk" \
        kfade-render --title 'Summer 夏' -o x.mp4
    assert_error 3 "1-dawn.png: no font has '🦜' (U+1F99C); install one, such as fonts-noto-color-emoji" \
        kfade-render "$DAWN" --caption 🦜 -o x.mp4 --dry-run
    [ ! -e x.mp4 ]
    render_still x.png --title $'Tab\tand\x01\r\nnew café' --size 64x64
}

@test "--font accepts a name or a file, and never falls back silently" {
    cp "$(fc-match -f '%{file}' 'DejaVu Serif:bold')" own.ttf
    render_still default.png --title Fg --size 200x200
    render_still named.png --title Fg --size 200x200 --font 'DejaVu Serif Bold'
    render_still file.png --title Fg --size 200x200 --font own.ttf
    kfade-compare named.png file.png
    assert_stderr_contains 1 differ kfade-compare default.png named.png
    assert_error 3 'no such font is installed' render_still x.png --title Fg --font 'No Such Sans'
    assert_error 3 'is not a font' render_still x.png --title Fg --font "$DAWN"
    assert_error 3 'absent.ttf: cannot read' render_still x.png --title Fg --font absent.ttf
    assert_error 3 'exceeds 10000 bytes' render_still x.png --title "$(printf 'x%.0s' {1..10001})"
}
