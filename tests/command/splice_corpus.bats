load ../support/command

hash_frames() {
    run_ffmpeg -xerror -noautorotate -i "$1" -an -fps_mode passthrough -f framemd5 - | awk '!/^#/ { print $NF }'
}

@test "a phone's clip keeps the frames between its fades, and its rotation" {
    local clip=$CORPUS/clips/iphone6_h264_rot90.mov
    assert_stderr_contains 0 '76 frames copied' kfade-render "$clip" --fade-in 0.5 --fade-out 0.5 -o x.mov
    assert_equal "$(hash_frames x.mov | sed -n 31,106p)" "$(hash_frames "$clip" | sed -n 31,106p)"
    assert_equal "$(probe_stream x.mov v nb_read_frames:stream_side_data=rotation)" 120,-90
}

@test "with no fade, every frame of a browser's variable-rate recording is copied" {
    local clip=$CORPUS/clips/chrome_no_duration.webm
    assert_stderr_contains 0 '74 frames copied' kfade-render "$clip" --fade none -o x.webm
    assert_equal "$(hash_frames x.webm)" "$(hash_frames "$clip")"
}
