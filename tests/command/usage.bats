#!/usr/bin/env bats
# Options, messages and limits.
load ../support/command

@test "a usage error states the accepted values" {
    while IFS='|' read -r arguments message; do
        read -ra words <<<"$arguments"
        assert_error 2 "$message" kfade-render "$DAWN" -o x.mp4 "${words[@]}"
    done <<'CASES'
--secnods 5|did you mean --seconds?
--duration 60|did you mean --seconds?
--colour red|did you mean --color?
-out y.mp4|did you mean --out?
--zzzzzz|--help lists them
--ease fast|give one of linear, in, out, smooth
-s 5x|--seconds: '5x' is not valid; give seconds above 0
-s 0|above 0
-s -1|above 0
--fps nan|30000/1001
--opacity 80|from 0 to 1
--color|--color: has no value; give a CSS colour name, '#rgb'
--quiet=1|give no value
--frames 150|choose from 0 to 149
--fade-in 3 --fade-out 3|3 s + fade-out 3 s = 6 s, but picture 1 lasts 5 s
--crossfade 1 --dip 1|cannot be combined
--durations 1,2|2 given for 1 slide;
--durations 1,0|seconds above 0 for each slide
--update|add --check
-o y.mp4|--out: is given twice, as x.mp4 and y.mp4
--trim 8-2|a start and a later end
--zoom 5|from 1 to 4
--focus 50,50|fractions across and down
--wipe sideways|use left, right, up, down, iris or an image file
--caption {data}|{data} is not a placeholder; use one of {name} {date} {description}
--bit-depth 12|8, 10 or 16
--audio-loop|add --audio
CASES
    assert_error 2 'use .mp4, .webm, .mov' kfade-render "$DAWN" -o x.avi
    assert_error 2 'choose it with --frames' kfade-render "$DAWN" -o x.png
    assert_error 2 '--check: is given twice' kfade-render "$DAWN" --check a --check b
    assert_error 2 'give 8 or 16' kfade-render "$DAWN" -o f/ --bit-depth 10
    assert_error 2 'is not a video' kfade-render "$DAWN" -o f/ --codec av1
    assert_stderr_contains 2 'both need standard output' kfade-render "$DAWN" -o - --json
    assert_error 2 'no input was given' kfade-render
    assert_error 2 'add --out' kfade-render "$DAWN"
    assert_error 2 'two paths are required' kfade-compare a
    assert_error 2 '--fps: no such option' kfade-compare a b --fps 3
    assert_error 2 'add --update' kfade-compare a b --prune
    assert_stdout '' ls -A
}

@test "a job line with ambiguous or typographic syntax is rejected" {
    convert "$DAWN" -resize 32x a.png
    while IFS='|' read -r line message; do
        assert_error 2 "$message" kfade-render --batch - <<<"$line"
    done <<'CASES'
a.png -o out\clip.mp4|out\clip.mp4: has a backslash
a.png -o “my clip.mp4”|has curly quotes
a.png --out=‘x.mp4’|has curly quotes
a.png –s 2 -o x.mp4|starts with a long dash
a.png —seconds 2 -o x.mp4|starts with a long dash
a.png -o ~bob/x.mp4|another user's home
a.png -o {nmae}.mp4|{nmae} is not a placeholder
a.png -o x.mp4 -o y.mp4|is given twice
CASES
    assert_error 2 'has a no-break space' kfade-render --batch - <<<$'a.png\u00a0-o x.mp4'
    assert_error 2 '{nmae} is not a placeholder' kfade-render --each a.png -o '{nmae}.mp4'
    assert_stdout a.png ls -A
}

@test "a job line expands ~ and accepts file names with typographic characters" {
    convert "$DAWN" -resize 32x "–a’s.png"
    mkdir "my home"
    HOME="$PWD/my home" kfade-render --frames 0 --batch - <<'JOBS'
–a’s.png -o ~/x.png
–a’s.png -o '“y” – 1.png'	# after a tab, with a \n
–a’s.png -o two\ words.png
JOBS
    ls 'my home/x.png' '“y” – 1.png' 'two words.png'
    [ ! -e '~' ]
}

@test "times, sizes and durations accept every documented syntax" {
    query_plan() { kfade-render "$DAWN" "$DAWN" -o x.mp4 --dry-run --json "${@:2}" | jq -c "$1"; }
    assert_stdout 2700 query_plan .frames -s 1:30
    assert_stdout '[15,6]' query_plan '[.timeline[0].in.frames, .timeline[1].out.frames]' --fade-in 500ms --fade-out 0.2s
    assert_stdout '[60,60]' query_plan '[.timeline[].frames]' --durations 2
    assert_stdout '[15,1800]' query_plan '[.timeline[].frames]' --durations '500ms, 1:00'
    assert_stdout '[480,270]' query_plan '[.width, .height]' --size 480x
    assert_stdout '[640,360]' query_plan '[.width, .height]' --size x360
}

@test "every option is in the help and the manual, and the help fits 80 columns" {
    for program in kfade-render kfade-compare; do
        $program --help >help
        assert_true "$(wc -L <help) <= 80"
        mandoc -Tascii "$SOURCE/man/$program.1" | sed 's/.\x08//g' >manual
        $program --version | grep -qx "$program [0-9.]*"
        mapfile -t options < <(grep -oP "words='\K--.*(?=')" "$BUILD/cli/main/$program.bash" | tr ' ' '\n')
        assert_true "${#options[@]} > 10"
        for option in "${options[@]}"; do
            for file in help manual; do
                grep -qE -e "^ *(-., )?$option( |$)" $file || assert_equal "no $option" "in the $file"
            done
        done
    done
}

