# shellcheck shell=bash
# A PDF talk, against pdftoppm followed by ffmpeg. PDF_PAGES sets the page count of the timed case,
# and PDF_MANY_PAGES that of the memory case.

# generate_talk PAGE_COUNT: writes talk.pdf, whose pages have a title bar, text and a chart.
generate_talk() {
    local pages=() page line content
    # shellcheck source=tests/support/documents.bash
    . "${root:?}/tests/support/documents.bash"
    for ((page = 1; page <= $1; page++)); do
        content="0.1 0.2 0.5 rg 0 460 960 80 re f 1 g BT /F 40 Tf 40 485 Td (Section $page) Tj ET"
        for line in {1..8}; do
            content+=" 0 g BT /F 24 Tf 40 $((450 - line * 48)) Td (Result $line of experiment $page is reproducible) Tj ET"
            content+=" 0.9 0.4 0.1 rg $((580 + line * 38)) 60 28 $((40 + (page * 53 + line * 97) % 320)) re f"
        done
        pages+=("$content")
    done
    write_pdf unindexed.pdf '960 540' "${pages[@]}"
    qpdf --no-warn --warning-exit-0 unindexed.pdf talk.pdf
}

bench_pdf() {
    local page_count=${PDF_PAGES:-10} count
    generate_talk "$page_count"
    $FF -f lavfi -i anoisesrc=c=pink:a=0.3:seed=1:d=5 narration.wav
    seq -f 'talk.pdf --page %g --audio narration.wav' "$page_count" >talk.txt
    local peer="pdftoppm -scale-to-x 1920 -scale-to-y 1080 talk.pdf out/page &&
        $FF -framerate 1/5 -pattern_type glob -i 'out/page-*.ppm' -stream_loop -1 -i narration.wav \
        -vf $TO_YUV,fps=30 -t $((page_count * 5)) -preset ultrafast out/x.mp4 && rm out/page-*"
    run_case kfade 'kfade-render --slides talk.txt --fade none --crossfade 0 -o out/x.mp4'
    run_case 'pdftoppm, ultrafast' "$peer"
    run_case 'kfade, with crossfades' 'kfade-render --slides talk.txt -o out/x.mp4'
    print_table "A narrated PDF talk with cuts, 1080p, $page_count pages of 5 s"
    # 10 pages are one chunk. From 200, each core encodes one.
    for count in 10 200 "${PDF_MANY_PAGES:-500}"; do
        generate_talk "$count"
        run_case "$count pages" 'kfade-render talk.pdf --durations 0.1 --fade none --crossfade 0 -o out/x.mp4'
    done
    print_table 'Peak memory by page count'
}
