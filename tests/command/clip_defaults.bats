load ../support/command

# get_first_pixel PNG: its 16-bit "R G B A".
get_first_pixel() {
    convert "$1" -crop 1x1+0+0 -depth 16 -endian LSB rgba:- | od -An -tu2 | xargs
}

@test "a sequence or clip keeps transparency that starts after its first frame" {
    mkdir in
    convert -size 32x32 xc:red PNG24:in/0.png
    convert -size 32x32 'xc:rgba(255,0,0,0.4)' PNG32:in/1.png
    run_ffmpeg -i in/%d.png -pix_fmt rgba -c:v png in.mov
    for input in in/%d.png in.mov; do
        kfade-render $input -q --fade none -o out/
        assert_equal "$(get_first_pixel out/frame_000001.png)" "65535 0 0 $((102 * 257))"
        kfade-render $input -q --fade none --color black -o out/
        assert_equal "$(get_first_pixel out/frame_000001.png)" "$((102 * 257)) 0 0 65535"
    done
    rm in/0.png
    assert_stderr_contains 0 'x.mp4 does not keep its transparency' kfade-render in/%d.png -o x.mp4
}

@test "an opaque clip with an alpha channel fades from black" {
    run_ffmpeg -f lavfi -i color=red:32x32:10:d=1 -pix_fmt rgba -c:v png in.mov
    kfade-render in.mov -q --fade in -o out/
    assert_equal "$(get_first_pixel out/frame_000000.png)" '0 0 0 65535'
}

@test "a sequence keeps its bit depth where the output holds it" {
    mkdir in
    convert -size 32x32 'xc:#123456789abc' -depth 16 PNG48:in/0.png
    kfade-render in/%d.png -q --fade none -o out/
    assert_equal "$(get_first_pixel out/frame_000000.png)" "$((0x1234)) $((0x5678)) $((0x9abc)) 65535"
    kfade-render in/%d.png -q --fade none -o x.mp4
    assert_equal "$(probe_stream x.mp4 v pix_fmt)" yuv420p10le
    assert_stderr_contains 0 'x.gif does not keep its bit depth' kfade-render in/%d.png --fade none -o x.gif
}
