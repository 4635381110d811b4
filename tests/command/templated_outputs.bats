#!/usr/bin/env bats
# An output whose path came from {name} or {dir} replaces only a file that kfade-render wrote.
load ../support/command

render_album() {
    kfade-render -q --each album --size 16x16 --fps 1 -s 1 "$@"
}

create_album() {
    mkdir album
    run_ffmpeg -i "$DAWN" -s 32x32 album/IMG_1.jpg
}

@test "a user's file is not overwritten, and an earlier output is, in every format" {
    create_album
    mkdir out
    for extension in mov mp4 webm gif webp apng png hash; do
        path=out/IMG_1.$extension
        if [ $extension = hash ]; then
            echo 'made by kfade-render' >$path
        else
            run_ffmpeg -i album/IMG_1.jpg -fflags +bitexact -metadata title=kfade-render $path
        fi
        cp $path original
        assert_stderr_contains 4 "$path: was not written by kfade-render" render_album -o "out/{name}.$extension"
        cmp original $path
        : >$path
        render_album -o "out/{name}.$extension"
        cp $path first
        render_album -o "out/{name}.$extension" --color red --fade out
        assert_equal "$(get_exit_status cmp -s first $path)" 1
    done
}

@test "a Live Photo's video survives {name}, {dir} and a job line" {
    create_album
    run_ffmpeg -i album/IMG_1.jpg album/IMG_1.mov
    echo album/IMG_1.jpg >list
    before=$(hash_directory album)
    assert_stderr_contains 4 'was not written' render_album -o 'album/{name}.mov'
    assert_stderr_contains 4 'was not written' render_album -o 'album/{dir}/IMG_1.mov'
    assert_stderr_contains 4 'was not written' kfade-render --batch list -o 'album/{name}.mov'
    render_album -o 'album/{name}.mov' --skip-existing
    assert_equal "$(hash_directory album)" "$before"
    render_album -o album/IMG_1.mov
    assert_equal "$(probe_stream album/IMG_1.mov v width)" 16
}

@test "a user's edit of an earlier output is not overwritten" {
    create_album
    for extension in mov mp4 webm; do
        render_album -o "out/{name}.$extension"
        run_ffmpeg -i out/IMG_1.$extension -vf hflip edit.$extension
        cp edit.$extension out/IMG_1.$extension
        assert_stderr_contains 4 'was not written' render_album -o "out/{name}.$extension"
        cmp edit.$extension out/IMG_1.$extension
    done
}

@test "--update does not replace a user's image that {name} selected" {
    create_album
    mkdir golden
    cp "$DAWN" golden/IMG_1.png
    assert_stderr_contains 2 'was not written' render_album --check 'golden/{name}.png' --update
    cmp "$DAWN" golden/IMG_1.png
    render_album --check golden/IMG_1.png --update
    render_album --check 'golden/{name}.png' --update --fade out
    render_album --check 'golden/{name}.png' --fade out
}
