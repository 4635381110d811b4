#!/usr/bin/env bats
# No part of an SVG or an overlay is omitted silently.
load ../support/command
load ../support/documents

SIZE='width="8" height="8"'

@test "an SVG that links to an image or an element in another file is rejected" {
    convert -size 8x8 xc:red photo.png
    for element in "<image x:href='photo.png' $SIZE/>" "<g><image href=' photo&#46;png' $SIZE/></g>" \
        "<filter id='f'><feImage x:href='photo.png'/></filter>" "<use href='#a'/><use href='photo.png'/>"; do
        write_svg a.svg "$SIZE" "$element"
        assert_error 3 "a.svg: links to 'photo.png', but an SVG may not open another file or a URL; embed" \
            render_first_frame a.svg -o x.png
    done
    write_svg a.svg "$SIZE" "<image x:href='&name;' $SIZE/>" '<!DOCTYPE svg [<!ENTITY name "photo.png">]>'
    assert_error 3 "a.svg: links to 'photo.png'" render_first_frame photo.png --overlay a.svg -o x.png
    [ ! -e x.png ]
}

@test "embedded images, internal references and hyperlinks are drawn" {
    convert -size 8x8 xc:red photo.png
    write_svg a.svg "$SIZE" "<!-- <image href='old.png'/> --><image href=''/>
        <defs><image id='a' x:href='DATA:image/png;base64,$(base64 -w0 photo.png)' $SIZE/></defs>
        <a x:href='page.html'><use x:href='#a'/></a>"
    render_first_frame a.svg -o x.png
    assert_same_pixels x.png photo.png
}

@test "an SVG that needs an external style sheet, paint, filter, mask, clip path or include is rejected" {
    local body prolog
    while IFS='|' read -r body prolog; do
        write_svg a.svg "$SIZE" "$body" "$prolog"
        assert_error 3 "a.svg: links to 'other" render_first_frame a.svg -o x.png
    done <<EOF
|<?xml-stylesheet type="text/css" href = 'other.css'?>
<style>/* a */ @IMPORT "other.css";</style>
<style><![CDATA[@import url(https://fonts.googleapis.com/css2?family=A:wght@4;7); @import url( other.css );]]></style>
<style>@import 'data:text/css;base64,$(echo '@import "other.css";' | base64)';</style>
<link xmlns='http://www.w3.org/1999/xhtml' rel='stylesheet' href='other.css'/>
<style>@media screen { g:first-child { color: red; mask: url("other.svg#a") } }</style>
<rect fill='url(other.svg#a) red'/>
<rect filter='url(#a) url(other.svg#a)'/>
<rect style='fill: red; clip-path: URL(other.svg#a)'/>
<linearGradient x:href='other.svg#a'/>
<include xmlns='http://www.w3.org/2001/XInclude' href='other.svg'><fallback/></include>
<image href='data:image/svg+xml,%3Csvg%3E%3Cimage href="other.png"/%3E%3C/svg%3E'/>
&a;|<!DOCTYPE svg [<!ENTITY a "<rect stroke='url(other.svg#a)'/>">]>
EOF
    [ ! -e x.png ]
}

@test "embedded style sheets are applied, and a URL that does not affect the picture is ignored" {
    convert -size 8x8 xc:red expected.png
    write_svg a.svg "$SIZE" "<style>@import url(data:text/css,rect%7Bfill:red%7D); @namespace a url(other);
        /* @import 'other.css'; */ g { font-family: 'url(other)'; cursor: url(other.cur); fill: url( '#a' ) }
        @font-face { src: url(other.woff) }</style><desc>fill: url(other)</desc><rect id='url(other)' $SIZE/>" \
        '<?xml-stylesheet alternate="yes" href="other.css"?>'
    assert_silent render_first_frame a.svg -o x.png
    assert_same_pixels x.png expected.png
}

@test "text in a web font is drawn in an installed font, with a note" {
    local rule text="<text y='8' font-family='Absent'>A</text>"
    write_svg plain.svg "$SIZE" "$text"
    render_first_frame plain.svg --background white -o expected.png
    for rule in "@import url('https://fonts.googleapis.com/css2?family=Absent');" \
        '@font-face { font-family: Absent; src: url(absent.woff2) }'; do
        write_svg a.svg "$SIZE" "<style>$rule</style>$text"
        assert_stderr_contains 0 'a.svg: its web fonts are not loaded; installed fonts are used' \
            kfade-render a.svg --background white --fade none --frames 0 -o x.png
        assert_same_pixels x.png expected.png
    done
}

@test "HTML text in an SVG is rejected, unless it has an alternative" {
    local html="<foreignObject requiredExtensions='html' $SIZE><p xmlns='http://www.w3.org/1999/xhtml'>label</p></foreignObject>"
    write_svg a.svg "$SIZE" "$html"
    assert_error 3 'a.svg: has HTML text in a foreignObject' render_first_frame a.svg -o x.png
    write_svg a.svg "$SIZE" "<foreignObject> </foreignObject><switch>$html<rect fill='red' $SIZE/></switch>"
    render_first_frame a.svg -o x.png
    assert_equal "$(get_pixel x.png 4 4)" 255,0,0,255
}

@test "a note says that only the first frame of an animated overlay is used" {
    convert -size 8x8 xc:red photo.png
    for name in a.{gif,apng,webp}; do
        kfade-render -q photo.png --fps 2 -s 1 -o "$name"
        assert_stderr_contains 0 "--overlay $name: has several frames; the first is used" \
            kfade-render photo.png --overlay "$name" --frames 0 -o x.hash
    done
}
