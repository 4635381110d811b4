#!/usr/bin/env bats
# The files of --report.
load ../support/command
load ../support/golden

query_junit() {
    xmllint --xpath "$1" r/junit.xml
}

# query_page_data JQ_FILTER: queries the JSON that is embedded in index.html.
query_page_data() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' r/index.html |
        jq -r "$1"
}

@test "reports escape file names" {
    name=$'<b>&"\'.png'
    create_solid_image "a/$name" red
    create_solid_image "b/$name" blue
    create_solid_image $'a/\x01\xff.png' red
    create_solid_image $'b/\x01\xff.png' red 40x40
    assert_stderr_contains 1 'report: r/index.html' kfade-compare a b --report r
    assert_stdout "$name" jq -r '.differing.ranges[0]' r/report.json
    query_junit "string(//testcase[starts-with(@name, '<')]/failure)" | grep -qF "differing: $name"
    assert_stdout 0 get_exit_status grep -q '&lt;b&gt;&amp;' r/index.html
    assert_stdout 1 get_exit_status grep -qE '<b>|https?:|href' r/index.html
    # Expected, actual and difference images for both files.
    assert_stdout 6 grep -c '<img src="data:image/png' r/index.html
    kfade-compare a a --report r
    assert_stdout 'r/index.html r/junit.xml r/report.json' echo r/*
    assert_stdout 0 query_junit 'string(//@failures)'
    assert_error 2 'name another directory' kfade-compare a b --report a
}

@test "a report of pure noise stays small" {
    for side in a b; do create_noise_image $side/frame_%06d.png 640x360 5; done
    cp a/*[24].png b
    assert_stderr_contains 1 'differing: 1, 3, 5' kfade-compare a b --report r
    assert_true "$(cat r/* | wc -c) < 10e6"
    assert_stdout 'r/diff-1.png r/diff-2.png r/diff-3.png r/index.html r/junit.xml r/report.json' echo r/*
}

@test "a report replaces only an earlier report" {
    create_solid_image a.png red
    create_solid_image b.png blue
    for name in index.html report.json junit.xml diff-1.png; do
        rm -rf site
        mkdir site
        cp a.png site/$name
        assert_error 4 "$name: was not written by" kfade-compare a.png b.png --report site
        assert_stdout "$name" ls -A site
        cmp a.png site/$name
    done
    assert_stderr_contains 1 differ kfade-compare a.png b.png --report r
    cp r/diff-1.png before.png
    assert_error 2 'is an input' kfade-compare r/diff-1.png b.png --report r
    kfade-compare before.png r/diff-1.png --report r
    cmp before.png r/diff-1.png
}

@test "a large report stores its images in separate files, and a later report removes them" {
    for name in {a,b}/{one,two,three}; do create_noise_image "$name.png" 640x480; done
    assert_stderr_contains 1 '3 of 3' kfade-compare a b --report a/r
    ln -s a/r r
    assert_true "$(wc -c <r/index.html) < 10e6"
    mapfile -t linked < <(grep -o 'kfade-pictures/[^"]*' r/index.html)
    assert_true "${#linked[@]} >= 6"
    for file in "${linked[@]}"; do [ -s "r/$file" ]; done
    # The report's images are not treated as goldens, even without --report.
    assert_stderr_contains 1 '3 of 3' kfade-compare a b
    echo mine >r/kfade-pictures/mine.png
    kfade-compare b b --report r
    assert_stdout mine.png ls r/kfade-pictures
}

@test "each failed file has a JUnit test case and its own accept command" {
    for name in {1..5}; do
        create_solid_image "a/menu/$name.png" red
        create_solid_image "b/menu/$name.png" blue
    done
    create_solid_image a/same.png white
    create_solid_image b/same.png white
    create_solid_image a/gone.png black
    create_solid_image "b/it's/new.png" grey
    create_solid_image a/old.png lime
    create_solid_image b/moved/-x.png lime
    assert_stderr_contains 1 '8 of 9 images' kfade-compare a b --report r
    assert_stdout '9 8' query_junit 'concat(count(//testcase), " ", count(//failure))'
    assert_stdout '9 8' query_junit 'concat(//@tests, " ", //@failures)'
    assert_stdout '10 2 2' jq -r '"\(.frames) \(.missing.count) \(.extra.count)"' r/report.json
    assert_stdout 'missing extra differing differing differing differing differing renamed' \
        query_page_data '[.failures[].kind] | join(" ")'
    mapfile -t commands < <(query_page_data '.failures[].accept')
    for remaining in {7..0}; do
        bash -c "${commands[remaining]}"
        capture_output kfade-compare a b --report r
        assert_equal "$status $(query_page_data '.failures | length')" "$((remaining > 0)) $remaining"
    done
}

@test "a sequence report shows the worst frame of each failing range" {
    create_goldens
    render_fade --fade-in 0.1 --fade-out 0.1 -o g/
    for i in 05 06 07 12 20 22; do set_pixel g/frame_0000$i.png red 3,3; done
    set_pixel g/frame_000006.png red 4,4
    cp g/frame_0000{29,30}.png
    assert_stderr_contains 1 'differing: 5-7, 12, 20, 22' render_fade --fade-in 0.1 --fade-out 0.1 --check g --report r
    assert_stdout '5-7 12 20 22 30' query_page_data '[.failures[].name] | join(" ")'
    [[ $(query_page_data '.failures[0].fault') == 'frame 6: '*' 2 pixels'* ]]
    assert_stdout '3 3 2 2' query_page_data '.failures[0].regions[] | "\(.x) \(.y) \(.width) \(.height)"'
    grep -om1 'base64,[^"]*' r/index.html | cut -d, -f2 | base64 -d >shown.png
    kfade-compare shown.png g/frame_000006.png
    assert_stdout 31 query_page_data '.chart.bars | length'
    assert_stdout 1 query_junit 'count(//testcase)'
}

@test "the changed regions contain every changed pixel, however many there are" {
    create_solid_image a.png black 1600x1200
    local x y points=
    for x in {7..1599..70}; do for y in {5..1199..90}; do points+="point $x,$y "; done; done
    convert a.png -fill white -draw "$points" -strip b.png
    assert_stderr_contains 1 '322 pixels' kfade-compare a.png b.png --report r
    assert_true "$(query_page_data '.failures[0].regions | length') <= 200"
    # shellcheck disable=SC2016 # jq's variables
    assert_stdout 322 query_page_data '[range(7; 1600; 70) as $x | range(5; 1200; 90) as $y | .failures[0].regions |
        select(any(.x <= $x and $x < .x + .width and .y <= $y and $y < .y + .height))] | length'
}

@test "numbered screenshots are listed by file name" {
    for name in level{1..3}; do
        create_solid_image "a/$name.png" red
        create_solid_image "b/$name.png" blue
    done
    cp a/level2.png b
    assert_stderr_contains 1 $'2 of 3 images differ\n  differing: level1.png, level3.png\n  worst: level1.png: ' \
        kfade-compare a b --report r
    assert_stdout 'level2.png: passes' query_page_data '.chart.bars[1].text'
}

@test "a rename is found if the options make the two images equal" {
    # More candidates than are compared, which differ most in the ignored region.
    for i in {1..6}; do
        create_solid_image "a/old$i.png" "rgb(100,100,10$i)"
        create_solid_image "b/$((7 - i))-new.png" "rgb(100,100,10$i)"
        set_pixel "b/$((7 - i))-new.png" white 1,1
    done
    create_solid_image a/gone.png red
    create_solid_image b/added.png blue
    assert_stderr_contains 1 '14 of 14' kfade-compare a b
    assert_stderr_lacks renamed
    for option in --ignore=4x4+0+0 --max-pixels=1; do
        assert_stderr_contains 1 '8 of 8' kfade-compare a b "$option" --report r
        assert_stdout 'old1.png6 old2.png5 old3.png4 old4.png3 old5.png2 old6.png1' \
            jq -r '[.renamed[] | .from + .to[:1]] | join(" ")' r/report.json
    done

    mkdir c d
    convert -size 40x40 xc:white -fill black -draw 'circle 20,20 20,30' -strip -depth 8 c/before.png
    convert -size 40x40 xc:white -fill black -draw 'circle 20.2,20 20.2,30' -strip -depth 8 d/after.png
    assert_stderr_contains 1 '2 of 2' kfade-compare c d
    assert_stderr_contains 1 'renamed: before.png to after.png' kfade-compare c d --antialiasing
}
