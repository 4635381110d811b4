#!/usr/bin/env bats
# Stream selection, container metadata, and intact files with atypical packets.
load ../support/command

# get_pixel FILE X Y: "R G B" in the first frame.
get_pixel() {
    run_ffmpeg -i "$1" -vf "format=rgb24,crop=1:1:$2:$3" -frames:v 1 -f rawvideo - | od -An -tu1
}

# assert_pixel FILE X Y R G B: within 3 levels.
assert_pixel() {
    local red green blue
    read -r red green blue < <(get_pixel "$1" "$2" "$3")
    assert_true "($red - $4)^2 <= 9 && ($green - $5)^2 <= 9 && ($blue - $6)^2 <= 9"
}

# get_level FILE FILTER: the audio's mean level in dBFS, after FILTER.
get_level() {
    ffmpeg -nostdin -i "$1" -vn -af "$2,volumedetect" -f null - 2>&1 | grep -oP 'mean_volume: \K\S+'
}

# find_offset FILE TEXT
find_offset() {
    LC_ALL=C grep -abo "$2" "$1" | sed -n '1s/:.*//p'
}

# write_bytes FILE OFFSET ESCAPED_BYTES
write_bytes() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "concatenated TS segments decode to every frame" {
    run_ffmpeg -f lavfi -i testsrc2=64x48:d=3 -f lavfi -i sine=d=3 -c:v libx264 -g 25 -sc_threshold 0 \
        -f segment -segment_time 0.9 segment%d.ts
    cat segment?.ts >in.ts
    kfade-render in.ts --fade none -q -o out.mp4
    assert_equal "$(probe_stream out.mp4 v nb_read_frames)" 75
}

@test "a TS clip with a missing transport packet is rejected without decoding" {
    run_ffmpeg -f lavfi -i testsrc2=64x48:d=2,noise=alls=40:allf=t -c:v libx264 -qp 10 full.ts
    offset=$(ffprobe -v error -show_entries packet=pos -of json full.ts | jq -r '.packets[20].pos')
    { head -c $((offset + 188)) full.ts && tail -c +$((offset + 2 * 188 + 1)) full.ts; } >in.ts
    assert_error 3 'in.ts: ' kfade-render in.ts --dry-run -o out.mp4
}

@test "an empty packet repeats the previous frame" {
    for codec in mjpeg prores; do
        run_ffmpeg -f lavfi -i testsrc=64x48:r=25:d=2,noise=alls=20:allf=t -f lavfi -i sine=d=2 -c:v $codec -c:a pcm_s16le in.mov
        write_bytes in.mov $(($(find_offset in.mov stsz) + 16 + 4 * 20)) '\0\0\0\0'
        kfade-render in.mov --fade none -q -o - >out.y4m
        run_ffmpeg -i out.y4m -f framemd5 - | awk '!/^#/ { print $NF }' >hashes
        assert_equal "$(wc -l <hashes) $(uniq hashes | wc -l)" '50 49'
        assert_equal "$(sed -n 21p hashes)" "$(sed -n 20p hashes)"
        kfade-render in.mov --fade-out 0.2 -q -o out.mov
        run_ffmpeg -xerror -i out.mov -f null -
    done
}

@test "audio comes from the video's program" {
    local inputs=(-f lavfi -i color=red:128x72:d=1 -f lavfi -i sine=440:d=1
        -f lavfi -i color=blue:64x36:d=1 -f lavfi -i sine=2000:d=1)
    run_ffmpeg "${inputs[@]}" -map 0 -map 1 -map 2 -map 3 -b:a:0 128k -b:a:1 256k \
        -program st=0:st=1 -program st=2:st=3 in.ts
    kfade-render in.ts --fade none -q -o out.mp4
    assert_pixel out.mp4 8 8 255 0 0
    assert_true "$(get_level out.mp4 bandpass=440:w=10) > $(get_level out.mp4 bandpass=2000:w=10) + 10"

    run_ffmpeg "${inputs[@]}" -map 0 -map 2 -map 3 -program st=0 -program st=1:st=2 silent.ts
    kfade-render silent.ts --fade none -q -o out.mp4
    assert_pixel out.mp4 8 8 255 0 0
    assert_stdout '' probe_stream out.mp4 a codec_type
}

@test "frames after a change of aspect ratio are letterboxed" {
    for aspect in 4:3 16:9; do
        run_ffmpeg -f lavfi -i color=white:144x120:r=25:d=0.4 -aspect $aspect -f mpeg2video -
    done >in.m2v
    run_ffmpeg -fflags +genpts -r 25 -i in.m2v -c copy in.ts
    kfade-render in.ts --fade none --frames 5 -q -o before.png
    assert_pixel before.png 80 0 255 255 255
    # 16:9 in a 160x120 frame occupies rows 15 to 104.
    kfade-render in.ts --fade none --frames 15 -q -o after.png
    assert_equal "$(probe_stream after.png v width,height)" 160,120
    assert_pixel after.png 80 13 0 0 0
    assert_pixel after.png 0 16 255 255 255
    assert_pixel after.png 159 103 255 255 255
    assert_pixel after.png 80 106 0 0 0
}

