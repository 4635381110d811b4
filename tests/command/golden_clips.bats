#!/usr/bin/env bats
# Comparison of videos and animations.
load ../support/command
load ../support/golden

render_short_fade() {
    kfade-render -q in.png -s 0.4 "$@"
}

create_image() {
    run_ffmpeg -i "$DAWN" -vf "scale=${1:-128:72},setsar=1" in.png
}

@test "a video is compared with a frame directory or another video" {
    create_image 321:181
    for x in g/ x.mp4 x.webm; do render_fade -o $x; done
    cp x.mp4 y.mp4
    kfade-compare g x.mp4 --min-psnr 33
    kfade-compare x.mp4 x.webm --min-psnr 33
    kfade-compare x.mp4 y.mp4
    render_fade --check x.mp4 --min-psnr 33 --frames 5-20
    assert_stderr_contains 1 'differing: 1-29' kfade-compare g x.mp4
    assert_stderr_contains 1 'missing: 20-29' kfade-render in.png -s 0.667 --check x.mp4 --min-psnr 1 --report r
    render_fade --frames 0-19 -o y.mp4
    assert_stderr_contains 1 'missing: 20-29' kfade-compare g y.mp4 --min-psnr 33
    render_fade --color transparent -o t/
    render_fade --color transparent -o t.webm
    kfade-compare t t.webm --min-psnr 33
    assert_error 2 'cannot be updated' render_fade --check x.mp4 --update
    assert_stderr_contains 1 'would be refused' render_fade --check x.mp4
    assert_stderr_lacks 'to accept'
    render_fade --fade out -o y.mp4
    assert_stderr_contains 1 'to accept: kfade-compare x.mp4 y.mp4 --min-psnr 33 --update' \
        kfade-compare x.mp4 y.mp4 --min-psnr 33
    bash -c "$(get_suggested_command 'to accept')"
    cmp x.mp4 y.mp4
}

@test "a --frames range passes a check against its own output" {
    create_image
    render_fade --frames 10-19 -o p.mp4
    render_fade --frames 10-19 --check p.mp4 --min-psnr 30
    assert_stderr_contains 1 differing render_fade --frames 15-24 --check p.mp4 --min-psnr 30
    render_fade --frames 5-14 -o p/
    render_fade --frames 5-14 -o p.mp4
    kfade-compare p p.mp4 --min-psnr 30
}

@test "Y4M output has the same colours as PNG output" {
    for size in 1280x720 128x72; do
        create_solid_image in.png '#20c040' $size
        kfade-render in.png -s 0.1 -o $size/
        kfade-render in.png -s 0.1 -o - >x.y4m
        assert_stderr_contains 0 '3 frames' kfade-compare $size x.y4m --tolerance 3
    done
    render_short_fade --bit-depth 10 -o - >x.y4m
    assert_stdout 12 probe_stream x.y4m v nb_read_frames
    render_short_fade --bit-depth 10 --check x.y4m --tolerance 1
}

@test "frame rate, timestamps, rotation, aspect ratio and audio presence are compared" {
    create_image
    render_short_fade -o g/
    encode_lossless() { run_ffmpeg -framerate "$1" -i g/frame_%06d.png "${@:3}" -c:v libx264 -qp 0 -bf 0 "$2"; }
    encode_lossless 30 a.mp4
    encode_lossless 60 fast.mp4
    assert_stderr_contains 1 'rate: expected 30/1, got 60/1' kfade-compare a.mp4 fast.mp4
    encode_lossless 30000/1001 ntsc.mp4
    assert_stderr_contains 1 'rate: expected 30/1, got 30000/1001' kfade-compare a.mp4 ntsc.mp4
    encode_lossless 30 frozen.mp4 -vf 'setpts=PTS+gte(N\,6)*5/TB' -fps_mode vfr
    assert_stderr_contains 1 'timing: expected frame 6 at 0.200 s, got 5.200 s' kfade-compare a.mp4 frozen.mp4
    kfade-compare x.hash a.mp4 --update
    assert_stderr_contains 1 timing kfade-compare x.hash frozen.mp4
    kfade-compare x.hash frozen.mp4 --update
    kfade-compare x.hash frozen.mp4
    run_ffmpeg -display_rotation 180 -i a.mp4 -c copy rotated.mp4 2>/dev/null ||
        run_ffmpeg -i a.mp4 -c copy -metadata:s:v rotate=180 rotated.mp4
    assert_stderr_contains 1 'rotation: expected upright, got upside down' kfade-compare a.mp4 rotated.mp4
    assert_stderr_contains 1 differing kfade-compare g rotated.mp4 --min-psnr 30
    run_ffmpeg -i a.mp4 -c copy -aspect 1 anamorphic.mp4
    assert_stderr_contains 1 'pixel aspect ratio' kfade-compare a.mp4 anamorphic.mp4
    run_ffmpeg -i a.mp4 -f lavfi -i sine=d=0.4 -c:v copy with_audio.mp4
    assert_stderr_contains 1 'audio: expected some, got none' kfade-compare with_audio.mp4 a.mp4
    run_ffmpeg -i a.mp4 -c copy a.mkv
    kfade-compare a.mp4 a.mkv
}

