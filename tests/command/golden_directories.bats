#!/usr/bin/env bats
# Directory comparisons: file types, unreadable files, reports of failed runs, and counterparts.
load ../support/command
load ../support/golden

# create_video OUTPUT COLOR [VOLUME]
create_video() {
    mkdir -p "$(dirname "$1")"
    run_ffmpeg -f lavfi -i "color=$2:32x32:r=10:d=0.5" -f lavfi -i "sine=d=0.5,volume=${3:-1}" "$1"
}

@test "videos in directories are compared, accepted and pruned" {
    create_solid_image golden/home.png red
    create_video golden/clips/intro.mp4 red
    cp -r golden actual
    run_ffmpeg -i golden/clips/intro.mp4 -c copy -metadata title=other actual/clips/intro.mp4
    assert_stderr_contains 0 '2 files equal' kfade-compare golden actual
    create_video actual/clips/intro.mp4 red 0
    assert_stderr_contains 1 'clips/intro.mp4: audio track 1' kfade-compare golden actual
    create_video actual/clips/intro.mp4 blue
    assert_stderr_contains 1 'clips/intro.mp4: differing: 0-4' kfade-compare golden actual --report report
    kfade-compare golden actual --tolerance 255
    kfade-compare golden actual/clips/intro.mp4 --update
    diff -r golden actual
    mv actual/clips/{intro,outro}.mp4
    assert_stderr_contains 1 $'missing: clips/intro.mp4\n  extra: clips/outro.mp4' kfade-compare golden actual
    kfade-compare golden actual --update --prune
    diff -r golden actual
    truncate -s 99 {golden,actual}/clips/outro.mp4
    assert_stderr_contains 3 'unreadable: clips/outro.mp4' kfade-compare golden actual
}

@test "a video in a frame directory is not treated as a frame" {
    create_solid_image in.png red 32x32
    render_fade -o frames/
    render_fade -o frames/fade.mp4
    assert_stderr_contains 0 'skipped 1 video' render_fade --check frames
    assert_stderr_contains 0 '30 frames' kfade-compare frames frames/fade.mp4 --min-psnr 30
}

@test "unsupported image formats are compared by bytes" {
    mkdir golden actual
    for name in x.ppm x.exr x.svg x.jxl; do
        echo first | tee "golden/$name" >"actual/$name"
        kfade-compare golden actual
        echo second >"actual/$name"
        assert_stderr_contains 1 "$name: the bytes differ" kfade-compare golden actual
        assert_stderr_contains 1 'the bytes differ' kfade-compare golden "actual/$name"
        kfade-compare "golden/$name" "actual/$name" --update
        diff -r golden actual
    done
}

@test "the loop count of an animation is compared" {
    create_solid_image 1.png red
    create_solid_image 2.png blue
    # create_animation OUTPUT OPTION...
    create_animation() { run_ffmpeg -framerate 5 -i %d.png "${@:2}" "$1"; }
    create_animation infinite.gif -loop 0
    create_animation once.gif -loop -1
    create_animation three.gif -loop 2
    assert_stderr_contains 1 'loop count: expected infinite, got 1' kfade-compare infinite.gif once.gif
    assert_stderr_contains 1 'loop count: expected 1, got 3' kfade-compare once.gif three.gif
    create_animation three.apng -plays 3
    create_animation two.apng -plays 2
    assert_stderr_contains 1 'loop count: expected 3, got 2' kfade-compare three.apng two.apng
    create_animation three.webp -lossless 1 -pix_fmt bgra -loop 3
    create_animation two.webp -lossless 1 -pix_fmt bgra -loop 2
    assert_stderr_contains 1 'loop count: expected 3, got 2' kfade-compare three.webp two.webp
    kfade-compare three.apng three.webp
    kfade-compare three.apng three.gif --min-psnr 30
}

