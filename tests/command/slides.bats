#!/usr/bin/env bats
# Slide lists, --loop and directory inputs.
load ../support/command

create_album() {
    mkdir album
    for color in red lime blue; do convert -size 64x36 xc:$color album/$color.png; done
}

query_timeline() {
    kfade-render "${@:2}" -o x.mp4 --dry-run --json | jq -c "[.timeline[] | $1]"
}

@test "slide options override the command line, and paths are relative to the list" {
    create_album
    cat >album/list.txt <<'LIST'
--title "Summer 2026" --seconds 3
# a comment
red.png --caption "First day" --motion pan-left
lime.png --dip 1 -s 2
blue.png --wipe left --crossfade 0.4 --caption ''
LIST
    job=(--slides album/list.txt --caption '{name}' --dip 0.2)
    assert_stdout '[90,150,60,150]' query_timeline .frames "${job[@]}"
    assert_stdout '[null,"First day","lime",null]' query_timeline .caption "${job[@]}"
    assert_stdout '[null,"pan-left",null,null]' query_timeline .motion "${job[@]}"
    assert_stdout '["fade30","dip3","dip15","crossfade6left"]' query_timeline '.in | .kind + "\(.frames)" + .wipe' "${job[@]}"
    assert_stdout '[90,45,60,45]' query_timeline .frames "${job[@]}" -s 8
    assert_stdout '[90,120,60,120]' query_timeline .frames "${job[@]}" --durations 4
    kfade-render "${job[@]}" -o x.mp4 --dry-run >table
    grep -q "^ *3.000 .* album/red.png --motion pan-left --caption 'First day'$" table
    grep -q "^ *0.000 .* --title 'Summer 2026'$" table
}

@test "a slide list renders the same frames as the equivalent command" {
    create_album
    printf '%s\n' 'album/red.png -s 1' 'album/blue.png -s 2' >list
    kfade-render --slides list --dip 0.5 -o x.hash
    grep -qx 'frames 90' x.hash
    kfade-render album/red.png album/blue.png --durations 1,2 --dip 0.5 --check x.hash
}

@test "the output of ls or find is a valid slide list" {
    mkdir album
    for name in "it's here.png" '#1.png' '-s 2.png' 'a\b.png'; do convert -size 8x8 xc:red ./x.png && mv x.png "album/$name"; done
    find album -type f | sort >list
    assert_stdout "$(jq -cRn '[inputs]' list)" query_timeline .picture --slides - <<<"$(<list)"
    sed 's|album/||; s/$/\r/' list >album/.list
    assert_stdout "$(jq -cRn '[inputs]' list)" query_timeline .picture --slides album/.list
}

@test "an invalid slide line is reported with its line number before rendering" {
    create_album
    while IFS='|' read -r line status message; do
        printf 'red.png\n\n%s\n' "$line" >album/list
        assert_error "$status" "album/list:3: $message" kfade-render --slides album/list -o x.mp4
    done <<'CASES'
lime.png --fps 3|2|--fps: applies to the whole video
lime.png --captoin x|2|--captoin: no such option; did you mean --caption?
lime.png -s soon|2|--seconds: 'soon' is not valid
lime.png -s audio|2|--seconds audio: applies to the whole video
lime.png --caption “Hi”|2|“Hi”: has curly quotes
lime.png --title Hi|2|has both a file and --title
--seconds 3|2|has no input
my picture.png|2|my picture.png: no such file
green.png|3|album/green.png: cannot read
lime.png --wipe mask.png|3|album/mask.png: cannot read
CASES
    : >album/list
    assert_error 3 'contains no slides' kfade-render --slides album/list -o x.mp4
    assert_stdout album ls
}

@test "--loop crossfades the last slide into the first, with no fade" {
    create_album
    kfade-render album/red.png album/blue.png --loop -s 4 --fps 5 -o f/
    reds=$(convert f/*.png -format '%[fx:round(255 * r)] ' info:)
    assert_equal "$reds" '255 255 255 255 255 255 191 127 64 0 0 0 0 0 0 0 64 128 191 255 '
}

@test "subdirectories are skipped with a note unless --recursive is given" {
    create_album
    mkdir -p album/more/deep album/empty album/.hidden
    cp album/red.png album/more/
    cp album/red.png album/more/deep/
    cp album/red.png album/.hidden/
    ln -s .. album/more/up
    assert_stderr_contains 0 'album: skipped 1 subdirectory with images (more); --recursive includes them' \
        kfade-render album -o x.mp4 --dry-run
    assert_stdout '["blue.png","lime.png","more/deep/red.png","more/red.png","red.png"]' \
        query_timeline '.picture[6:]' album -r
}

@test "a directory of numbered frames gets a hint to add --sequence" {
    run_ffmpeg -f lavfi -i testsrc=s=32x18:d=1:r=24 shot%03d.png
    assert_error 2 'add --sequence' kfade-render . -s 1 --fps 24 -o x.hash
    assert_error 2 'add --sequence' kfade-render . -s 1 --fps 24 --fade-in 0.5 -o x.hash
    assert_error 2 'add --sequence' kfade-render . -s 0.5 --fps 24 -o x.hash
    kfade-render . -s 1 --fps 24 --fade none -o x.hash
    kfade-render . -s 24 -o x.hash
}