@test "a non-terminal gets one summary line, and a terminal gets a progress bar" {
    assert_error 0 'x.mp4: 3 frames, 1280x720, 0.1 s at 30 fps, ' kfade-render "$DAWN" -s 0.1 -o x.mp4
    assert_silent kfade-render -q "$DAWN" -s 0.1 -o x.mp4
    kfade-render "$DAWN" -s 0.1 -o x.mp4 --json >result
    assert_stdout '[0,3,true]' jq -c "[.status, .frames, .bytes == $(stat -c %s x.mp4)]" result
    kfade-render "$DAWN" -s 0.1 -o - >x.y4m 2>log
    assert_true "$(stat -c %s x.y4m) >= 4147200"
    grep -qF ' 4.1 MB, ' log
    assert_stderr_contains 3 absent kfade-render absent -o x.mp4 --json
    assert_stdout '3 string' jq -r '"\(.status) \(.error | type)"' <<<"${out:?}"
    # The reader stalls the pipe, so that the run lasts long enough to show the progress bar.
    TERM=xterm script -qec "kfade-render $DAWN -s 1 -o - | { head -c 9M; sleep 0.3; cat; } >/dev/null" log
    grep -qE '\[#+ +\] +[0-9]+%  0:[0-9]+ left' log
    assert_error 4 'standard output: cannot write' bash -c 'kfade-render --help >/dev/full'
}

# create_png_with_declared_size WIDTH HEIGHT: in.png has 8x8 pixels, and that size in its IHDR.
create_png_with_declared_size() {
    local header crc
    convert -size 8x8 xc: +noise random PNG24:small.png
    header=IHDR$(printf '%08x%08x0802000000' "$1" "$2" | sed 's/../\\x&/g')
    # A gzip file ends with the same CRC, low byte first.
    crc=$(printf %b "$header" | gzip | tail -c 8 | od -An -N4 -tx4 | sed 's/ //; s/../\\x&/g')
    { head -c 12 small.png && printf %b "$header$crc" && tail -c +34 small.png; } >in.png
}

# run_with_rss_check COMMAND...: exits 99 if the peak resident size of COMMAND exceeds 200 MB.
run_with_rss_check() {
    local status=0
    command time -q -f %M -o "$BATS_TEST_TMPDIR/peak_kb" "$@" || status=$?
    [[ -n $SANITIZED || $(<"$BATS_TEST_TMPDIR/peak_kb") -le 200000 ]] || return 99
    return $status
}

@test "an input or option that exceeds a limit is rejected before allocation" {
    assert_error 2 'exceeds 16384 pixels a side' run_with_rss_check kfade-render "$DAWN" --size 16385x2 -o x.mp4
    assert_error 2 'exceeds 16384 pixels a side' run_with_rss_check kfade-render "$DAWN" --size x16000 -o x.mp4
    assert_error 2 'exceeds 2^27 pixels' run_with_rss_check kfade-render "$DAWN" --size 16384x8193 -o x.mp4
    assert_error 2 'limit of 1000000' run_with_rss_check kfade-render "$DAWN" -s 1000.001 --fps 1000 -o x.mp4
    assert_error 2 'limit of 1000000' run_with_rss_check kfade-render "$DAWN" -s 999999999 --fps 1000 -o x.mp4
    assert_error 2 'limit of 1000,' run_with_rss_check kfade-render "$DAWN" --fps 1001 -o x.mp4
    create_png_with_declared_size 40000 40000
    assert_error 3 'in.png: 40000x40000 exceeds 2^28' run_with_rss_check kfade-render in.png -o x.mp4
    assert_stderr_contains 3 'exceeds 2^28' run_with_rss_check kfade-compare in.png "$DAWN"
    create_png_with_declared_size 20000 1
    assert_error 3 '16384 pixels a side; give a smaller --size' run_with_rss_check kfade-render in.png -o f/
    create_png_with_declared_size 11000 11000
    assert_error 3 'in.png: corrupt' run_with_rss_check kfade-render in.png -o f/
    run_ffmpeg -i "$DAWN" -s 16x16 a.jpg
    LC_ALL=C sed 's/\x08\x00\x10\x00\x10/\x08\xea\x60\xea\x60/' a.jpg >in.jpg
    assert_error 3 'in.jpg: 60000x60000 exceeds' run_with_rss_check kfade-render in.jpg -o x.mp4
    kfade-render "$DAWN" --size 16384x2 --frames 9 -o x.png
    assert_stdout 16384,2 probe_stream x.png v width,height
}

@test "an include from a higher layer, or a file outside every layer, fails the layer check" {
    cp -r "$SOURCE"/{src,cli} .
    "$SOURCE/tests/layers.sh" .
    echo '#include "encode/h264/gop_plan.h"' >>src/encode/core/video_encoder.c
    echo 'int x;' >src/encode/stray.c
    assert_stderr_contains 123 '' "$SOURCE/tests/layers.sh" .
    [[ $out == *'src/encode/core/video_encoder.c: includes encode/h264/gop_plan.h, which is not'* ]]
    [[ $out == *'src/encode/stray.c: is not in a layer'* ]]
}