@test "--ignore may not cover a whole frame, even of equal files" {
    create_solid_image red.png red
    create_solid_image blue.png blue
    create_solid_image mask.png white
    create_video video.mp4 red
    for actual in red.png blue.png; do
        assert_error 2 'covers all 16x12 pixels' kfade-compare red.png $actual --ignore mask.png
        assert_error 2 'covers all' kfade-compare red.png $actual --ignore 8x12+0+0 --ignore 99x99+8+0
    done
    assert_error 2 'covers all 32x32 pixels' kfade-compare video.mp4 video.mp4 --ignore 32x32+0+0
    assert_stderr_contains 1 '12 pixels' kfade-compare red.png blue.png --ignore 8x12+0+0 --ignore 99x99+9+0
}

@test "unreadable files are failures, and the other files are compared" {
    for name in {a,b,c,d}.png; do create_solid_image "golden/$name" red; done
    cp -r golden actual
    kfade-compare golden actual --report report
    truncate -s 40 actual/a.png
    ln -sf absent actual/b.png
    create_solid_image actual/c.png blue
    assert_stderr_contains 3 $'3 of 4 images differ\n  differing: c.png\n  unreadable: a.png, b.png' \
        kfade-compare golden actual --report report
    assert_stdout '4 3' xmllint --xpath 'concat(//@tests, " ", //@failures)' report/junit.xml
    assert_stdout '[false,"unreadable","unreadable","differing"]' \
        jq -c '[.equal, .failures[].verdict]' report/report.json
    grep -q '"kind":"unreadable"' report/index.html
    before=$(hash_directory golden)
    assert_stderr_contains 3 actual/a.png kfade-compare golden actual --update
    assert_equal "$(hash_directory golden)" "$before"

    render_fade() { kfade-render golden/a.png -s 0.2 "$@"; }
    render_fade -o frames/
    truncate -s 40 frames/frame_000002.png
    assert_stderr_contains 3 '1 of 6 frames differs' render_fade --check frames --report report
    assert_stdout 2 jq -r '.unreadable.ranges[]' report/report.json
}

@test "no failed run leaves a passing report" {
    create_solid_image golden/a.png red
    while read -r expected_status command; do
        kfade-compare golden golden --report report
        echo notes >report/notes.txt
        # shellcheck disable=SC2086 # several words
        assert_stdout "$expected_status" get_exit_status ${command%% *} --report report ${command#* }
        assert_stdout notes.txt ls report
    done <<'END'
3 kfade-compare golden absent
2 kfade-compare golden golden --ignore 99x99+0+0
2 kfade-compare golden golden --tolerance x
2 kfade-compare golden
3 kfade-render absent.png --check golden
3 kfade-render --slides absent.txt --check golden
END
}

@test "one file updates the golden at its own relative path" {
    for name in home.png levels/{1,2}/boss.png; do create_solid_image "golden/$name" red; done
    cp -r golden actual
    for name in levels/1/boss.png levels/3/boss.png shop/new.png; do
        create_solid_image "actual/$name" blue
        assert_stderr_contains 1 "$name" kfade-compare golden "actual/$name"
        kfade-compare golden "actual/$name" --update
        diff -r golden actual
    done
    kfade-compare golden/levels/1/boss.png actual
}

@test "an ambiguous counterpart is not updated" {
    create_solid_image golden/levels/1/boss.png red
    create_solid_image boss.png blue
    before=$(hash_directory golden)
    assert_error 2 'kfade-compare golden/levels/1/boss.png boss.png --update' \
        kfade-compare golden boss.png --update
    assert_equal "$(hash_directory golden)" "$before"
    cp -r golden actual
    create_solid_image golden/menu.png red
    create_solid_image golden/about.png red
    cp golden/about.png actual
    create_solid_image actual/shop/menu.png blue
    assert_error 2 'kfade-compare golden/shop/menu.png actual/shop/menu.png --update' \
        kfade-compare golden actual/shop/menu.png --update
}
