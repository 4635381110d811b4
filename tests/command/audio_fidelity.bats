#!/usr/bin/env bats
# Decoded audio, compared with the formula of its source.
load ../support/command

# create_tone_clip FILE SAMPLE_RATE LAYOUT EXPRESSION OPTION...: 2 s at 10 fps.
create_tone_clip() {
    run_ffmpeg -f lavfi -i testsrc2=64x48:r=10:d=2 -f lavfi -i "aevalsrc=$4:s=$2:c=$3:d=2" \
        -c:v libx264 -preset ultrafast -pix_fmt yuv420p "${@:5}" "$1"
}

# measure_max_error VIDEO EXPRESSION START END: the greatest difference in any channel.
measure_max_error() {
    ffmpeg -nostdin -i "$1" -vn -af "aeval=val(ch)-$2:c=same,atrim=$3:$4,astats" -f null - 2>&1 |
        awk '/M(in|ax) level/ { error = $NF < 0 ? -$NF : $NF; if (max == "" || error > max) max = error } END { print max }'
}

@test "AAC keeps the amplitude of a loud tone" {
    local variant rate layout frequency tolerance
    for variant in '48000 mono 440 0.03' '44100 stereo 1000 0.03' '48000 stereo 60 0.03' \
        '22050 mono 440 0.03' '48000 5.1 60 0.1'; do
        read -r rate layout frequency tolerance <<<"$variant"
        local tone="0.9*sin(2*PI*$frequency*n/s)"
        create_tone_clip in.mkv "$rate" "$layout" "$tone" -c:a libvorbis -q:a 10 -avoid_negative_ts disabled
        kfade-render in.mkv --fade-in 0.2 --fade-out 0.2 -q -o out.mp4
        assert_equal "$(probe_stream out.mp4 a codec_name,sample_rate)" "aac,$rate"
        assert_true "$(measure_max_error out.mp4 "$tone" 0.3 1.7) < $tolerance"
    done
}

@test "joined --frames parts have continuous audio" {
    local rate range tone='0.4*cos(2*PI*440*n/s)'
    for rate in 48000 44100; do
        create_tone_clip in.mp4 $rate mono "$tone" -b:a 128k
        for range in 0-6 7-12 13-19; do
            kfade-render in.mp4 --fade-in 0.2 --fade-out 0.2 --frames $range -q -o "part-$range.mp4"
        done
        kfade-render part-{0-6,7-12,13-19}.mp4 --crossfade 0 --fade none -q -o out.mp4
        assert_true "$(measure_max_error out.mp4 "$tone" 0.3 1.7) < 0.01"
    done
    # Parts that are not consecutive have a ramp at the cut.
    kfade-render part-{0-6,13-19}.mp4 --crossfade 0 --fade none -q -o out.mp4
    assert_true "$(measure_max_error out.mp4 0 0.6998 0.7002) < 0.05"
}

@test "joined WebM parts have continuous audio, in sync with the video" {
    local range tone='0.4*cos(2*PI*440*n/s)'
    create_tone_clip in.mkv 48000 mono "$tone" -c:a flac
    for range in 0-6 7-19; do
        kfade-render in.mkv --fade none --frames $range -q -o "part-$range.webm"
    done
    assert_silent kfade-render part-{0-6,7-19}.webm --crossfade 0 --fade none -q -o out.mp4
    assert_true "$(measure_max_error out.mp4 "$tone" 0.1 1.9) < 0.06"
}

@test "--normalize gives joined MKV parts one gain, and no ramp at the cut" {
    local range tone="'if(lt(t,1),0.1,0.2)*cos(2*PI*1000*t)'"
    create_tone_clip in.mkv 48000 mono "$tone" -c:a flac
    for range in 0-6 7-19; do
        kfade-render in.mkv --fade none --frames $range -q -o "part-$range.mkv"
    done
    assert_silent kfade-render part-{0-6,7-19}.mkv --normalize --crossfade 0 --fade none -q -o out.mkv
    # A mono 1 kHz tone of amplitude 1 measures -3.01 LUFS. The mean squared amplitude is 0.025.
    assert_true "$(measure_max_error out.mkv "$tone*10^(-12.99/20)/sqrt(0.025)" 0.1 1.9) < 0.003"
}

@test "consecutive trims of a clip have continuous audio" {
    local tone='0.4*cos(2*PI*440*n/s)'
    # At this rate, packets do not start on Matroska's 1 ms timestamps.
    create_tone_clip in.mkv 44100 mono "$tone" -c:a flac
    printf 'in.mkv --trim %s\n' 0-0.7 0.7-1.3 1.5-2 >slides.txt
    kfade-render --slides slides.txt --crossfade 0 --fade none -q -o out.mp4
    assert_true "$(measure_max_error out.mp4 "$tone" 0.1 1.2) < 0.01"
    assert_true "$(measure_max_error out.mp4 0 1.2998 1.3002) < 0.05"
}

@test "consecutive trims of Vorbis audio are continuous" {
    local tone='0.4*cos(2*PI*440*n/s)'
    create_tone_clip in.mkv 48000 mono "$tone" -c:a libvorbis -q:a 8
    printf 'in.mkv --trim %s\n' 0-0.7 0.7-1.1 1.1-1.6 1.6-2 >slides.txt
    kfade-render --slides slides.txt --crossfade 0 --fade none -q -o out.mp4
    assert_true "$(measure_max_error out.mp4 "$tone" 0.1 1.9) < 0.02"
}

@test "float samples over full scale are limited in MP4 with a note, and are kept in MOV" {
    # The amplitude is 2 until 0.5 s, and then 0.95, which is above the ceiling of a mix.
    local tone='sin(2*PI*440*n/s)' options=(--fade none --reencode)
    create_tone_clip in.mkv 48000 mono "'if(lt(t,0.5),2,0.95)*$tone'" -c:a pcm_f32le
    assert_stderr_contains 0 'audio track 1 exceeds full scale by 6.0 dB, so its peaks are limited' \
        kfade-render in.mkv "${options[@]}" -o out.mp4
    # Clipping would give an error of 0.5.
    assert_true "$(measure_max_error out.mp4 "$tone" 0 0.45) < 0.001"
    assert_true "$(measure_max_error out.mp4 "0.95*$tone" 1.5 1.9) < 0.00001"
    assert_silent kfade-render in.mkv "${options[@]}" --codec h264 -q -o out.mov
    assert_true "$(measure_max_error out.mov "2*$tone" 0 0.45) < 0.00001"
}
