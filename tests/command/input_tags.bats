#!/usr/bin/env bats
# Header fields that change how an EXR, DPX or SVG file is shown.
load ../support/command
load ../support/documents

# insert_chromaticities EXR RX RY GX GY BX BY WX WY: the file must have one chunk.
insert_chromaticities() {
    # shellcheck disable=SC2016 # JavaScript
    node -e 'const fs = require("fs"), [path, ...values] = process.argv.slice(1), file = fs.readFileSync(path);
        const attribute = Buffer.concat([Buffer.from("chromaticities\0chromaticities\0\x20\0\0\0"),
                                         Buffer.from(new Float32Array(values).buffer)]);
        let table = 8;
        while (file.readUInt32LE(table) !== table + 8) table++;
        file.writeUInt32LE(table + 8 + attribute.length, table);
        fs.writeFileSync(path, Buffer.concat([file.subarray(0, 8), attribute, file.subarray(8)]))' "$@"
}

@test "EXR is converted from its chromaticities" {
    # Linear G, B and R of 0.25, 0.125 and 0.5.
    printf '\0\0\x80\x3e\0\0\0\x3e\0\0\0\x3f' | run_ffmpeg -f rawvideo -pix_fmt gbrpf32le -s 1x1 -i - bt709.exr
    cp bt709.exr bt2020.exr
    insert_chromaticities bt709.exr 0.64 0.33 0.3 0.6 0.15 0.06 0.3127 0.329
    insert_chromaticities bt2020.exr 0.708 0.292 0.17 0.797 0.131 0.046 0.3127 0.329
    render_first_frame bt709.exr -o x.png
    assert_equal "$(get_pixel x.png 0 0)" 188,137,99,255
    # The matrix of ITU-R BT.2407 gives linear 0.6742, 0.2199 and 0.1056.
    render_first_frame bt2020.exr -o x.png
    assert_equal "$(get_pixel x.png 0 0)" 214,129,91,255
}

@test "a DPX of printing densities or logarithms is converted by the Cineon curve" {
    # 10-bit codes of 95 (black), 470 and 685 (white). 470 is linear 0.1832, or sRGB 118.6.
    printf '\xd6\1\xad\2\x5f\0' | run_ffmpeg -f rawvideo -pix_fmt gbrp10le -s 1x1 -i - in.dpx
    render_first_frame in.dpx -o x.png
    assert_equal "$(get_pixel x.png 0 0)" 24,117,171,255
    for transfer in '\1' '\3'; do
        printf %b "$transfer" | dd of=in.dpx bs=1 seek=801 conv=notrunc status=none
        render_first_frame in.dpx -o x.png
        assert_equal "$(get_pixel x.png 0 0)" 0,119,255,255
    done
}

@test "an SVG of a fractional size keeps its aspect ratio when it is scaled" {
    write_svg a.svg 'viewBox="0 0 1.5 0.6"' '<rect width="2" height="1" fill="red"/>'
    convert -size 100x100 xc:black black.png
    measure_content() { render_first_frame "$@" -o x.png && convert x.png -bordercolor black -border 1 -format '%wx%h %@' info:; }
    assert_stdout '4x3 2x1+1+1' measure_content a.svg
    assert_stdout '102x42 100x40+1+1' measure_content a.svg --size 100x
    assert_stdout '102x102 100x40+1+31' measure_content a.svg --size 100x100
    assert_stdout '102x102 100x40+1+31' measure_content a.svg --size 100x100 --motion zoom-in
    assert_stdout '102x102 50x20+26+41' measure_content black.png --overlay a.svg --overlay-height 20 --position center
}

@test "kfade-compare reads EXR, DPX, JPEG XL and SVG as kfade-render does, against another format" {
    convert "$DAWN" -resize 16x16 -strip in.png
    run_ffmpeg -i in.png in.exr in.dpx
    vips copy in.png 'in.jxl[lossless]'
    write_svg in.svg 'width="16" height="9"' '<rect width="16" height="9" fill="red"/>'
    convert in.png -negate other.png
    for file in in.exr in.dpx in.jxl in.svg; do
        render_first_frame "$file" --bit-depth 16 -o x.png
        assert_silent kfade-compare -q x.png "$file"
        assert_stderr_contains 1 'largest delta' kfade-compare "$file" other.png
    done
    kfade-compare -q other.png in.dpx --update
    assert_same_pixels other.png in.png
    cp in.exr original.exr
    assert_stderr_contains 2 in.exr kfade-compare in.exr in.png --update
    cmp in.exr original.exr
}