@test "a video passes --check with the options that wrote it" {
    create_image
    run_ffmpeg -f lavfi -i sine=d=0.4 tone.wav
    while read -r file options; do
        # shellcheck disable=SC2086 # several options
        set -- $options
        render_short_fade "$@" -o "$file"
        render_short_fade "$@" --check "$file" --min-psnr 30
        assert_stderr_contains 1 differing render_short_fade "$@" --fade out --check "$file" --min-psnr 30
    done <<'END'
x.mp4 --bit-depth 10
x.mp4 --bit-depth 10 --codec h264 --quality high
x.mp4 --codec av1
x.webm --bit-depth 10
x.mov
x.mp4 --audio tone.wav
END
    assert_stderr_contains 1 'audio: expected some, got none' render_short_fade --check x.mp4 --min-psnr 30
}

@test "an animation passes --check with the options that wrote it" {
    create_image
    for fade in '--fade in' '--fade-in 0.1 --fade-out 0.1' '--fade none'; do
        # shellcheck disable=SC2086 # several options
        set -- $fade
        render_short_fade "$@" -o x.apng
        render_short_fade "$@" --check x.apng
        render_short_fade "$@" -o g/
        kfade-compare g x.apng
        render_short_fade "$@" --quality high -o x.webp
        render_short_fade "$@" --quality high --check x.webp
        render_short_fade "$@" -o x.gif
        render_short_fade "$@" --check x.gif --min-psnr 30
        assert_stderr_contains 1 differing render_short_fade --fade out --check x.webp
    done
    render_short_fade --fade-in 0.1 --fade-out 0.1 -o x.apng
    assert_stderr_contains 1 differ kfade-render in.png -s 0.5 --fade-in 0.1 --fade-out 0.1 --check x.apng
}

@test "every frame and the duration of an animated image are compared" {
    # create_animation FILE RATE COLOR...
    create_animation() {
        rm -rf frames
        mkdir -p "$(dirname "$1")"
        for ((i = 3; i <= $#; i++)); do create_solid_image "frames/$i.png" "${!i}"; done
        run_ffmpeg -framerate "$2" -start_number 3 -i frames/%d.png -f apng "$1"
    }
    create_animation a/x.png 5 red blue
    create_animation b/x.png 5 red lime
    assert_stderr_contains 1 'in frame 1 of the animation' kfade-compare a b --report r
    assert_stderr_contains 1 'in frame 1 of the animation' kfade-compare a/x.png b/x.png
    create_animation b/x.png 10 red red blue blue
    kfade-compare a b
    create_animation b/x.png 5 red blue blue
    assert_stderr_contains 1 'expected an animation of 0.4 s, got 0.6 s' kfade-compare a b
    create_animation b/x.png 10 red blue blue blue
    assert_stderr_contains 1 differing kfade-compare a b
    create_solid_image still.png red
    assert_stderr_contains 1 'expected an animation, got a still' kfade-compare a/x.png still.png
    mkdir c
    cp b/x.png c/1.png
    assert_error 2 'is animated' kfade-compare x.hash c --update
    kfade-compare a b --update
    cmp a/x.png b/x.png
    for file in {blue,lime}.{gif,webp,tif}; do
        convert -delay 20 -size 16x12 xc:red "xc:${file%.*}" "$file"
    done
    assert_stderr_contains 1 'in frame 1 of the animation' kfade-compare blue.gif lime.gif
    assert_stderr_contains 1 'in frame 1 of the animation' kfade-compare blue.webp lime.webp
    assert_stderr_contains 1 'several pages' kfade-compare blue.tif lime.tif
}
