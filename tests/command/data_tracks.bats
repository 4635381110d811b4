#!/usr/bin/env bats
# Telemetry tracks, which only --metadata all keeps.
load ../support/command

# create_clip FILE TAG HANDLER: a subtitle track's boxes are renamed, which makes it a data track.
create_clip() {
    printf '%s\n' 1 '00:00:00,000 --> 00:00:01,000' GPS-1 '' 2 '00:00:01,000 --> 00:00:02,000' GPS-2 '' \
        3 '00:00:02,000 --> 00:00:03,000' GPS-3 >samples.srt
    run_ffmpeg -f lavfi -i testsrc2=64x48:r=10:d=3 -i samples.srt -preset ultrafast -pix_fmt yuv420p -g 10 \
        -c:s mov_text -metadata:s:s handler_name=Telemetry subtitled.mp4
    LC_ALL=C sed "s/tx3g/$2/; s/sbtl/$3/" subtitled.mp4 >"$1"
}

list_samples() {
    ffprobe -v error -select_streams d -show_data_hash md5 -show_entries packet=pts_time,data_hash -of csv=p=0 \
        -read_intervals %+2.5 "$1" | awk -F, -v shift="${2:-0}" '$1 >= shift { print $1 - shift, $2 }'
}

# print_sample_entry FILE TAG: the first 48 bytes from the entry's type, in hexadecimal.
print_sample_entry() {
    od -An -vtx1 -N48 -j "$(grep -abo "$2" "$1" | tail -1 | cut -d: -f1)" "$1"
}

@test "--metadata all keeps a data track's samples and description in MP4 and MOV" {
    local variant tag handler output
    for variant in 'gpmd meta out.mp4' 'mebx meta out.mov' 'camm camm out.mp4'; do
        read -r tag handler output <<<"$variant"
        create_clip in.mp4 "$tag" "$handler"
        assert_silent kfade-render in.mp4 --metadata all --trim 1- --fade-in 0.2 -q -o "$output"
        assert_equal "$(list_samples "$output")" "$(list_samples in.mp4 1)"
        assert_equal "$(print_sample_entry "$output" "$tag")" "$(print_sample_entry in.mp4 "$tag")"
        assert_stdout "$tag,Telemetry" ffprobe -v error -select_streams d -of csv=p=0 \
            -show_entries stream=codec_tag_string:stream_tags=handler_name "$output"
        assert_stdout 20 probe_stream "$output" v nb_read_frames
    done
}

@test "a data track that is dropped is named in a warning and in --json" {
    create_clip in.mp4 mebx meta
    create_clip hint.mp4 'rtp ' hint
    local variant
    for variant in 'in.mp4 -o out.mp4:--metadata all' 'in.mp4 --metadata all -o out.mkv:write .mp4' \
        'hint.mp4 --metadata all -o out.mov:not supported'; do
        # shellcheck disable=SC2086 # several arguments
        kfade-render ${variant%:*} --json >result.json 2>stderr.txt
        grep "dropped data track 1: .*${variant#*:}" stderr.txt
        jq -r '.notes[]' result.json | grep "dropped data track 1: .*${variant#*:}"
        assert_equal "$(grep -ac GPS- "$(jq -r .output result.json)")" 0
    done
}
