#!/usr/bin/env bats
# Words that resemble an option or a comment, but are a value or a file name.
load ../support/command

# get_seconds OPTION...: the duration of each job.
get_seconds() {
    kfade-render --size 64x36 --dry-run --json "$@" | jq .seconds | paste -sd' '
}

@test "a value may start with two hyphens unless it has an option's syntax" {
    for title in '--- End ---' '-- Anon' '--End--' '---'; do
        kfade-render -q --title "$title" --size 64x36 -s 0.1 -o separate.hash
        kfade-render -q --title="$title" --size 64x36 -s 0.1 --check separate.hash
    done
    echo "--title '--- End ---' --seconds 2" >list
    assert_stdout 2 get_seconds --slides list -o x.mp4
    for word in --seconds --seconds=2 --no-such-option --; do
        assert_error 2 '--title: has no value' kfade-render --title $word -o x.mp4
    done
}

@test "a slide line that starts with an existing file name is not a comment" {
    mkdir slides
    for name in a.png '#1.png' '#2 b.png' 'c #3.png' '#'; do cp "$DAWN" "slides/$name"; done
    printf '%s\n' '#1.png --seconds 2 # first' '#a.png --seconds 100' '# a comment' \
        '#2\ b.png --seconds 4' 'c\ #3.png --seconds 8' >slides/list
    assert_stdout 14 get_seconds --slides slides/list -o x.mp4
    printf '%s\n' a.png '#2 b.png --seconds 4' >slides/list
    assert_error 2 'list:2: #2 b.png --seconds 4: no such file' kfade-render --slides slides/list -o x.mp4
}

@test "an existing file name does not start a comment in a job line" {
    cp "$DAWN" a.png
    cp "$DAWN" '#1.png'
    printf '%s\n' '#1.png -s 2 -o 1.mp4' '#a.png -o 2.mp4' '-o 3.mp4 a.png #1.png #4.png' >list
    assert_stdout '2 10' get_seconds --batch list -j 1
}
