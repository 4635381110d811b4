# shellcheck disable=SC2154 # assert_error sets err
load ../support/command

create_image() {
    run_ffmpeg -i "$DAWN" -s 64x36 in.png
}

@test "invalid audio is rejected, and the existing output is preserved" {
    create_image
    run_ffmpeg -f lavfi -i anoisesrc=d=4:seed=1 a.wav a.mp3 a.flac a.m4a a.ogg a.opus a.mka
    for source in a.*; do
        head -c $(($(stat -c %s "$source") / 2)) "$source" >"cut.${source#a.}"
    done
    cp a.flac corrupt.flac
    cp a.ogg corrupt.ogg
    dd if=/dev/zero of=corrupt.flac bs=999 seek=60 count=9 conv=notrunc status=none
    dd if=/dev/zero of=corrupt.ogg bs=999 seek=9 count=12 conv=notrunc status=none
    printf 'ffconcat version 1.0\nfile a.wav\n' >list.wav
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.mp3\n#EXT-X-ENDLIST\n' >list.m3u8
    touch empty.mp3
    echo old >x.mp4
    for invalid in cut.* corrupt.* list.* empty.mp3 in.png absent.ogg; do
        assert_error 3 "$invalid" kfade-render in.png --audio "$invalid" -o x.mp4
    done
    assert_error 3 'truncated' kfade-render in.png --audio cut.opus -s audio -o x.mp4
    assert_error 3 absent.ogg kfade-render in.png --audio a.wav --audio absent.ogg -s 1 -o x.mp4
    assert_stdout old cat x.mp4
}

@test "audio options are rejected without usable audio" {
    create_image
    run_ffmpeg -f lavfi -i sine=d=0.01 a.wav
    assert_error 2 'cannot store audio' kfade-render in.png --audio a.wav -o f/
    assert_error 2 'add --audio' kfade-render in.png -s audio -o x.mp4
    assert_error 2 'add --audio' kfade-render in.png --audio-loop -o x.mp4
    assert_error 3 'too short to repeat' kfade-render in.png --audio a.wav --audio-loop -o x.mp4
}

get_notes() {
    kfade-render in.png --audio a.wav --json -o x.mp4 "$@" | grep -oP '"notes": ?\[\K[^]]*'
}

@test "audio that is longer or shorter than the video produces a note" {
    create_image
    run_ffmpeg -f lavfi -i sine=d=2 a.wav
    [[ $(get_notes -s 1) == *'a.wav: is cut where the video ends, at 1.0 s; --seconds audio'* ]]
    [[ $(get_notes -s 3.5) == *'a.wav: ends 1.5 s before the video does; --audio-loop'* ]]
    for options in '-s 2' '-s 2.9' '-s audio --fps 0.7 --fade none' '-s 5 --audio-loop' '-s 2 --frames 0-9'; do
        # shellcheck disable=SC2086
        assert_stdout '' get_notes $options
    done
}

@test "corrupt audio in a clip is rejected, and the suggested --trim avoids it" {
    run_ffmpeg -f lavfi -i testsrc2=176x144:10:d=4 -f lavfi -i anoisesrc=d=4:seed=1 in.mp4
    offset=$(ffprobe -v error -select_streams a -show_entries packet=pos -of csv=p=0 in.mp4 | sed -n 130p)
    head -c 99 /dev/zero | tr '\0' '\325' | dd of=in.mp4 bs=1 seek="$offset" conv=notrunc status=none
    assert_error 3 'in.mp4: corrupt at 2.' kfade-render in.mp4 -o x.mp4
    [[ ! -e x.mp4 && $err == *--mute* ]]
    kfade-render in.mp4 --trim "$(grep -oP -- '--trim \K[-\d.]+' <<<"$err")" -o x.mp4
    kfade-render in.mp4 --trim 3- -o x.mp4
    kfade-render in.mp4 --mute -o x.mp4
}
