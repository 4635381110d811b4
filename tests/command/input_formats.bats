#!/usr/bin/env bats
# SVG, JPEG XL, EXR and DPX inputs, and the isolation of the SVG and PDF renderers.
load ../support/command
load ../support/documents

create_noise() {
    convert -seed 1 -size 24x16 xc: +noise Random -depth "${2:-8}" -strip "$1"
}

# create_exr FILE FORMAT G B R A: 2x2 pixels, from little-endian floats in printf syntax.
create_exr() {
    local sample
    for sample in "${@:3}"; do printf %b "$sample$sample$sample$sample"; done |
        run_ffmpeg -f rawvideo -pix_fmt gbrapf32le -s 2x2 -i - -format "$2" "$1"
}

# run_capped COMMAND...: with 2 GB of data and 15 s of CPU time for each process.
run_capped() (
    [ -n "${SANITIZED:-}" ] || ulimit -d 2000000
    ulimit -St "${CPU_SECONDS:-15}"
    "$@"
)

@test "lossless JPEG XL and DPX keep their samples, at 8 and 16 bits" {
    create_noise 8.png
    create_noise 16.png 16
    vips copy 8.png '8.jxl[lossless]'
    vips copy 16.png '16.jxl[lossless]'
    run_ffmpeg -i 8.png 8.dpx
    run_ffmpeg -i 16.png -pix_fmt rgb48be 16.dpx
    for format in jxl dpx; do
        for depth in 8 16; do
            render_first_frame "$depth.$format" --bit-depth "$depth" -o x.png
            assert_same_pixels x.png "$depth.png"
        done
    done
    convert 8.png -depth 10 10.dpx
    render_first_frame 10.dpx -o x.png
    assert_same_pixels x.png 8.png
    printf '\0\2' | dd of=16.dpx bs=1 seek=768 conv=notrunc status=none
    convert 16.png -flip flipped.png
    render_first_frame 16.dpx --bit-depth 16 -o x.png
    assert_same_pixels x.png flipped.png
}

@test "EXR is unpremultiplied, clipped and converted from linear to sRGB" {
    local eighth='\0\0\0\x3e' half='\0\0\0\x3f' one='\0\0\x80\x3f' four='\0\0\x80\x40' negative='\0\0\0\xbf'
    for format in half float; do
        # 255 * (1.055 * v^(1/2.4) - 0.055) is 99.1 for 0.125, 137.0 for 0.25 and 187.5 for 0.5.
        create_exr opaque.exr "$format" "$four" "$negative" "$eighth" "$one"
        render_first_frame opaque.exr -o x.png
        assert_equal "$(get_pixel x.png 1 1)" 99,255,0,255
        create_exr translucent.exr "$format" "$half" "$negative" "$eighth" "$half"
        render_first_frame translucent.exr --color transparent -o x.png
        assert_equal "$(get_pixel x.png 1 1)" 137,255,0,128
    done
}

@test "a truncated JPEG XL, EXR, DPX or SVG is rejected and named by its format" {
    create_noise in.png
    vips copy in.png 'a.jxl[lossless]'
    run_ffmpeg -i in.png a.exr a.dpx
    write_svg a.svg 'width="9" height="9"' '<rect width="9" height="9"/>'
    for entry in 'jxl JPEG XL' 'exr EXR' 'dpx DPX' 'svg SVG'; do
        head -c -20 "a.${entry%% *}" >truncated
        assert_error 3 "truncated: corrupt or unsupported ${entry#* } (" render_first_frame truncated -o x.png
    done
    [ ! -e x.png ]
}

