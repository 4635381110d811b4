#!/usr/bin/env bats
# Image decoding: accepted files, rejected files and error attribution.
load ../support/command

render_still() {
    kfade-render -q --fade none --frames 0 "$@"
}

get_rendered_size() {
    render_still "$1" -o shown.png && identify -format %wx%h shown.png
}

# patch_file SED_SCRIPT INPUT OUTPUT: fails if the script changes nothing.
patch_file() {
    LC_ALL=C sed "$1" "$2" >"$3"
    if cmp -s "$2" "$3"; then return 1; fi
}

create_noise() {
    convert -seed 1 -size "$1" xc: +noise Random -depth "${2:-8}" -strip "$3"
}

create_album() {
    mkdir -p p/sub
    for name in .DS_Store ._2.png Thumbs.db 2.xmp 2.AAE; do echo x >"p/$name"; done
    for name in 2.png 10.PNG b; do convert -size 8x8 xc:red "PNG24:p/$name"; done
}

@test "every image format can be read from a pipe, and is rejected when truncated" {
    create_noise 33x21 8 PNG24:in.png
    run_ffmpeg -i in.png in.bmp in.tga in.tif in.gif in.jpg -lossless 1 in.webp
    vips heifsave in.png in.avif --compression av1 --effort 0
    for format in png bmp tga tif webp gif jpg avif; do
        render_still - -o x.png <"in.$format"
        head -c -40 "in.$format" >short
        assert_error 3 '(the file is truncated)' render_still short -o x.png
    done
}

@test "an unrecognised, empty or missing image is rejected with its path" {
    echo '<html/>' >text.png
    touch empty.png
    assert_error 3 'text.png: unrecognised image format' render_still text.png -o x.png
    assert_error 3 'empty.png: is empty' render_still empty.png -o x.png
    assert_error 3 'absent.png: cannot read' render_still absent.png -o x.png
    run_ffmpeg -f lavfi -i testsrc=d=0.2 a.gif
    assert_stderr_contains 0 'the first is used' kfade-render --fade none --frames 0 - -o x.png <a.gif
}

@test "a JPEG with harmless syntax errors decodes" {
    run_ffmpeg -i "$DAWN" -s 320x180 good.jpg
    render_still good.jpg -o good.png
    assert_stdout 320,180 probe_stream good.png v width,height
    patch_file 's/\xff\xda/junk&/' good.jpg junk.jpg
    patch_file 's/\x03\x11\x00\x3f\x00/\x03\x11\x00\x00\x00/' good.jpg scan.jpg
    { cat good.jpg && echo a film; } >motion.jpg
    for name in junk scan motion; do render_still $name.jpg --check good.png; done
}

@test "a JPEG with corrupt scan data is rejected" {
    run_ffmpeg -i "$DAWN" -s 320x180 good.jpg
    convert good.jpg -orient RightTop turned.tif
    vips copy turned.tif turned.jpg
    patch_file 's/\xff\xda/junk&/' good.jpg quirky.jpg
    for name in good turned quirky; do
        { head -c -900 $name.jpg && tail -c 2 $name.jpg; } >corrupt.jpg
        assert_error 3 'corrupt.jpg: corrupt' render_still corrupt.jpg -o x.png
    done
    patch_file 's/\x08\x00\xb4\x01\x40/\x08\x3e\x80\x3e\x80/' good.jpg huge.jpg
    assert_error 3 'too short for its declared dimensions' kfade-render huge.jpg -o x.mp4
}

@test "a JPEG requires all rows and scans, but no EOI marker" {
    create_noise 64x48 8 in.png
    for options in Q=90 interlace restart-interval=2; do
        vips copy in.png "whole.jpg[$options]"
        render_still whole.jpg -o whole.png
        head -c -2 whole.jpg >bare.jpg
        { cat bare.jpg && printf 'maker\xff\xc4\0\3data'; } >trailed.jpg
        render_still bare.jpg --check whole.png
        render_still trailed.jpg --check whole.png
        head -c -30 whole.jpg >short.jpg
        assert_error 3 '(the file is truncated)' render_still short.jpg --dry-run -o x.png
    done
    vips copy in.png 'whole.jpg[interlace]'
    last_scan=$(LC_ALL=C grep -obUaP '\xff\xc4' whole.jpg | tail -1 | cut -d: -f1)
    head -c "$last_scan" whole.jpg >short.jpg
    assert_error 3 '(the file is truncated)' render_still short.jpg -o x.png
}

@test "a TIFF with corrupt rows is rejected, even if libtiff only warns" {
    create_noise 200x200 8 in.png
    convert in.png -compress lzw lzw.tif
    convert in.png -monochrome -compress fax fax.tif
    for name in lzw fax; do
        render_still $name.tif -o x.png
        printf '\xff\xff\0\x40%.0s' {1..20} | dd of=$name.tif bs=1 seek=2000 conv=notrunc status=none
        assert_error 3 "$name.tif: corrupt" render_still $name.tif -o x.png
    done
}

@test "an iOS 18 HEIC decodes, whichever item reference has two targets" {
    photo=$SOURCE/tests/fuzz/seeds/headers/two_targets.heic
    render_still "$photo" -o first.png
    assert_equal "$(convert first.png -format '%wx%h %[fx:p{5,5}.r>0.95] %[fx:p{5,5}.g<0.05]' info:)" '320x240 1 1'
    # The metadata's reference has the two targets. Here it becomes the matte's, or a thumbnail's.
    for type in auxl thmb; do
        patch_file "s/auxl\x00\x05/cdsc\x00\x04/; s/\x10cdsc\x00\x04/\x10$type\x00\x05/" "$photo" other.heic
        render_still other.heic --check first.png
    done
}

