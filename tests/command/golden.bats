#!/usr/bin/env bats
# Comparison of images, directories and hash files.
load ../support/command
load ../support/golden

# Increments the blue sample of one pixel.
change_one_pixel() {
    run_ffmpeg -i "$1" -vf "format=gbrp,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)+eq(X,31)*eq(Y,7)':i=n" \
        -pix_fmt rgb24 changed.png
    mv changed.png "$1"
}

@test "a one-level difference in one frame is detected and located" {
    create_goldens
    cp -r g a
    assert_error 0 'g: 30 frames equal' render_fade --check g
    change_one_pixel a/frame_000012.png
    assert_stderr_contains 1 'g: 1 of 30 frames differs
  differing: 12
  worst: frame 12: largest delta 1, 1 pixel in 1x1+31+7, PSNR 96.70 dB
  to accept: kfade-compare g a --update' kfade-compare g a
    assert_stderr_contains 1 'differing: 12' kfade-compare g.hash a
    before=$(hash_directory a)
    assert_stderr_contains 1 'differing: 12' render_fade --check a
    assert_equal "$(hash_directory a)" "$before"
    render_fade --check a --frames 13-29
    kfade-compare g a --tolerance 1
    kfade-compare g a --max-pixels 1
    kfade-compare g a --max-pixels 0.005%
    kfade-compare g a --min-psnr 96
    assert_stderr_contains 1 differing kfade-compare g a --max-pixels 0.004%
    assert_stderr_contains 1 differing kfade-compare g a --min-psnr 97 --tolerance 9
}

@test "pixels are compared, not bytes" {
    convert "$DAWN" -resize 50x -colors 40 PNG24:rgb.png
    for other in PNG8:o.png PNG32:o.png PNG48:o.png PNG64:o.png TIFF:o.tif BMP3:o.bmp; do
        convert rgb.png -interlace PNG "$other"
        kfade-compare rgb.png "${other#*:}"
        rm -f x.hash
        kfade-compare x.hash rgb.png --update
        kfade-compare x.hash "${other#*:}"
    done
    create_transparent_image() { printf "$1%.0s" {1..16} | run_ffmpeg -f rawvideo -s 4x4 -pix_fmt rgba -i - "${@:2}"; }
    create_transparent_image '\xff\0\0\0' red.png
    create_transparent_image '\0\0\xff\0' blue.png
    create_transparent_image '\0\0\xff\0' -pix_fmt rgb24 opaque.png
    kfade-compare red.png blue.png
    assert_stderr_contains 1 'largest delta 255' kfade-compare blue.png opaque.png
}

