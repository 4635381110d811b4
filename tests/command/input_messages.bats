#!/usr/bin/env bats
# Messages that name an unusable input's format, or the jobs of a batch.
load ../support/command

@test "an audio file as an input suggests --audio" {
    run_ffmpeg -f lavfi -i sine=d=0.2 a.wav a.mp3 a.flac a.aac a.m4a a.ogg a.aiff
    for file in a.*; do
        assert_error 3 'give it with --audio' kfade-render "$file" -o x.hash
    done
    assert_error 3 'a.flac: is a FLAC audio file' kfade-render a.flac -o x.hash
}

@test "an unsupported input is named by its format, whatever its extension" {
    for entry in 'psd a Photoshop image' 'ppm a PPM image' 'ico an ICO image' 'hdr a Radiance HDR image'; do
        convert -size 8x8 xc:red "${entry%% *}:a.png"
        assert_error 3 "a.png: is ${entry#* }; convert it to PNG" kfade-render a.png -o x.hash
    done
    gzip <"$DAWN" >a.svgz
    assert_error 3 'a.svgz: is a gzip file' kfade-render a.svgz -o x.hash
}

@test "a batch names the jobs that it rendered again, and a dry run does not say done" {
    local batch=(kfade-render --each a.png b.png -s 0.1 -o '{name}.hash')
    convert -size 8x8 xc:red -write a.png b.png
    assert_stderr_contains 0 '2 jobs: 2 planned, 0 skipped, 0 failed' "${batch[@]}" --dry-run
    "${batch[@]}" --if-changed
    convert -size 8x8 xc:blue b.png
    assert_stderr_contains 0 '2 jobs: 1 done, 1 skipped' "${batch[@]}" --if-changed
    [[ ${err:?} == 'b.hash: 3 frames'* && $err != *a.hash* ]]
    assert_stderr_contains 0 '2 jobs: 0 planned, 2 skipped' "${batch[@]}" --if-changed --dry-run
}
