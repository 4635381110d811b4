# Generates PDF and SVG files.

# write_pdf FILE 'WIDTH HEIGHT' CONTENT...: one page for each content stream, with font /F. Objects
# in EXTRA_OBJECTS and resources in EXTRA_RESOURCES are added. Object numbers from 9000 are free.
write_pdf() {
    local file=$1 size=$2 number=3 kids='' content
    {
        printf '%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n%s\n' "${EXTRA_OBJECTS:-}"
        for content in "${@:3}"; do
            printf '%d 0 obj<</Type/Page/Parent 2 0 R/Contents %d 0 R>>endobj\n' $number $((number + 1))
            printf '%d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n' $((number + 1)) ${#content} "$content"
            kids+=" $number 0 R"
            number=$((number + 2))
        done
        printf '2 0 obj<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 %s]' $(($# - 2)) "$kids" "$size"
        printf '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>%s>>>>endobj\n' \
            "${EXTRA_RESOURCES:-}"
        printf 'trailer<</Size 9999/Root 1 0 R>>\n%%%%EOF\n'
    } >"$file"
}

# write_svg FILE ATTRIBUTES BODY [PROLOG]
write_svg() {
    printf '%s<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" %s>%s</svg>\n' \
        "${4:-}" "$2" "$3" >"$1"
}

render_first_frame() {
    kfade-render -q --fade none --frames 0 "$@"
}

# get_pixel IMAGE X Y: prints 8-bit R,G,B,A.
get_pixel() {
    convert "$1" -crop "1x1+$2+$3" -depth 8 rgba:- | od -An -tu1 | xargs | tr ' ' ,
}

# assert_same_pixels IMAGE IMAGE [FUZZ]
assert_same_pixels() {
    assert_equal "$(identify -format %wx%h "$1")" "$(identify -format %wx%h "$2")"
    assert_equal "$(compare -fuzz "${3:-0}" -metric AE "$1" "$2" null: 2>&1)" 0
}
