#!/usr/bin/env bats
# GIF, WebP and APNG outputs. tests/pixels/animation_test.c checks their pixels and timestamps.
load ../support/command

FORMATS=(gif webp apng)

render_loop() {
    kfade-render -q "$SOURCE"/samples/pictures/[12]-*.png --loop -s 1 --crossfade 0.3 "$@"
}

# get_json_number KEY ARGUMENT...: from the job's --json line.
get_json_number() {
    kfade-render --dry-run --json "${@:2}" | grep -oP "\"$1\": ?\K[\d.]+" | head -1
}

@test "options that an animation format cannot store are rejected, and nothing is written" {
    assert_error 2 'write WebP (.webp) or APNG (.apng)' kfade-render "$DAWN" --color transparent -o x.gif
    assert_error 2 'write WebP' kfade-render "$DAWN" --background transparent -o x.gif
    assert_error 2 'give at most 50' kfade-render "$DAWN" --fps 50.1 -o x.GIF
    assert_error 2 'exceeds the 16383 pixels per side' kfade-render "$DAWN" --size 16384x2 -o x.webp
    run_ffmpeg -f lavfi -i sine=d=0.1 "$BATS_TEST_TMPDIR/a.wav"
    for format in "${FORMATS[@]}"; do
        assert_error 2 'browsers would slow' kfade-render "$DAWN" --fps 91 -o "x.$format"
        assert_error 2 'has 8 bits' kfade-render "$DAWN" --bit-depth 16 -o "x.$format"
        assert_error 2 'is not a video' kfade-render "$DAWN" --codec vp9 -o "x.$format"
        assert_error 2 'cannot store audio' kfade-render "$DAWN" --audio ../a.wav -o "x.$format"
    done
    assert_error 2 '.gif, .webp, .apng' kfade-render "$DAWN" -o x.bmp
    assert_stdout '' ls -A
}

@test "the widest and the smallest frames decode" {
    for size in 16383x1 1x1; do
        for format in "${FORMATS[@]}"; do
            kfade-render -q "$DAWN" --size $size --fit stretch -s 0.12 -o "x.$format"
            assert_equal "$(vipsheader -f width "x.$format")x$(vipsheader -f height "x.$format")" $size
            vips avg "x.$format"
        done
    done
}

@test "the default size is capped at 1280 pixels, and an explicit size is not" {
    run_ffmpeg -f lavfi -i color=s=400x2560 -frames:v 1 tall.png
    assert_stderr_contains 0 '200x1280' kfade-render tall.png --frames 0 -o x.gif
    assert_equal "$(probe_stream x.gif v width,height)" 200,1280
    assert_equal "$(get_json_number height tall.png --size 400x -o x.apng)" 2560
}

@test "the default frame rate is one that browsers do not throttle" {
    assert_equal "$(get_json_number fps "$DAWN" -o x.gif)" 25.0
    assert_equal "$(get_json_number fps "$DAWN" -o x.webp)" 30.0
    run_ffmpeg -f lavfi -i color=gray:s=64x48:r=120:d=0.4,noise=alls=50:allf=t -pix_fmt yuv420p fast.mp4
    assert_equal "$(get_json_number fps fast.mp4 --fade none -o x.gif)" 25.0
    assert_equal "$(get_json_number fps "$DAWN" fast.mp4 --crossfade 0 --fade none -o x.apng)" 60.0
    kfade-render -q fast.mp4 --fade none -o x.webp
    assert_equal "$(vipsheader -f delay x.webp | xargs -n 1 | sort | uniq -c | xargs)" '8 16 16 17'
}

@test "identical frames of a clip are stored once" {
    run_ffmpeg -f lavfi -i color=red:s=64x48:r=25:d=1 -c:v ffv1 still.mkv
    kfade-render -q still.mkv --fade none -o x.gif
    assert_equal "$(vipsheader -f delay x.gif | xargs)" 1000
}

@test "GIF, WebP and APNG loop infinitely and contain the encoder name" {
    for format in "${FORMATS[@]}"; do
        render_loop --size 64x -o "x.$format"
        grep -q kfade-render "x.$format"
    done
    assert_equal "$(vipsheader -f loop x.gif) $(vipsheader -f loop x.webp)" '0 0'
    local frames
    frames=$(probe_stream x.apng v nb_read_frames)
    assert_equal "$(run_ffmpeg -ignore_loop 0 -i x.apng -fps_mode passthrough -frames:v $((3 * frames)) \
        -f framemd5 - | grep -vc '^#')" $((3 * frames))
}

@test "the output is byte-identical on one core and on all cores" {
    local core
    core=$(taskset -pc $$ | grep -oP ': \K\d+')
    for format in "${FORMATS[@]}"; do
        render_loop --size 320x --motion zoom-in --fps 12 -o "all.$format"
        (taskset -pc "$core" $BASHPID && render_loop --size 320x --motion zoom-in --fps 12 -o "one.$format")
        cmp "all.$format" "one.$format"
    done
}

@test "a write error preserves the existing file" {
    render_with_size_limit() (
        ulimit -f 2
        MESA_SHADER_CACHE_DISABLE=true render_loop --size 200x -o "$1"
    )
    for format in "${FORMATS[@]}"; do
        echo old >"x.$format"
        assert_error 4 "x.$format: " render_with_size_limit "x.$format"
        assert_equal "$(cat "x.$format")" old
    done
    assert_equal "$(ls -A)" $'x.apng\nx.gif\nx.webp'
}

@test "batch outputs equal those of single jobs" {
    for format in "${FORMATS[@]}"; do
        kfade-render -q --each "$SOURCE/samples/pictures" --size 64x -s 0.2 -o "all/{name}.$format"
        kfade-render -q "$SOURCE"/samples/pictures/3-night.png --size 64x -s 0.2 -o "x.$format"
        cmp "all/3-night.$format" "x.$format"
    done
}

@test "peak memory does not grow with duration" {
    [[ -z $SANITIZED ]] || skip 'a sanitizer retains freed memory'
    run_ffmpeg -f lavfi -i 'color=gray:s=200x150,format=rgb24,noise=alls=90' -frames:v 1 noise.png
    for seconds in 1 8; do
        /usr/bin/time -f %M -o $seconds.kb kfade-render -q noise.png -s $seconds -o x.apng
    done
    assert_true "$(stat -c %s x.apng) > 10e6 && $(<8.kb) - $(<1.kb) < 4000"
}

@test "kfade-compare decodes all three formats, and the lossless ones equal the PNG frames" {
    local job=(--size 96x --fps 30 --quality high)
    render_loop "${job[@]}" -o frames/
    render_loop "${job[@]}" --ease smooth -o eased/
    for format in "${FORMATS[@]}"; do
        render_loop "${job[@]}" -o "x.$format"
        assert_equal "$(get_exit_status kfade-compare -q eased "x.$format" | tail -1)" 1
    done
    kfade-compare frames x.apng
    kfade-compare frames x.webp
    kfade-compare x.apng x.webp
    kfade-compare frames x.gif --min-psnr 35

    job+=(--color transparent --fade in-out)
    render_loop "${job[@]}" -o clear/
    for format in webp apng; do
        render_loop "${job[@]}" -o "clear.$format"
        kfade-compare clear "clear.$format"
    done
}