@test "a directory uses JPEG XL, EXR, DPX and SVG only if it has no other image, and never PDF" {
    mkdir frames
    run_ffmpeg -f lavfi -i testsrc2=s=16x16 -frames 3 frames/%d.exr -frames 2 frames/%d.dpx
    write_pdf frames/talk.pdf '16 16' ''
    count_frames() { kfade-render "$@" --fade none --dry-run --json -o x.hash | jq .frames; }
    assert_stdout 3 count_frames frames/%d.exr
    assert_stdout 5 count_frames frames --sequence
    assert_stdout 5 count_frames frames --durations 1 --fps 1
    create_noise frames/preview.png
    assert_stdout 1 count_frames frames --sequence
    assert_stderr_contains 0 'skipped 6 files of other types' kfade-render frames --dry-run -o x.hash
    rm frames/*.{exr,dpx,png}
    assert_error 3 'contains no images' kfade-render frames -o x.hash
}

@test "an SVG is drawn at the size at which it is shown, with CSS units" {
    write_svg a.svg 'width="8" height="4"' '<rect width="3pt" height="4" fill="red"/>' $'<?xml version="1.0"?>\n<!-- a -->\n'
    convert -size 400x200 xc:blue -fill red -draw 'rectangle 0,0 199,199' expected.png
    render_first_frame a.svg --size 400x --background blue -o x.png
    assert_same_pixels x.png expected.png
    render_first_frame - --size 400x200 --background blue -o x.png < <(cat a.svg)
    assert_same_pixels x.png expected.png
    render_first_frame a.svg --size 400x200 --background blue --motion zoom-in -o x.png
    assert_equal "$(get_pixel x.png 194 100) $(get_pixel x.png 205 100)" '255,0,0,255 0,0,255,255'
    render_first_frame a.svg --size 100x100 --fit cover --focus 0.375,0.5 --background blue -o x.png
    assert_equal "$(get_pixel x.png 74 50) $(get_pixel x.png 75 50)" '255,0,0,255 0,0,255,255'
    write_svg b.svg 'viewBox="0 0 6 2"' '<rect width="6" height="2" fill="#ff0" opacity="0.6"/>'
    render_first_frame b.svg --color transparent -o x.png
    assert_equal "$(identify -format %wx%h x.png) $(get_pixel x.png 5 1)" '6x2 255,255,0,153'
}

@test "an SVG or a PDF opens no other file and no URL" {
    convert -size 8x8 xc:red secret.png
    echo 'rect { fill: red }' >secret.css
    write_svg secret.svg 'width="8" height="8"' '<rect id="a" width="8" height="8" fill="red"/>'
    # shellcheck disable=SC2016 # JavaScript
    timeout 100 node -e 'const fs = require("fs"), server = require("net").createServer(socket => {
        fs.appendFileSync("connections", "1"); socket.destroy();
    }).listen(0, "127.0.0.1", () => fs.writeFileSync("port", `${server.address().port}`))' 3>&- &
    local listener=$! body='' entities='' objects='' resources='' content='' base number=9000
    wait_for_file ./port
    for base in '' "$PWD/" "file://$PWD/" "http://127.0.0.1:$(<port)/"; do
        body+="<image x:href='${base}secret.png' width='8' height='8'/><use x:href='${base}secret.svg#a'/>
            <style>@import url('${base}secret.css');</style>&e$number;
            <filter id='f$number'><feImage x:href='${base}secret.png'/></filter><rect width='1' height='1' filter='url(#f$number)'/>
            <include xmlns='http://www.w3.org/2001/XInclude' href='${base}secret.svg'><fallback/></include>"
        entities+="<!ENTITY e$number SYSTEM '${base}secret.svg'>"
        objects+="$number 0 obj<</Subtype/Image/Width 8/Height 8/BitsPerComponent 8/ColorSpace/DeviceGray"
        objects+="/F<</FS/URL/F(${base}secret.png)>>/Length 0>>stream"$'\n\nendstream endobj\n'
        objects+="$((number + 1)) 0 obj<</Subtype/Form/BBox[0 0 8 8]/Ref<</F(${base}secret.pdf)/Page 0>>"
        objects+="/F(${base}secret.css)/Length 0>>stream"$'\n\nendstream endobj\n'
        resources+="/I$number $number 0 R/X$number $((number + 1)) 0 R"
        content+="/I$number Do /X$number Do "
        number=$((number + 2))
    done
    write_svg elements.svg 'width="8" height="8"' "${body//&e900?;/}" '<?xml-stylesheet type="text/css" href="secret.css"?>'
    write_svg entities.svg 'width="8" height="8"' "$body" "<!DOCTYPE svg SYSTEM '${base}secret.dtd' [$entities]>"
    EXTRA_OBJECTS=$objects EXTRA_RESOURCES="/XObject<<$resources>>" write_pdf a.pdf '8 8' "$content"
    # LeakSanitizer does not work under ptrace.
    trace_render() { ASAN_OPTIONS=detect_leaks=0 strace -fA -o trace -e trace=%file,%network kfade-render "$@" -q --fade none --frames 0 --size 8x8; }
    assert_error 3 "links to 'secret.css'" trace_render elements.svg -o svg.png
    # Drawing does not depend on that check.
    ASAN_OPTIONS=detect_leaks=0 strace -fA -o trace -e trace=%file,%network \
        "$BUILD/lib/kfade/rasterizer" 0 8 8 0 0 8 8 <elements.svg >svg.rgba
    trace_render a.pdf -o pdf.png
    [[ $(get_exit_status trace_render entities.svg -o entities.png) == [03] ]]
    kill "$listener"
    [ "$(grep -c 'execve.*lib/kfade/rasterizer' trace)" -ge 5 ]
    assert_equal "$(grep -Ec 'secret\.|AF_INET' trace)" 0
    [ ! -e connections ]
    assert_equal "$(od -An -tu1 -j $((4 * (4 * 8 + 4))) -N4 svg.rgba | xargs)" '0 0 0 0'
    write_svg embedded.svg 'width="8" height="8"' "<image x:href='data:image/png;base64,$(base64 -w0 secret.png)' width='8' height='8'/>"
    render_first_frame embedded.svg -o x.png
    assert_same_pixels x.png secret.png
}

@test "huge sizes, deep nesting and entity expansion are refused within caps on memory and time" {
    # librsvg overflows its stack, and the rasterizer must die of that signal as it does without ASan.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0
    local size='width="9" height="9"' entities='<!ENTITY a0 "text">' i
    write_svg huge.svg 'width="1e30" height="10"' ''
    write_pdf huge.pdf '100000 100000' ''
    write_svg nested.svg "$size" "$(printf '<g>%.0s' {1..20000})$(printf '</g>%.0s' {1..20000})"
    write_svg chain.svg "$size" "<defs><rect id='a0' $size/>$(seq 20000 |
        awk '{ print "<use id=\"a" $1 "\" x:href=\"#a" $1 - 1 "\"/>" }')</defs><use x:href='#a20000'/>"
    for i in {1..12}; do entities+="<!ENTITY a$i \"$(printf "&a$((i - 1));%.0s" {1..10})\">"; done
    write_svg entities.svg "$size" '<text>&a12;</text>' "<!DOCTYPE svg [$entities]>"
    sed "s|/Kids|&$(printf '[%.0s' {1..20000})|" huge.pdf >nested.pdf
    for file in huge.svg huge.pdf; do
        assert_error 3 'exceeds 2^28 pixels' run_capped render_first_frame "$file" -o x.png
    done
    for file in nested.svg chain.svg entities.svg nested.pdf; do
        assert_error 3 "$file: " run_capped render_first_frame "$file" -o x.png
    done
    [ ! -e x.png ]
}

@test "forms that double at each level are refused at once, or else at the time limit" {
    local objects='' resources='' number
    for number in {9000..9040}; do
        objects+="$number 0 obj<</Subtype/Form/BBox[0 0 9 9]/Length 19>>stream"$'\n'
        objects+="/X$((number + 1)) Do /X$((number + 1)) Do"$'\nendstream endobj\n'
        resources+="/X$number $number 0 R"
    done
    EXTRA_OBJECTS=$objects EXTRA_RESOURCES="/XObject<<$resources>>" write_pdf a.pdf '9 9' '/X9000 Do'
    # With a sanitizer's allocator, poppler reaches the time limit before the limit on forms.
    [ -n "${SANITIZED:-}" ] ||
        assert_error 3 'a.pdf: is too complex to draw (its forms are nested too deeply)' \
            run_capped render_first_frame a.pdf --size 9x9 -o x.png
    # A larger file may draw more forms.
    objects+=$(printf '%%%0199d\n' {1..2000})
    EXTRA_OBJECTS=$objects EXTRA_RESOURCES="/XObject<<$resources>>" write_pdf a.pdf '9 9' '/X9000 Do'
    CPU_SECONDS=2 assert_error 3 'a.pdf: is too complex to draw (it exceeds the time limit)' \
        run_capped render_first_frame a.pdf --size 9x9 -o x.png
}

@test "the JPEG XL loader is the only libvips plugin that is loaded, and only for JPEG XL" {
    create_noise a.jpg
    vips copy a.jpg a.jxl
    list_plugins() { LD_DEBUG=files render_first_frame "$1" -o x.png 2>&1 | sed -nE 's/.*file=.*(vips-[a-z]+)\.so.*/\1/p' | sort -u; }
    assert_stdout '' list_plugins a.jpg
    assert_stdout vips-jxl list_plugins a.jxl
}
