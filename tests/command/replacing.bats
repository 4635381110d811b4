#!/usr/bin/env bats
# Which files a render may replace or remove, and what a replaced file keeps.
load ../support/command

# render_frames COUNT OUTPUT [OPTION]...
render_frames() {
    kfade-render -q "$DAWN" --size 16x16 --fps 1 -s "$1" -o "${@:2}"
}

list_names() {
    (cd "$1" && echo *)
}

@test "an input is never overwritten" {
    cp "$DAWN" in.png
    ln in.png hard.png
    ln -s in.png soft.png
    for output in ./in.png hard.png soft.png; do
        assert_error 2 'is an input' kfade-render in.png --frames 3 -o $output
    done
    assert_error 2 'is an input' kfade-render in.png --frames 3 --check soft.png --update
    # shellcheck disable=SC2094 # the mistake under test
    assert_error 2 'is an input' kfade-render - --frames 3 -o in.png <in.png
    touch x.mp4
    assert_error 2 'is an input' kfade-render in.png --audio x.mp4 -o x.mp4
    cmp "$DAWN" in.png
}

@test "an input is never replaced or removed as a frame, even through a link" {
    render_frames 4 f/
    ln f/frame_000001.png hard.png
    ln -s f/frame_000003.png soft.png
    before=$(hash_directory f)
    for input in f/frame_000003.png hard.png soft.png f; do
        assert_error 2 'is an input' kfade-render $input --fps 1 -s 4 -o f/
        [ $input = f ] || assert_error 2 'is an input' kfade-render $input --fps 1 -s 1 -o f/
    done
    cp "$DAWN" f/title.png
    assert_error 2 'is an input' kfade-render f -o f/
    rm f/title.png
    printf '%s\n' "$DAWN -o first.hash" 'hard.png -o f/' >./jobs
    assert_error 2 'jobs:2: hard.png: is an input' kfade-render --batch jobs
    [ ! -e first.hash ]
    assert_equal "$(hash_directory f)" "$before"
}

@test "only stale frames of the same sequence are removed" {
    render_frames 2 'o/img11%04d.png'
    render_frames 3 'o/img1%04d.png'
    render_frames 1 'o/img1%04d.png'
    assert_equal "$(list_names o)" 'img10000.png img110000.png img110001.png'

    render_frames 1 s/shot2024.png
    cp "$DAWN" s/shot4.png
    render_frames 4 's/shot%d.png'
    render_frames 2 's/shot%d.png'
    assert_equal "$(list_names s)" 'shot0.png shot1.png shot2024.png shot4.png'
}

@test "stale frame removal skips another sequence whose names match the pattern" {
    render_frames 2 'o/a11%d.png'
    render_frames 10 'o/a1%d.png'
    render_frames 9 'o/a1%d.png'
    assert_equal "$(list_names o)" 'a10.png a11.png a110.png a111.png a12.png a13.png a14.png a15.png a16.png a17.png a18.png'
    render_frames 2 plain/
    assert_equal "$(run_ffmpeg -err_detect crccheck+explode -i o/a111.png -f md5 -)" \
        "$(run_ffmpeg -i plain/frame_000001.png -f md5 -)"

    render_frames 13 'p/b%d.png'
    render_frames 1 'p/b1%d.png'
    [ -e p/b12.png ]
}

@test "a read-only output is not replaced or removed" {
    render_frames 3 f/
    render_frames 3 x.hash
    chmod a-w x.hash f/frame_000002.png
    before=$(hash_directory .)
    assert_error 4 'x.hash: is read-only' render_frames 2 x.hash
    assert_error 4 'frame_000002.png: is read-only' render_frames 3 f/ --color red
    assert_error 4 'frame_000002.png: is read-only' render_frames 2 f/
    render_frames 3 x.hash --skip-existing
    assert_equal "$(hash_directory .)" "$before"
}

@test "a replaced file keeps its link and its mode" {
    touch real.mp4
    chmod 600 real.mp4
    ln -s real.mp4 link.mp4
    render_frames 3 link.mp4
    [ -L link.mp4 ]
    assert_equal "$(stat -c %a real.mp4) $(probe_stream real.mp4 v nb_read_frames)" '600 3'
    umask 022
    render_frames 3 new.mp4
    assert_equal "$(stat -c %a new.mp4)" 644
}

@test "a file that root replaces keeps its owner" {
    render_frames 2 f/
    render_frames 2 x.hash
    chown 1234:4321 x.hash f/* || skip 'only root can change file ownership'
    render_frames 2 f/ --color red
    render_frames 3 x.hash
    assert_equal "$(stat -c %u:%g x.hash f/* | uniq)" 1234:4321
    grep -q 'frames 3' x.hash
}

@test "a dangling link is written through" {
    mkdir links
    ln -s ../far/x.hash links/second.hash
    ln -s links/second.hash first.hash
    ln -s "$PWD/far/frames" directory
    render_frames 3 first.hash
    render_frames 1 directory/
    [[ -L first.hash && -L links/second.hash && -L directory ]]
    grep -q 'frames 3' far/x.hash
    assert_equal "$(list_names far/frames)" frame_000000.png

    ln -s loop.hash loop.hash
    ln -s nowhere far/frames/frame_000001.png
    assert_error 4 'dangling symbolic link' render_frames 3 loop.hash
    assert_error 4 'dangling symbolic link' render_frames 2 directory/
}

@test "--skip-existing skips no check and replaces no golden" {
    for golden in g.hash g/ 'p/x%d.png'; do
        job=(kfade-render "$DAWN" --size 16x16 -s 0.1 --check "$golden" --skip-existing)
        "${job[@]}" --update
        before=$(hash_directory .)
        assert_stderr_contains 1 differ "${job[@]}" --color red
        assert_stderr_contains 1 differ "${job[@]}" --color red --update
        assert_equal "$(hash_directory .)" "$before"
    done
}

@test "--skip-existing fails a job whose input is missing" {
    cp "$DAWN" in.png
    run_ffmpeg -f lavfi -i sine=d=0.1 a.wav
    job=(kfade-render in.png --size 16x16 -s 0.1 --audio a.wav -o x.mp4 --skip-existing)
    "${job[@]}"
    assert_stderr_contains 0 'skipped, as it exists' "${job[@]}"
    rm a.wav
    assert_error 3 'a.wav: cannot read' "${job[@]}"
    rm in.png
    assert_error 3 'in.png: cannot read' "${job[@]}"
}
