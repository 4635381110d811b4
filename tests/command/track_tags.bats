#!/usr/bin/env bats
# The tags and disposition flags of each track are kept, or are named in a note.
load ../support/command

INPUTS=(-f lavfi -i testsrc2=32x32:r=10:d=0.5 -f lavfi -i sine=d=0.5:r=8000)
H264=(-c:v libx264 -preset ultrafast -pix_fmt yuv420p)

# list_tags FILE STREAM KEYS
list_tags() {
    ffprobe -v error -select_streams "$2" -show_entries "stream_tags=$3" -of default=nw=1 "$1" |
        sed -E 's/^TAG:([^=]*)/\L\1/' | sort | paste -sd,
}

# list_flags FILE STREAM: except `default`.
list_flags() {
    ffprobe -v error -select_streams "$2" -show_streams "$1" | sed -n '/:default=/d; s/^DISPOSITION:\(.*\)=1/\1/p' | paste -sd,
}

# list_notes ARGUMENT...
list_notes() {
    kfade-render "$@" -q --json | jq -r '.notes[]?'
}

@test "descriptive track tags are kept, private ones need --metadata all, and technical ones are silent" {
    local keys=comment,handler_name,location,serial_number,bps,bps-eng,_statistics_tags
    run_ffmpeg "${INPUTS[@]}" "${H264[@]}" -c:a flac -metadata:s:v location=+48.85+002.29/ -metadata:s:v serial_number=SN4711 \
        -metadata:s:v BPS-eng=1 -metadata:s:v _STATISTICS_TAGS=BPS -metadata:s:v handler_name='Core Media Video' \
        -metadata:s:a comment='Take 2' -metadata:s:a handler_name=Boom in.mkv
    local private='in.mkv: dropped tag location of video track 1, serial_number of video track 1: private metadata needs --metadata all'
    private+=$'\nin.mkv: dropped tag handler_name of audio track 1: private metadata needs --metadata all'
    assert_stdout "$private" list_notes in.mkv -o safe.mkv
    assert_stdout '' list_tags safe.mkv v "$keys"
    assert_stdout 'comment=Take 2' list_tags safe.mkv a "$keys"
    list_notes in.mkv -o safe.mp4 | grep -x 'in.mkv: dropped tag comment of audio track 1: the container cannot store it; write .mkv'
    assert_equal "$(cat safe.mkv safe.mp4 | grep -ac -e SN4711 -e 48.85 -e Boom)" 0
    kfade-render in.mkv --metadata all -q -o all.mp4
    assert_stdout handler_name=Boom list_tags all.mp4 a "$keys"
    assert_stdout '' list_notes in.mkv --metadata all -o all.mkv
    assert_stdout 'location=+48.85+002.29/,serial_number=SN4711' list_tags all.mkv v "$keys"
    assert_stdout '' list_notes in.mkv --metadata none -o none.mkv
    assert_stdout '' list_tags none.mkv a "$keys"
}

@test "a reel name is kept in MOV and MKV" {
    run_ffmpeg "${INPUTS[@]}" "${H264[@]}" -timecode 01:00:00:00 -metadata:s:v reel_name=A001 in.mov
    assert_stdout '' list_notes in.mov -o out.mkv
    assert_stdout reel_name=A001 list_tags out.mkv v reel_name
    assert_stdout '' list_notes out.mkv -o out.mov
    assert_stdout reel_name=A001 list_tags out.mov d reel_name
    assert_stdout 'in.mov: dropped tag reel_name of video track 1: the container cannot store it; write .mkv' \
        list_notes in.mov -o out.mp4
}

@test "each disposition flag is in the output, or else in a note" {
    local audio='of audio track 1' remedy='the container cannot store it; write .mkv' extension flags dropped
    run_ffmpeg "${INPUTS[@]}" "${H264[@]}" -c:a aac -disposition:a forced+comment+hearing_impaired+visual_impaired+original in.mkv
    while IFS='|' read -r extension flags dropped; do
        assert_stdout "${dropped:+in.mkv: dropped flag $dropped $audio: $remedy}" list_notes in.mkv -o "out.$extension"
        assert_stdout "$flags" list_flags "out.$extension" a
    done <<EOF
mkv|original,comment,forced,hearing_impaired,visual_impaired|
mp4|comment,forced,hearing_impaired,visual_impaired,captions,descriptions|original
webm|forced|commentary $audio, hearing-impaired $audio, visual-impaired $audio, original
mov||forced $audio, commentary $audio, hearing-impaired $audio, visual-impaired $audio, original
EOF
    assert_stdout '' list_notes out.mp4 -o again.mkv
}