@test "VP8 alpha is composited over the background" {
    run_ffmpeg -f lavfi -i color=red@0:64x64:d=0.2,format=yuva420p -c:v libvpx -auto-alt-ref 0 in.webm
    kfade-render in.webm --background '#0000ff' --fade none --frames 2 -q -o out.png
    assert_pixel out.png 32 32 0 0 255
}

@test "colour tags that only the container states are used" {
    for codec in libvpx libvpx-vp9 libx264; do
        for range in tv pc; do
            echo "$codec $range"
            run_ffmpeg -f lavfi -i color=0x20c040:64x48:d=0.2,format=rgb24 \
                -vf scale=out_color_matrix=bt709:out_range=$range,format=yuv420p -f rawvideo in.yuv
            run_ffmpeg -f rawvideo -s 64x48 -i in.yuv -c:v $codec untagged.mkv
            run_ffmpeg -i untagged.mkv -c copy -colorspace bt709 -color_range $range in.mkv
            kfade-render in.mkv --fade none --frames 2 -q -o out.png
            assert_pixel out.png 32 24 32 192 64
        done
        run_ffmpeg -i untagged.mkv -c copy -color_primaries bt2020 -color_trc arib-std-b67 in.mkv
        kfade-render in.mkv --bit-depth 10 --codec vp9 --fade none -q -o out.webm
        assert_equal "$(probe_stream out.webm v color_transfer,color_primaries)" arib-std-b67,bt2020
    done
}

@test "the third of three unlabelled channels is not treated as LFE" {
    run_ffmpeg -f lavfi -i color=red:64x64:d=1 -f lavfi -i 'aevalsrc=0|0|sin(2*PI*1000*t)*0.5:d=1:c=3.0' \
        -c:v libx264 -c:a pcm_s16le in.mkv
    kfade-render in.mkv --fade none -q -o out.mp4
    # A sine of amplitude 0.5 has a mean level of -9.03 dBFS.
    assert_true "($(get_level out.mp4 'pan=mono|c0=c2') + 9.03)^2 < 0.25"
    # A normalised stereo downmix gives the centre a gain of 0.707 / 1.707, or -7.66 dB.
    kfade-render "$DAWN" --size 16x16 --audio in.mkv -s 1 --fade none -q -o out.mp4
    assert_true "($(get_level out.mp4 anull) + 16.69)^2 < 0.25"
}

@test "a non-finite float sample exits 3 and names its file" {
    run_ffmpeg -f lavfi -i sine=d=0.5 valid.wav
    for sample in 'f32le \0\0\xc0\x7f' 'f32le \0\0\x80\xff' 'f32le \xff\xff\x7f\x7f' \
        'f64le \0\0\0\0\0\0\xf8\x7f'; do
        run_ffmpeg -f lavfi -i sine=d=0.5 -ac 2 -c:a "pcm_${sample% *}" invalid.wav
        write_bytes invalid.wav $(($(find_offset invalid.wav data) + 8 + 80008)) "${sample#* }"
        for output in out.mp4 out.webm; do
            assert_error 3 'invalid.wav: ' kfade-render "$DAWN" --size 16x16 --audio valid.wav \
                --audio invalid.wav -s 1 -q -o $output
            [ ! -e $output ]
        done
    done
}

# measure_image_psnr IMAGE REFERENCE
measure_image_psnr() {
    ffmpeg -nostdin -i "$1" -i "$2" -lavfi psnr -f null - 2>&1 | grep -oP 'average:\K\S+' | sed s/inf/99/
}

@test "chroma siting is rotated with the picture" {
    # The luma is flat, so only the position of the chroma pattern matters.
    local pattern='geq=128:128+40*sin(X*0.9+Y*0.3):128+40*sin(Y*0.9-X*0.3)'
    for siting in left topleft; do
        run_ffmpeg -f lavfi -i "color=s=64x48:r=10:d=2,format=yuv420p,$pattern" -chroma_sample_location $siting \
            -crf 1 -g 5 stored.mp4
        kfade-render stored.mp4 --fade none --frames 0 -q -o stored.png
        for rotation in '90 transpose=cclock' '180 hflip,vflip' '270 transpose=clock'; do
            echo "$siting $rotation"
            run_ffmpeg -i stored.mp4 -c copy -metadata:s:v "rotate=${rotation% *}" in.mp4
            run_ffmpeg -i stored.png -vf "${rotation#* }" expected.png
            kfade-render in.mp4 --fade none --frames 0 -q -o actual.png
            assert_true "$(measure_image_psnr actual.png expected.png) > 40"
            # A splice encodes the trimmed GOP in the stored orientation and siting.
            assert_stderr_contains 0 copied kfade-render in.mp4 --trim 0.2- --fade none -o spliced.mp4
            kfade-render spliced.mp4 --fade none --frames 0 -q -o actual.png
            assert_true "$(measure_image_psnr actual.png expected.png) > 33"
        done
    done
}
