#!/usr/bin/env bats
# shellcheck disable=SC2086 # a job is several words
# shellcheck disable=SC2154 # capture_output sets out and err
load ../support/command

setup_file() {
    run_ffmpeg -i "$DAWN" -s 32x18 "$BATS_FILE_TMPDIR/a.png" -vf hflip,scale=32:18 "$BATS_FILE_TMPDIR/b.png"
}

copy_inputs() {
    cp "$BATS_FILE_TMPDIR"/?.png .
}

assert_rebuilds() {
    capture_output kfade-render --if-changed --json "$@"
    [[ $status == 0 && $out != *skipped* ]] || report_mismatch 'a render' "$@"
    assert_skips "$@"
}

assert_skips() {
    assert_stderr_contains 0 'nothing has changed' kfade-render --if-changed "$@"
}

# Changes one byte near the end of a file, and keeps its size and mtime.
modify_byte() {
    touch -r "$1" stamp
    printf '\x55' | dd of="$1" bs=1 seek=$(($(stat -c %s "$1") - 3)) conv=notrunc status=none
    touch -r stamp "$1"
}

@test "inputs are compared by content, not by mtime" {
    copy_inputs
    assert_rebuilds a.png -s 0.1 -o x.hash
    touch -d tomorrow a.png
    assert_skips a.png -s 0.1 -o x.hash
    cp b.png a.png
    touch -d 2001-01-01 a.png
    assert_rebuilds a.png -s 0.1 -o x.hash
    kfade-render b.png -s 0.1 --check x.hash
    rm a.png
    assert_error 3 'a.png: cannot read' kfade-render --if-changed a.png -s 0.1 -o x.hash
}

@test "adding or reordering a directory's files triggers a rebuild" {
    copy_inputs
    mkdir p
    cp a.png b.png p
    assert_rebuilds p -s 1 -o x.hash
    mv p/a.png p/c.png
    assert_rebuilds p -s 1 -o x.hash
    cp a.png p/d.png
    assert_rebuilds p -s 1 -o x.hash
}

@test "only options that affect the output trigger a rebuild" {
    copy_inputs
    for options in '-s 0.1' '-s 0.2' '-s 0.2 --color red' '-s 0.2 --wipe left' '-s 0.2 --wipe up' \
        '-s 0.2 --frames 1' '-s 0.1'; do
        assert_rebuilds a.png $options -o x.hash
    done
    assert_skips --seconds=0.1 --out ./x.hash a.png --json --dry-run
    assert_stderr_contains 0 '1 skipped' kfade-render --each a.png -s 0.1 -o x.hash --if-changed -j 3
}

@test "a changed audio, slide list, wipe or font file triggers a rebuild" {
    copy_inputs
    run_ffmpeg -f lavfi -i sine=d=12 long.wav
    cp "$(fc-match -f '%{file}' sans-serif)" font.ttf
    cp b.png wipe.png
    echo 'a.png --caption A' >list
    job='--slides list -s 0.1 --audio long.wav --wipe wipe.png --font font.ttf -o x.mp4'
    assert_rebuilds $job
    for change in 'modify_byte long.wav' 'sed -i s/A/B/ list' 'cp a.png wipe.png' 'cp b.png a.png' \
        'truncate -s +4 font.ttf'; do
        $change
        assert_rebuilds $job
    done
}

@test "a changed clip or sequence frame triggers a rebuild" {
    copy_inputs
    mkdir s
    cp a.png s/1.png
    cp a.png s/2.png
    run_ffmpeg -i s/%d.png -pix_fmt yuv420p clip.mp4
    for input in s/%d.png '--sequence s' clip.mp4; do assert_rebuilds $input --fade none -o x.hash; done
    run_ffmpeg -i b.png -pix_fmt yuv420p clip.mp4
    assert_rebuilds clip.mp4 --fade none -o x.hash
    for change in true 'cp b.png s/2.png' 'cp b.png s/3.png'; do
        $change
        assert_rebuilds s/%d.png --fade none -o x.hash
        assert_rebuilds --sequence s --fade none -o y.hash
    done
}

@test "a changed file name triggers a rebuild if a caption uses it, and a changed mtime does not" {
    copy_inputs
    mkdir p
    mv a.png p
    assert_rebuilds p -s 0.1 --caption '{name} {date}' -o x.hash
    mv p/a.png p/b.png
    assert_rebuilds p -s 0.1 --caption '{name} {date}' -o x.hash
    touch -d 2001-01-01 p/b.png
    assert_skips p -s 0.1 --caption '{name} {date}' -o x.hash
}

@test "a changed overlay file, or a modifier that moves to another overlay, triggers a rebuild" {
    copy_inputs
    cp a.png logo.png
    assert_rebuilds a.png -s 0.1 --overlay logo.png --position top --overlay b.png -o x.hash
    assert_rebuilds a.png -s 0.1 --overlay logo.png --overlay b.png --position top -o x.hash
    cp b.png logo.png
    assert_rebuilds a.png -s 0.1 --overlay logo.png --overlay b.png --position top -o x.hash
}

@test "a change to the file that a font name resolves to triggers a rebuild" {
    copy_inputs
    mkdir fonts
    cp "$(fc-match -f '%{file}' 'DejaVu Sans')" fonts/font.ttf
    printf '<fontconfig><dir>%s/fonts</dir><cachedir>%s/cache</cachedir></fontconfig>' "$PWD" "$PWD" >fonts.conf
    export FONTCONFIG_FILE=$PWD/fonts.conf
    for options in '--text a' '--title a --font sans'; do
        assert_rebuilds a.png -s 1 $options -o x.hash
        printf '\0\0\0\0' >>fonts/font.ttf
        assert_rebuilds a.png -s 1 $options -o x.hash
    done
}

