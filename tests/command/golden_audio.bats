#!/usr/bin/env bats
# Comparison of audio tracks.
load ../support/command
load ../support/golden

# mux_audio OUTPUT AUDIO_SOURCE [OPTION...]: adds a lavfi audio source to the same 1 s of video.
mux_audio() {
    [ -e video.mp4 ] || run_ffmpeg -f lavfi -i testsrc2=64x36:r=10:d=1 -pix_fmt yuv420p video.mp4
    run_ffmpeg -i video.mp4 -f lavfi -i "$2" -c:v copy "${@:3}" "$1"
}

@test "differences in level, pitch, timing, duration and channel count of lossy audio are detected" {
    mux_audio tone.mp4 sine=440:d=1
    while IFS='|' read -r source message; do
        mux_audio other.mp4 "$source"
        assert_stderr_contains 1 "audio track 1: $message" kfade-compare tone.mp4 other.mp4
        assert_stderr_contains 1 'audio track 1' kfade-compare other.mp4 tone.mp4 --min-psnr 30
    done <<'END'
sine=440:d=1,volume=0|channel 1 differs at 0.00 s
sine=440:d=1,volume=-3dB|channel 1 differs at 0.00 s
sine=466:d=1|channel 1 differs at 0.00 s
sine=440:d=1,volume=0:enable='between(t,0.5,0.55)'|channel 1 differs at 0.5
sine=440:d=0.9,adelay=100|channel 1 differs at 0.00 s
sine=440:d=0.8|expected a duration of 1
sine=440:d=1.2|expected a duration of 1
sine=440:d=1,aformat=channel_layouts=stereo|expected a channel count of 1, got 2
END
    kfade-compare tone.mp4 other.mp4 --update
    cmp tone.mp4 other.mp4
}

@test "the same audio passes in any codec and container" {
    for source in sine=440:d=1 anoisesrc=d=1:c=pink:seed=1 anoisesrc=d=1:a=0.3:seed=1; do
        mux_audio pcm.mov "$source" -c:a pcm_s16le
        mux_audio aac.mp4 "$source" -b:a 96k
        mux_audio opus.mkv "$source" -c:a libopus -b:a 96k
        run_ffmpeg -i aac.mp4 -c copy aac.mkv
        run_ffmpeg -i aac.mp4 -c copy aac.ts
        for file in aac.mp4 opus.mkv aac.mkv aac.ts; do
            assert_stderr_contains 0 '10 frames equal' kfade-compare pcm.mov "$file"
        done
    done
}

@test "lossless audio must match in every sample" {
    mux_audio pcm.mov 'aevalsrc=sin(3000*t)/2:d=1' -c:a pcm_s16le
    run_ffmpeg -i pcm.mov -c:v copy -c:a flac flac.mkv
    kfade-compare pcm.mov flac.mkv
    mux_audio changed.mov 'aevalsrc=sin(3000*t)/2+eq(n\,44099)/32768:d=1' -c:a pcm_s16le
    assert_stderr_contains 1 'audio track 1: channel 1 differs at 0.98 s' kfade-compare pcm.mov changed.mov
    run_ffmpeg -i pcm.mov -c:v copy -af atrim=end_sample=44099 -c:a pcm_s16le short.mov
    assert_stderr_contains 1 'expected a duration of 1 s, got 0.999977 s' kfade-compare pcm.mov short.mov
}

@test "every track and every channel is compared" {
    mux_audio one.mp4 'aevalsrc=sin(3000*t)/2|sin(5000*t)/2:d=1'
    mux_audio left.mp4 'aevalsrc=sin(3000*t)/2|0:d=1'
    run_ffmpeg -i one.mp4 -map 0 -map 0:a -c copy two.mp4
    run_ffmpeg -i one.mp4 -i left.mp4 -map 0 -map 1:a -c copy changed.mp4
    assert_stderr_contains 1 'audio tracks: expected 2, got 1' kfade-compare two.mp4 one.mp4
    assert_stderr_contains 1 'audio track 2: channel 2 differs' kfade-compare two.mp4 changed.mp4
    assert_stderr_lacks 'audio track 1'
}

@test "--check compares the audio that --out would write" {
    create_solid_image in.png red 64x36
    run_ffmpeg -f lavfi -i sine=440:d=1 tone.wav
    run_ffmpeg -f lavfi -i sine=660:d=1 other.wav
    for file in x.mp4 x.webm x.mov; do
        render_fade --audio tone.wav -o $file
        render_fade --audio tone.wav --check $file --min-psnr 30
        render_fade --audio tone.wav --check $file --min-psnr 30 --frames 10-19
        assert_stderr_contains 1 'audio track 1: channel 1' render_fade --audio other.wav --check $file --min-psnr 30
        assert_stderr_contains 1 'audio track 1' render_fade --audio other.wav --check $file --min-psnr 30 --frames 10-19
    done
    render_fade --audio tone.wav --frames 10-19 -o part.mp4
    render_fade --audio tone.wav --frames 10-19 --check part.mp4 --min-psnr 30
    kfade-render x.mp4 --fade-out 0.3 -o clip.mp4
    kfade-render x.mp4 --fade-out 0.3 --check clip.mp4 --min-psnr 30
    # Y4M cannot store audio, so none is expected.
    kfade-render x.mp4 -o - >clip.y4m
    kfade-render x.mp4 --check clip.y4m --min-psnr 30
}
