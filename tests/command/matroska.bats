#!/usr/bin/env bats
# MKV output, and the marker by which kfade recognises its own videos.
load ../support/command

@test "MKV holds every codec, and defaults to a sole clip's, else to H.264" {
    local codec job=(kfade-render "$DAWN" --size 96x64 --fps 10 -s 0.5 -q)
    "${job[@]}" -o default.mkv
    assert_equal "$(probe_stream default.mkv v codec_name,nb_read_frames)" h264,5
    for codec in hevc av1 vp9 prores; do
        "${job[@]}" --codec $codec -o $codec.mkv
        kfade-render $codec.mkv -q -o again.mkv
        assert_equal "$(probe_stream again.mkv v codec_name,nb_read_frames)" $codec,5
    done
}

@test "MKV states the same H.264 level as MP4" {
    run_ffmpeg -f lavfi -i color=gray:176x144:r=15:d=2,noise=c0s=60:c0f=u+t -c:v ffv1 in.mkv
    kfade-render in.mkv --fade none -q -o out.mp4
    kfade-render in.mkv --fade none -q -o out.mkv
    assert_true "$(probe_stream out.mkv v level) > 11"
    assert_equal "$(probe_stream out.mkv v level)" "$(probe_stream out.mp4 v level)"
}

@test "a video is recognised without a comment tag, and a remuxed copy is not" {
    local extension
    mkdir output
    render_to() { kfade-render --each "$1.png" --size 32x32 -s 0.2 -q -o "output/{name}.$extension"; }
    cp "$DAWN" own.png && cp "$DAWN" edited.png && cp "$DAWN" old.png
    for extension in mp4 mov mkv webm; do
        render_to own
        assert_stdout '' ffprobe -v error -show_entries format_tags=comment -of default=nw=1 "output/own.$extension"
        assert_silent render_to own
        run_ffmpeg -i "output/own.$extension" -c copy "output/edited.$extension"
        assert_stderr_contains 4 'was not written by kfade-render' render_to edited
        # As kfade 1.1 marked its videos.
        run_ffmpeg -i "output/own.$extension" -c copy -map_metadata -1 -fflags bitexact \
            -metadata comment=kfade-render "output/old.$extension"
        assert_silent render_to old
    done
}

@test "MKV keeps transparency, in VP9 by default" {
    kfade-render "$DAWN" --size 32x32 --fps 10 -s 0.6 --color transparent -q -o out.mkv
    assert_equal "$(run_ffmpeg -c:v libvpx-vp9 -i out.mkv -vf alphaextract,crop=1:1 -f rawvideo - | od -An -tu1 | xargs)" '0 51 102 153 204 255'
}
