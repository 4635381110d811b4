#!/usr/bin/env bats
# PDF inputs.
load ../support/command
load ../support/documents

# The left half of each page is red, green or blue, and the right half is unpainted.
create_talk() {
    write_pdf talk.pdf '16 9' '1 0 0 rg 0 0 8 9 re f' '0 1 0 rg 0 0 8 9 re f' '0 0 1 rg 0 0 8 9 re f'
}

@test "each page is a slide, drawn on white at the output's size" {
    create_talk
    kfade-render talk.pdf --size 320x180 --fade none --crossfade 0 --fps 1 --durations 1 -o frames/
    local index=0 color
    for color in red lime blue; do
        convert -size 320x180 xc:white -fill "$color" -draw 'rectangle 0,0 159,179' expected.png
        assert_same_pixels "frames/frame_00000$((index++)).png" expected.png
    done
    assert_equal "$(find frames -name '*.png' | wc -l)" 3
    assert_equal "$(kfade-render talk.pdf --dry-run --json -o x.mp4 | jq -c '[.width, .height, .timeline[].page]')" \
        '[1920,1080,1,2,3]'
}

@test "text and a rotated page match pdftocairo" {
    write_pdf upright.pdf '200 100' 'BT /F 40 Tf 10 30 Td (Results) Tj ET'
    qpdf --no-warn --warning-exit-0 --rotate=90 upright.pdf rotated.pdf
    pdftocairo -png -singlefile -r 144 rotated.pdf expected
    render_first_frame rotated.pdf --size 200x -o x.png
    assert_same_pixels x.png expected.png 2%
    assert_true "$(convert x.png -format '%[fx:mean]' info:) < 0.97"
}

@test "--page picks one page, and counts for --if-changed" {
    create_talk
    render_first_frame talk.pdf --page 2 --size 16x9 --if-changed -o x.png
    assert_equal "$(get_pixel x.png 0 0)" 0,255,0,255
    render_first_frame talk.pdf --page 3 --size 16x9 --if-changed -o x.png
    assert_equal "$(get_pixel x.png 0 0)" 0,0,255,255
    assert_error 2 '--page 4: talk.pdf has 3 pages' kfade-render talk.pdf --page 4 -o x.mp4
    assert_error 2 '--page: ' kfade-render talk.pdf --page 0 -o x.mp4
    assert_error 2 'is not a PDF' kfade-render "$DAWN" --page 1 -o x.mp4
    assert_error 3 'has 3 pages where one image is expected' kfade-render - -o x.mp4 <talk.pdf
}

@test "a talk with narration for each page becomes a video from one slide list" {
    create_talk
    run_ffmpeg -f lavfi -i sine=400:d=1 1.wav
    run_ffmpeg -f lavfi -i anullsrc=d=2 2.wav
    printf 'talk.pdf --page %s --audio %s.wav\n' 3 1 1 2 >talk.txt
    kfade-render --slides talk.txt --size 64x36 --fps 10 --fade none --crossfade 0 -o x.mp4
    assert_equal "$(probe_stream x.mp4 v nb_read_frames)" 30
    run_ffmpeg -i x.mp4 -start_number 0 %d.png
    assert_equal "$(convert 9.png 10.png -format '%[fx:round(p{4,4}.r)]%[fx:round(p{4,4}.b)] ' info:)" '01 10 '
    measure_peak() { ffmpeg -nostdin -i x.mp4 -af "atrim=$1,volumedetect" -f null - 2>&1 | grep -oP 'max_volume: -\K[0-9.]+'; }
    assert_true "$(measure_peak 0.2:0.8) < 25 && $(measure_peak 1.2:2.8) > 60"
    echo 'talk.pdf --audio 1.wav' >talk.txt
    assert_error 2 'give each page a line with --page' kfade-render --slides talk.txt -o x.mp4
}

@test "an encrypted or truncated PDF gets a clear error" {
    create_talk
    qpdf --no-warn --warning-exit-0 --encrypt user owner 256 -- talk.pdf locked.pdf
    assert_error 3 'locked.pdf: is an encrypted PDF' kfade-render locked.pdf -o x.mp4
    head -c -10 talk.pdf >truncated.pdf
    assert_error 3 'PDF (the file is truncated)' kfade-render truncated.pdf -o x.mp4
    [ ! -e x.mp4 ]
}

@test "memory does not grow with the page count" {
    [ -z "${SANITIZED:-}" ] || skip 'the sanitizers retain freed memory'
    measure_kilobytes() {
        local pages
        mapfile -t pages < <(seq -f '0 0 %g 9 re f' "$1")
        write_pdf a.pdf '160 90' "${pages[@]}"
        command time -f %M kfade-render -q a.pdf --size 720p --fps 1 --durations 1 --crossfade 0 --fade none -o x.hash 2>&1
    }
    # 50 more pages would take 138 MB.
    assert_true "$(measure_kilobytes 60) < $(measure_kilobytes 10) + 20000"
}