@test "non-square pixels are scaled to square" {
    for format in tif png jpg bmp; do
        convert -size 40x20 xc:red -units PixelsPerInch -density 200x100 tall.$format
        assert_stdout 40x40 get_rendered_size tall.$format
    done
    convert -size 40x20 xc:red -density 100x150 -orient RightTop turned.tif
    assert_stdout 20x60 get_rendered_size turned.tif
    run_ffmpeg -f lavfi -i color=s=40x20,setsar=2 -frames:v 1 wide.gif
    assert_stdout 80x20 get_rendered_size wide.gif
    for density in 300x299 1x72; do
        convert -size 400x20 xc:red -density $density square.tif
        assert_stdout 400x20 get_rendered_size square.tif
    done
}

@test "16-bit samples are preserved, and 8-bit samples are multiplied by 257" {
    create_noise 24x16 16 PNG48:deep.png
    create_noise 24x16 8 PNG24:plain.png
    convert deep.png deep.tif
    convert deep.png -orient RightTop turned.tif
    convert deep.png -channel R -separate grey.tif
    for name in deep.png deep.tif turned.tif grey.tif plain.png; do
        render_still $name --bit-depth 16 --size 24x24 --fit none --background '#123' -o x.png
        convert $name -auto-orient -colorspace sRGB -type truecolor -background '#123' -gravity center \
            -extent 24x24 -depth 16 rgb:expected
        convert x.png -depth 16 rgb:- | cmp - expected
    done
    render_still deep.png --bit-depth 16 --size 12x8 -o x.png
    assert_true "$(convert x.png -depth 16 rgb:- | od -An -v -tu2 -w2 | awk '$1 % 257' | wc -l) > 250"
}

@test "a missing decoder exits 4, not as an input error" {
    LD_PRELOAD=$BUILD/lib/libno_heif_plugins.so assert_error 4 'install libheif-plugin-libde265' \
        render_still "$SOURCE/tests/fuzz/seeds/headers/two_targets.heic" -o x.png
}

@test "an allocation failure exits 4, not as an input error" {
    [[ -z $SANITIZED ]] || skip 'a sanitizer needs all of the address space'
    vips black black.v 16000 16000 --bands 3
    vips copy black.v 'large.jpg[interlace,subsample-mode=off]'
    ulimit -v $((1536 * 1024))
    assert_error 4 'out of memory' render_still large.jpg --size 64x64 -o x.png
}

@test "non-image files in a directory are skipped" {
    create_album
    kfade-render p --dry-run -o x.mp4 >plan 2>&1
    assert_equal "$(<plan)" "x.mp4: 450 frames, 8x8, 15 s at 30 fps
    start                in      hold               out  picture
    0.000       fade  1.000     3.500  crossfade  0.500  p/2.png
    5.000  crossfade  0.500     4.000  crossfade  0.500  p/10.PNG
   10.000  crossfade  0.500     3.500       fade  1.000  p/b"
    [ ! -e x.mp4 ]
    assert_equal "$(kfade-render p "$DAWN" --dry-run --json -o x.mp4 | jq .width)" 1920
    echo x >p/notes.pdf
    assert_stderr_contains 0 'skipped 1 file of another type (notes.pdf)' kfade-render p -s 1 -o x.mp4
}

@test "a corrupt slide fails the job and preserves the existing output" {
    create_album
    echo old >x.mp4
    touch p/z.jpg
    assert_error 3 'p/z.jpg: is empty' kfade-render p --dry-run -o x.mp4
    # The header is valid, so the corruption is detected only when the slide is decoded.
    cp "$DAWN" p/z.jpg
    printf xxxx | dd of=p/z.jpg bs=1 seek=9000 conv=notrunc status=none
    assert_error 3 'p/z.jpg: corrupt PNG' kfade-render p --size 32x32 -o x.mp4
    assert_equal "$(cat x.mp4 && find . -name '.kfade*')" old
    assert_error 3 'p/sub: contains no images' kfade-render p/sub -o x.mp4
}

@test "the error names the corrupt image among many that are decoded concurrently" {
    create_noise 64x48 8 good.jpg
    patch_file 's/\xff\xda/junk&/' good.jpg quirky.jpg
    for n in {1..24}; do cp quirky.jpg "$n.jpg"; done
    kfade-render -q %d.jpg -o x.hash
    { head -c -300 good.jpg && tail -c 2 good.jpg; } >17.jpg
    assert_error 3 '17.jpg: corrupt' kfade-render %d.jpg -o x.hash
}

@test "--sort date orders a directory by capture time" {
    mkdir p
    cp "$SOURCE/tests/fuzz/seeds/headers/exif.jpg" p/a.jpg # taken in July 2024
    for name in b c; do convert -size 8x8 xc:red p/$name.jpg; done
    touch -d 2001-01-01 p/a.jpg
    touch -d 2025-01-01 p/b.jpg
    touch -d 2023-01-01 p/c.jpg
    assert_equal "$(kfade-render p --sort date --dry-run --json -o x.mp4 | jq -r '.timeline[].picture' | xargs)" \
        'p/c.jpg p/a.jpg p/b.jpg'
}
