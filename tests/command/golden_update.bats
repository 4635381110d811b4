#!/usr/bin/env bats
# The files that --update and --prune modify or preserve.
load ../support/command
load ../support/golden

@test "--update rewrites only the goldens that differ" {
    create_goldens
    render_fade --check new --update
    diff -r g new
    render_fade --check new.hash --update
    cmp g.hash new.hash
    set_pixel g/frame_000012.png red 31,7
    touch -d 2001-01-01 g/*
    render_fade --check g --update --report r
    assert_stdout g/frame_000012.png find g -type f -newermt 2002-01-01
    diff -r g new
    assert_stdout 1 jq .differing.count r/report.json
    cp in.png g/frame_000040.png
    assert_stderr_contains 1 'stale, and removed only by --prune: frame_000040.png' \
        kfade-render in.png -s 0.5 --check g --update
    assert_equal "$(find g -type f | wc -l)" 16
    render_fade --color red --frames 3-4 --check g.hash --update
    assert_equal "$(diff g.hash new.hash | grep -c '^<')" 2
    render_fade --frames 5-9 --check 'p/x%02d.png' --update
    render_fade --frames 5-9 --check 'p/x%02d.png'
    [ -e p/x09.png ]
    # The report is written first: if that fails, the golden is unchanged.
    before=$(hash_directory g)
    assert_stderr_contains 4 'cannot write' render_fade --check g --update --report in.png/r
    assert_equal "$(hash_directory g)" "$before"
}

@test "the accept command is shell-quoted" {
    create_goldens
    cp in.png $'it\'s\n$x.png'
    cp -r g 'a b'
    assert_stderr_contains 1 'to accept' kfade-render it*.png -s 1 --color '#f00' --check 'a b'
    bash -c "$(get_suggested_command 'to accept')"
    render_fade --color red --check 'a b'
}

@test "inputs and foreign images are never replaced, and no accept command is suggested" {
    create_solid_image slides/slide1.png red
    create_solid_image slides/slide2.png blue
    create_solid_image photos/IMG_0001.png lime
    create_solid_image album/beach.png lime
    create_solid_image a.png red
    before=$(hash_directory .)
    assert_error 2 'is an input' kfade-render slides -s 0.2 --check slides --update
    assert_error 2 'is an input' kfade-render album -s 0.2 --check album --update --prune
    assert_error 2 'is an input' kfade-render slides/*.png -s 0.2 --check slides --update
    assert_error 2 'is an input' kfade-render album/beach.png -s 0.2 --check album --update
    assert_error 2 'is an input' kfade-render album -s 0.2 --check album/x%d.png --update
    assert_error 4 'pairs only by order' kfade-render a.png -s 0.2 --check photos --update --prune
    for command in 'slides --check slides' 'a.png --check photos' 'a.png --check album'; do
        # shellcheck disable=SC2086 # several words
        assert_stderr_contains 1 differ kfade-render -s 0.2 $command
        assert_stderr_lacks 'kfade-render -'
        assert_stderr_lacks 'to accept'
        assert_stderr_lacks 'to update'
    done
    assert_equal "$(hash_directory .)" "$before"
    create_solid_image b.png blue
    chmod a-w b.png
    assert_stderr_contains 1 'read-only' kfade-compare b.png a.png
    assert_stderr_lacks 'to accept'
}

@test "with pairing by order, --update replaces only kfade-render's frames or a pattern's" {
    create_goldens
    mkdir ff
    run_ffmpeg -i g/frame_%06d.png ff/%d.png
    kfade-render in.png -s 1.1 -o longer/
    assert_error 4 'pairs only by order' kfade-compare ff longer --update
    kfade-compare 'ff/%d.png' longer --update
    kfade-render in.png -s 1.1 --check ff
    [ -e ff/33.png ]
    assert_equal "$(find ff -type f | wc -l)" 33
    render_fade -o 'ours/x%d.png'
    kfade-render in.png -s 0.5 --check ours --update
    kfade-render in.png -s 0.5 --check ours
    assert_equal "$(find ours -type f | wc -l)" 15
}

@test "--update removes only stale frames of the same sequence" {
    create_goldens
    render_fade --frames 0-3 -o 'g/shot%d.png'
    cp g/shot0.png g/shot2024.png
    assert_stderr_contains 1 'only by --prune: shot2024.png' kfade-render in.png -s 0.1 --check 'g/shot%d.png' --update
    assert_stdout 'g/shot0.png g/shot1.png g/shot2.png g/shot2024.png' echo g/shot*
    render_fade -o g/other/
    assert_stderr_contains 1 'only by --prune: other/frame_000000.png' render_fade --check g --update
    assert_equal "$(find g/other -type f | wc -l)" 30
}

@test "a single image is compared with the golden of the same name in a directory" {
    create_solid_image golden/about.png red
    create_solid_image golden/home.png blue
    create_solid_image out/new.png lime
    create_solid_image out/home.png white
    cp -r golden before
    assert_stderr_contains 1 'extra: new.png' kfade-compare golden/ out/new.png
    kfade-compare golden/ out/new.png --update
    kfade-compare golden/ out/home.png --update --prune
    cmp golden/about.png before/about.png
    cmp golden/home.png out/home.png
    cmp golden/new.png out/new.png
    assert_stderr_contains 0 '1 image equal' kfade-compare golden/home.png out/
    assert_stderr_contains 1 'missing: about.png' kfade-compare golden/about.png out/
}

@test "an update succeeds only if the check would then pass" {
    create_solid_image golden/menu/old.png red
    create_solid_image golden/same.png white
    create_solid_image golden/photo.jpg white
    create_solid_image out/menus/new.png red
    create_solid_image out/same.png white
    create_solid_image out/photo.jpg blue
    echo text >golden/notes.txt
    assert_stderr_contains 1 'renamed: menu/old.png to menus/new.png' kfade-compare golden out
    assert_stderr_lacks 'to accept'
    assert_stderr_contains 1 'stale, and removed only by --prune: menu/old.png' kfade-compare golden out --update
    [ -e golden/menu/old.png ]
    cmp golden/photo.jpg out/photo.jpg
    assert_stderr_contains 0 'the golden is updated' bash -c "$(get_suggested_command 'to update, and delete what is stale')"
    kfade-compare golden out
    [ ! -e golden/menu/old.png ]
    [ -e golden/notes.txt ]
    assert_error 2 'another --report' kfade-compare golden out --update --report golden/menus
    assert_error 2 'another format' kfade-compare golden/photo.jpg out/same.png --update
    kfade-compare golden/same.png out/photo.jpg --update
    kfade-compare golden/same.png out/photo.jpg
    [[ $(head -c 4 golden/same.png) == ?PNG ]]
}

@test "a partial update must match the golden's frame rate, size and bit depth" {
    create_goldens
    before=$(hash_directory .)
    assert_error 2 'another rate' render_fade --frames 3 --fps 15 --check g.hash --update
    assert_stderr_contains 1 'rate: expected 30/1' render_fade --frames 3 --fps 15 --check g.hash
    assert_stderr_lacks 'to accept'
    for golden in g g.hash; do
        assert_error 2 'one size' render_fade --frames 3 --size 64x64 --check $golden --update
        assert_error 2 'another depth' render_fade --frames 3 --bit-depth 16 --check $golden --update
    done
    assert_equal "$(hash_directory .)" "$before"
}
