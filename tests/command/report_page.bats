#!/usr/bin/env bats
# The report's page, in a browser.
load ../support/command
load ../support/golden

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for name in '<img src=x onerror=fail()>&amp;<!--<script>' hud/clock hud/wide; do
        create_solid_image red.png red 400x300
        create_solid_image blue.png blue 400x300
        install -D red.png "a/$name.png"
        install -D blue.png "b/$name.png"
    done
    create_solid_image b/hud/wide.png red 800x300
    create_solid_image a/gone.png black
    create_solid_image b/new.png grey
    create_solid_image a/old.png lime
    create_solid_image b/moved.png lime
    create_noise_image a/noise.png 1200x900
    create_noise_image b/noise.png 1200x900
    assert_stderr_contains 1 '7 of 7 images' kfade-compare a b --report named

    create_goldens
    for i in 05 06 20; do set_pixel g/frame_0000$i.png red 3,3; done
    set_pixel g/frame_000005.png red 4,4
    assert_stderr_contains 1 '3 of 30' render_fade --check g --report sequence

    # The pixels are those of changedPixels in report_page.mjs.
    mkdir e f
    run_ffmpeg -f lavfi -i color=0x204080:1920x1080,format=rgb24 -frames:v 1 e/frame_1.png
    convert e/frame_1.png -fill lime -draw 'point 1801,57 point 101,203 point 961,541 point 1700,900 point 333,1001' \
        -strip -quality 10 -define png:color-type=2 f/frame_1.png
    assert_stderr_contains 1 '5 pixels' kfade-compare e f --report scattered_frame
    assert_stderr_contains 1 '5 pixels' kfade-compare {e,f}/frame_1.png --report scattered

    mkdir c d
    tee c/shot{1..1000}.png <a/gone.png >/dev/null
    tee d/shot{1..1000}.png <b/new.png >/dev/null
    assert_stderr_contains 1 '1000 of 1000' kfade-compare c d --report many
}

@test "the report page works in Chromium" {
    cd "$BATS_FILE_TMPDIR"
    timeout 300 node "$BATS_TEST_DIRNAME/report_page.mjs" chromium
}

@test "the report page works in Firefox" {
    cd "$BATS_FILE_TMPDIR"
    timeout 300 node "$BATS_TEST_DIRNAME/report_page.mjs" firefox
}
