#!/usr/bin/env bats
# Only kfade's own messages reach the terminal.
load ../support/command
load ../support/documents

@test "a warning that a library prints is discarded, unless KFADE_LIBRARY_LOG is set" {
    echo '<fontconfig><dir>/usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir><unknown/></fontconfig>' >fonts.conf
    export FONTCONFIG_FILE=$PWD/fonts.conf
    job=(--title Hello --size 64x36 --frames 0 -q -o x.png)
    KFADE_LIBRARY_LOG=1 assert_stderr_contains 0 'Fontconfig warning' kfade-render "${job[@]}"
    assert_silent kfade-render "${job[@]}"
    assert_silent kfade-render --batch - -q <<<"${job[*]}"
}

@test "x265, SVT-AV1, libvpx and Mesa print nothing" {
    job=("$DAWN" --size 64x64 -s 0.1 -q)
    for codec in hevc av1 vp9; do assert_silent kfade-render "${job[@]}" --codec $codec -o x.mp4; done
    # Mesa warns about a cache directory that it cannot create.
    MESA_SHADER_CACHE_DIR=/dev/null/cache assert_silent kfade-render "${job[@]}" -o x.hash
}

@test "libvips, libheif, poppler and librsvg print nothing about an irregular file" {
    convert "$DAWN" -resize 32x32 a.tif
    # An unknown TIFF tag, in place of PageNumber.
    LC_ALL=C sed -i 's/\x29\x01\x03\x00\x02/\x2a\x01\x03\x00\x02/' a.tif
    write_pdf a.pdf '9 9' 'unknown /Missing Do'
    write_svg a.svg 'width="9" height="9"' '<rect width="x" fill="url(#missing)"/>'
    for file in a.tif a.pdf a.svg; do assert_silent render_first_frame "$file" --size 16x16 -o x.png; done
    vips copy a.tif 'a.avif[effort=0]' 2>/dev/null
    cp a.avif corrupt.avif
    offset=$(grep -abo mdat a.avif | cut -d: -f1)
    printf '\xff%.0s' {1..16} | dd of=corrupt.avif bs=1 seek=$((offset + 4)) conv=notrunc status=none
    assert_error 3 'corrupt.avif: ' render_first_frame corrupt.avif -o x.png
    assert_silent kfade-compare -q a.tif a.avif --tolerance 255
}

@test "libnuma prints nothing in a container that forbids memory policies" {
    # LeakSanitizer does not work under ptrace.
    render_hevc() {
        ASAN_OPTIONS=detect_leaks=0 strace -f -o trace -e trace=set_mempolicy -e inject=set_mempolicy:error=EPERM \
            kfade-render "$DAWN" --size 64x64 -s 0.1 -q --codec hevc -o x.mp4
    }
    [[ $(KFADE_LIBRARY_LOG=1 render_hevc 2>&1) == *set_mempolicy* ]] || skip 'x265 sets no memory policy on this system'
    assert_silent render_hevc
}
