#!/usr/bin/env bats
load ../support/command

count_dolby_vision_items() {
    ffprobe -v error -select_streams v -show_frames -show_streams "$1" | grep -c 'Dolby Vision RPU\|DOVI' || true
}

@test "Dolby Vision is removed with a warning, and the base layer is copied" {
    local clip=$CORPUS/clips/iphone12_hevc_hlg_rot90.mp4
    assert_true "$(count_dolby_vision_items "$clip") >= 9"
    assert_stderr_contains 0 'x.mp4 does not keep its Dolby Vision' kfade-render "$clip" --fade none -o x.mp4
    assert_equal "$(count_dolby_vision_items x.mp4)" 0
    assert_equal "$(run_ffmpeg -noautorotate -i x.mp4 -an -f md5 -)" "$(run_ffmpeg -noautorotate -i "$clip" -an -f md5 -)"
}