@test "a removed or modified output is rebuilt with the same bytes" {
    copy_inputs
    for output in x.mp4 '' x%d.png; do
        rm -rf o plain
        kfade-render a.png -s 0.1 -o plain/$output
        assert_rebuilds a.png -s 0.1 -o o/$output
        files=(o/*)
        for change in "rm ${files[0]}" "modify_byte ${files[-1]}" "kfade-render a.png -s 0.2 -o o/$output"; do
            $change
            assert_rebuilds a.png -s 0.1 -o o/$output
            assert_equal "$(hash_directory o)" "$(hash_directory plain)"
        done
    done
    cp o/x2.png o/x3.png
    assert_rebuilds a.png -s 0.1 -o o/x%d.png
    assert_equal "$(hash_directory o)" "$(hash_directory plain)"
}

@test "a missing, corrupt or other-version build stamp triggers a rebuild" {
    copy_inputs
    assert_rebuilds a.png -s 0.1 -o x.hash
    stamp_file=$(echo .kfade-records/*)
    [[ $(<"$stamp_file") =~ ^kfade-record\ 1.job\ [0-9a-f]{32}.frames\ 0\ 0\ 0.output\ [0-9a-f]{32}$ ]]
    for change in rm 'truncate -s 0' 'truncate -s -2' modify_byte 'sed -i 1s/1/2/' 'cp a.png'; do
        $change "$stamp_file"
        assert_rebuilds a.png -s 0.1 -o x.hash
    done
    rm -r .kfade-records
    touch .kfade-records
    assert_stderr_contains 0 'cannot write its build stamp' kfade-render --if-changed a.png -s 0.1 -o x.hash
}

@test "build stamps stay valid after the tree is moved" {
    mkdir -p here/in/deep
    (cd here/in && copy_inputs && mv b.png deep && run_ffmpeg -f lavfi -i sine=d=0.1 ../a.wav)
    render_each() {
        kfade-render --each -r "$1/in" -s 0.1 --audio "$1/a.wav" -o "$1/out/{dir}/{name}.mp4" \
            --if-changed
    }
    assert_stderr_contains 0 '2 done' render_each "$PWD/here"
    cp -r here there
    rm -r here
    assert_stderr_contains 0 '0 done, 2 skipped' render_each "$PWD/there"
    cp there/in/a.png there/in/deep/b.png
    assert_stderr_contains 0 '1 done, 1 skipped' render_each there
}

@test "SIGKILL at any call leaves no stale build stamp" {
    copy_inputs
    for ((call_index = 1; ; call_index++)); do
        kfade-render -q --if-changed a.png -s 0.067 -o o/
        exit_status=$(get_exit_status env LD_PRELOAD="$BUILD/lib/libfaults.so" FAULT_COUNTER=calls \
            FAULT=kill-both FAULT_AT=$call_index kfade-render -q --if-changed b.png -s 0.067 -o o/)
        input=$([ $((call_index % 2)) = 0 ] && echo a || echo b).png
        kfade-render -q --if-changed $input -s 0.067 -o o/
        kfade-render -q $input -s 0.067 --check o
        [ "$exit_status" != 0 ] || break
    done
    [ $call_index -gt 10 ]
}

@test "hosts that share a directory preserve each other's build stamps" {
    copy_inputs
    for i in 0 1 2 3; do
        printf '%s\n' "a.png --frames $i -o o/" "b.png -o o/$i.hash" | tee -a jobs |
            LD_PRELOAD=$BUILD/lib/libfaults.so FAULT_LOCAL_LOCKS=1 \
                kfade-render --batch - -s 0.2 --if-changed &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    assert_stderr_contains 0 '0 done, 8 skipped' kfade-render --batch jobs -s 0.2 --if-changed
}

@test "checks and piped inputs always run, and --dry-run writes no build stamp" {
    copy_inputs
    kfade-render --if-changed --dry-run a.png -o x.hash
    kfade-render --if-changed a.png -s 0.1 --check g.hash --update
    assert_stderr_contains 1 differ kfade-render --if-changed b.png -s 0.1 --check g.hash
    kfade-render --if-changed - -s 0.1 -o x.hash <a.png
    kfade-render --if-changed <(cat b.png) -s 0.1 -o x.hash
    kfade-render b.png -s 0.1 --check x.hash
    [ ! -e .kfade-records ]
}

@test "an up-to-date batch loads only the module that resolves fonts" {
    copy_inputs
    run_ffmpeg -i a.png c.jpg -pix_fmt yuv420p clip.mp4
    mkdir p
    cp c.jpg clip.mp4 p
    run_ffmpeg -f lavfi -i sine=d=0.2 a.wav
    printf '%s\n' 'c.jpg --audio a.wav -s audio -o x.mp4' 'a.png --title A -s 0.2 -o y/' \
        'clip.mp4 -o z.mp4' '--clips --sort date p -o p.hash' >./jobs
    LD_DEBUG=files kfade-render --batch jobs --if-changed 2>log
    grep -q 'lib/kfade/' log
    LD_DEBUG=files kfade-render --batch jobs --if-changed 2>log
    grep -q '0 done, 4 skipped' log
        assert_equal "$(grep -Eo 'lib/kfade/[a-z_]+|libOSMesa|libEGL|libav|libvips' log | sort -u)" lib/kfade/pango
    sed -i /--title/d ./jobs
    LD_DEBUG=files kfade-render --batch jobs --if-changed 2>log
    grep -q '0 done, 3 skipped' log
    assert_equal "$(grep -Ec 'lib/kfade/|libOSMesa|libEGL|libav|libvips' log)" 0

}