@test "missing, extra and resized frames, and empty directories, fail the check" {
    create_goldens
    mkdir none none2
    cp -r g a
    rm a/*2[89].png
    assert_stderr_contains 1 'missing: 28-29' kfade-compare g a
    assert_stderr_contains 1 'extra: 28-29' render_fade --check a
    assert_stderr_contains 1 $'resized: 0-29\n  worst: frame 0: expected 200x120, got 120x200' \
        render_fade --size 120x200 --check g.hash
    assert_stderr_contains 1 'rate: expected 30/1, got 15/1' kfade-render in.png -s 2 --fps 15 --check g.hash
    assert_stderr_contains 1 'no frames' kfade-compare none none2
    assert_stderr_contains 1 'extra: 0-29' render_fade --check none
    assert_error 3 'absent/: cannot read' kfade-compare absent g
    assert_error 3 'absent.hash: cannot read' render_fade --check absent.hash
    truncate -s 99 a/*03.png
    cp -r a b
    assert_stderr_contains 3 'a/frame_000003.png: corrupt' kfade-compare a b
}

@test "only contiguous sequences are paired by order" {
    create_goldens
    mkdir ff
    run_ffmpeg -i g/frame_%06d.png ff/%d.png
    assert_stderr_contains 0 'note: no file names match, so frames pair by order' kfade-compare ff g
    render_fade --check ff --frames 20-25
    render_fade --frames 4 --check ff/5.png
    kfade-compare g.hash ff
    create_solid_image a/home.png red
    create_solid_image b/login.png red
    assert_stderr_contains 1 $'1 of 1 image differs\n  renamed: home.png to login.png' \
        kfade-compare a b
    for name in c/level1 c/level2 d/boss7 d/boss9; do create_solid_image $name.png red; done
    assert_stderr_contains 1 'renamed: level1.png to boss7.png, level2.png to boss9.png' kfade-compare c d
    for name in d/boss7 d/boss9; do create_solid_image $name.png blue; done
    assert_stderr_contains 1 $'missing: level1.png to level2.png\n  extra: boss7.png, boss9.png' kfade-compare c d
}

@test "a frame offset is reported" {
    create_goldens
    get_frame_path() { printf '%s/frame_%06d.png' "$1" "$2"; }
    mkdir late
    for i in {0..29}; do cp "$(get_frame_path g $((i > 10 ? i - 1 : i)))" "$(get_frame_path late "$i")"; done
    assert_stderr_contains 1 'frames 11-29 match the golden 1 frame earlier' kfade-compare g late
    assert_stderr_contains 1 'frames 11-29 match the golden 1 frame earlier' kfade-compare g.hash late
    assert_stderr_contains 1 'frames 11-28 match the golden 1 frame later' render_fade --check late
    assert_stderr_contains 1 differing render_fade --color red --check g --json
    # shellcheck disable=SC2154 # set by assert_stderr_contains
    assert_equal "$(jq -c '[.status, .check.slips]' <<<"$out")" '[1,[]]'
    # The held frames pass, and the reported offset spans them.
    render_fade --fade-in 0.3 --fade-out 0.3 -o held/
    for i in {28..0}; do cp "$(get_frame_path held "$i")" "$(get_frame_path held $((i + 1)))"; done
    assert_stderr_contains 1 'frames 1-28 match the golden 1 frame later' \
        render_fade --fade-in 0.3 --fade-out 0.3 --check held
}

@test "directories are compared recursively in every image format" {
    for name in top.png menu/deep/x.png photo.jpg art.webp; do create_solid_image "a/$name" red; done
    ln -s .. a/menu/loop
    for name in menu/deep/x.png photo.jpg art.webp; do
        rm -rf b
        cp -r a b
        assert_stderr_contains 0 '4 images equal' kfade-compare a b
        create_solid_image "b/$name" blue
        assert_stderr_contains 1 "differing: $name" kfade-compare a b
        rm "b/$name"
        assert_stderr_contains 1 "missing: $name" kfade-compare a b
    done
    cp a/art.webp b
    create_solid_image b/.cache/x.png blue
    create_solid_image b/r/mine.png blue
    touch b/notes.txt
    mkfifo b/pipe.png
    assert_stderr_contains 0 '4 images equal' kfade-compare a b --report b/r
    assert_stderr_contains 1 'extra: r/mine.png' kfade-compare a b
    truncate -s 150 {a,b}/photo.jpg
    assert_stderr_contains 3 'a/photo.jpg: corrupt' kfade-compare a b
}

@test "the low byte of a 16-bit image is compared" {
    create_16_bit_image() { printf "$1%.0s" {1..48} | run_ffmpeg -f rawvideo -s 4x4 -pix_fmt rgb48be -i - "$2"; }
    create_16_bit_image '\x80\x80' a.png
    create_16_bit_image '\x80\x81' b.png
    create_solid_image eight.png '#808080' 4x4
    assert_stderr_contains 1 'largest delta 1 of 65535, 16 pixels' kfade-compare a.png b.png
    assert_stderr_contains 1 'expected 8 bits, got 16' kfade-compare eight.png b.png
    kfade-compare eight.png a.png
    kfade-compare a.png b.png --tolerance 1
    kfade-compare old.hash eight.png --update
    assert_stderr_contains 1 'hash mismatch; expected 8 bits, got 16' kfade-compare old.hash b.png
    kfade-compare old.hash b.png --update
    kfade-compare old.hash b.png
    assert_stderr_contains 1 differ kfade-compare old.hash a.png
    kfade-compare a.png b.png --update
    cmp a.png b.png
}

@test "images with different colour tags are compared after colour conversion" {
    set_color_tags() { run_ffmpeg -i "$1" -vf "setparams=color_primaries=$2:color_trc=$3" "$4"; }
    create_solid_image grey.png '#806040'
    create_solid_image red.png red
    set_color_tags grey.png bt709 bt470bg dark.png
    set_color_tags red.png bt2020 bt470m strong.png
    set_color_tags grey.png bt709 iec61966-2-1 srgb.png
    kfade-compare grey.png srgb.png
    assert_stderr_contains 1 'colour profiles' kfade-compare grey.png dark.png
    assert_stderr_contains 1 'colour profiles' kfade-compare red.png strong.png
    kfade-render dark.png --fade none --frames 0 -o shown.png
    kfade-compare shown.png dark.png --tolerance 1
    # A hash covers the samples and ignores colour tags.
    kfade-compare x.hash grey.png --update
    assert_stderr_contains 0 'a hash omits' kfade-compare x.hash dark.png
    kfade-compare grey.png dark.png --update
    cmp grey.png dark.png
}

@test "the hash file format matches the manual" {
    create_goldens
    assert_stdout $'kfade-hash 1\nsize 200x120\nrate 30/1\nframes 30' head -4 g.hash
    hash_pixels() { run_ffmpeg -i "$1" -pix_fmt "$2" -f rawvideo - | xxh128sum | cut -c-32; }
    grep -qx "17 $(hash_pixels g/*17.png rgb24)" g.hash
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' g.hash && echo; } >dos.hash
    render_fade --check dos.hash
    assert_error 2 'drop the tolerance' render_fade --check g.hash --tolerance 1
    assert_error 2 'drop the tolerance' kfade-compare g g.hash --min-psnr 30
    assert_error 2 'drop --ignore' kfade-compare g.hash g --ignore 1x1+0+0
    assert_error 2 'drop --antialiasing' kfade-compare g.hash g --antialiasing
    sed '1s/1/3/' g.hash >x.hash
    assert_error 3 "format version '3'" render_fade --check x.hash --update
    sed '9i<<<<<<< HEAD' g.hash >x.hash
    assert_error 3 'x.hash:9: ' render_fade --check x.hash
    head -20 g.hash >x.hash
    assert_error 3 'lost or gained lines' render_fade --check x.hash

    render_fade --bit-depth 16 -o deep/
    render_fade --bit-depth 16 -o deep.hash
    assert_stdout $'kfade-hash 2\nsize 200x120\ndepth 16\nrate 30/1\nframes 30' head -5 deep.hash
    grep -qx "17 $(hash_pixels deep/*17.png rgb48le)" deep.hash
    grep -qx "29 $(hash_pixels in.png rgb24)" deep.hash
}

@test "16-bit frames are checked at full precision" {
    create_goldens
    render_fade --bit-depth 16 -o deep/
    render_fade --bit-depth 16 -o deep.hash
    render_fade --bit-depth 16 --check deep
    render_fade --bit-depth 16 --check deep.hash
    kfade-compare deep.hash deep
    assert_stderr_contains 1 'expected 16 bits, got 8' render_fade --check deep.hash
    assert_stderr_contains 1 'of 65535' render_fade --bit-depth 16 --opacity 0.9999 --check deep --report r
    kfade-compare g deep --tolerance 1
    render_fade --bit-depth 16 --check new --update
    diff -r deep new
    render_fade --bit-depth 16 --check new.hash --update
    cmp deep.hash new.hash
    assert_error 2 'is for video' render_fade --bit-depth 10 --check deep
}

@test "--ignore excludes exactly the given regions" {
    create_solid_image a.png white 100x50
    convert a.png -fill black -draw 'rectangle 80,0 99,9' -strip b.png
    convert -size 100x50 xc:black -fill white -draw 'rectangle 80,0 99,4' mask.png
    assert_stderr_contains 0 'outside the ignored regions' kfade-compare a.png b.png --ignore 20x10+80+0
    kfade-compare a.png b.png --ignore mask.png --ignore 500x5+80+5
    assert_stderr_contains 1 '100 pixels in 20x5+80+5' kfade-compare a.png b.png --ignore mask.png
    assert_stderr_contains 1 '10 pixels in 1x10+80+0' kfade-compare a.png b.png --ignore 20x10+81+0
    # A percentage is relative to the compared pixels: 100 pixels of 4900.
    kfade-compare a.png b.png --ignore mask.png --max-pixels 2.05%
    assert_stderr_contains 1 differ kfade-compare a.png b.png --ignore mask.png --max-pixels 2.03%
    assert_error 2 'covers all 100x50 pixels' kfade-compare a.png b.png --ignore 100x50+0+0
    assert_error 2 'give WxH+X+Y' kfade-compare a.png b.png --ignore 20x10
    assert_error 3 'absent.png: cannot read' kfade-compare a.png b.png --ignore absent.png
    assert_error 2 'is an input' kfade-compare mask.png b.png --ignore mask.png --update
    kfade-render b.png --fade none --frames 0 --check a.png --ignore 20x10+80+0
}
