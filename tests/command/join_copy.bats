load ../support/command
load ../support/splice

BT709=(-colorspace bt709 -color_primaries bt709 -color_trc bt709)

# create_clips EXTENSION OPTION...: a, b and c, which have no frame in common.
create_clips() {
    local name hue=0
    for name in a b c; do
        FILTER=hue=h=$((hue += 90)) create_clip "$name.$1" "${BT709[@]}" "${@:2}"
    done
}

# list_copied_frames OUTPUT SOURCE: as ranges of "OUTPUT_INDEXES=SOURCE_INDEXES", by decoded MD5.
list_copied_frames() {
    list_frames "$2" >source.txt
    list_frames "$1" | awk '
        function print_range() { if (count) printf "%s%d-%d=%d-%d", range_count++ ? " " : "",
            first, first + count - 1, start, start + count - 1; count = 0 }
        NR == FNR { indexes[$2] = FNR - 1; next }
        !($2 in indexes) || indexes[$2] != start + count { print_range() }
        $2 in indexes { if (!count++) { first = FNR - 1; start = indexes[$2] } }
        END { print_range(); if (!range_count) printf "none" }' source.txt -
}

# assert_join OUTPUT COPIED_COUNT ARGUMENT...: has the frames and timing of an uncompressed render.
assert_join() {
    local report frame_count
    report=$(kfade-render "${@:3}" -o "$1" --json -q)
    assert_equal "$(grep -oP '"copied": ?\K\d+' <<<"$report")" "$2"
    kfade-render "${@:3}" -q -o - >reference.y4m
    frame_count=$(probe_stream reference.y4m v nb_read_frames)
    assert_equal "$(list_frames "$1" | cut -d' ' -f1)" "$(seq 0 100 $((frame_count * 100 - 100)))"
    assert_true "$(measure_min_psnr reference.y4m "$1" 0 9999 extractplanes=y) >= 40"
    [[ $(probe_stream "$1" v codec_name) != h264 ]] || assert_portable_h264 "$1"
}

@test "cuts copy every frame of every clip, across containers and time bases" {
    create_clips mp4
    run_ffmpeg -i b.mp4 -c copy b.mkv
    run_ffmpeg -i c.mp4 -c copy -video_track_timescale 600 c.mov
    assert_join x.mp4 120 a.mp4 b.mkv c.mov --crossfade 0 --fade none
    assert_equal "$(list_copied_frames x.mp4 a.mp4)" 0-39=0-39
    assert_equal "$(list_copied_frames x.mp4 b.mp4)" 40-79=0-39
    assert_equal "$(list_copied_frames x.mp4 c.mp4)" 80-119=0-39
}

@test "several trims of one clip are copied in any order" {
    create_clip in.mp4 "${BT709[@]}"
    printf 'in.mp4 --trim %s\n' 2-4 0.5-3.5 0-1 >slides.txt
    assert_join x.mp4 50 --slides slides.txt --crossfade 0 --fade none
    assert_equal "$(list_copied_frames x.mp4 in.mp4)" '0-19=20-39 25-44=10-29 50-59=0-9'
}

@test "cards and stills around a clip are encoded to match it" {
    create_clip in.mp4 "${BT709[@]}" -profile:v main -bf 0
    printf '%s\n' '--title Start --seconds 1' in.mp4 "'$DAWN' --seconds 35" 'in.mp4 --trim 1-2' >slides.txt
    assert_join x.mp4 50 --slides slides.txt --size 176x144 --crossfade 0 --fade none
    assert_equal "$(list_copied_frames x.mp4 in.mp4)" '10-49=0-39 400-409=10-19'
    assert_equal "$(probe_stream x.mp4 v profile)" Main
}

@test "clips with different parameter sets are copied under new IDs" {
    FILTER=hue=h=0 create_clip a.mp4 "${BT709[@]}" -bf 0 -level 3
    FILTER=hue=h=90 create_clip b.mp4 "${BT709[@]}" -bf 0 -level 3.1 -crf 30 -slices 2
    FILTER=hue=h=180 create_clip c.mp4 "${BT709[@]}" -bf 0 -coder cavlc -g 40 -force_key_frames 1,2,3
    assert_join x.mp4 100 a.mp4 b.mp4 c.mp4 --crossfade 0 --fade-in 0.5 --fade-out 0.5
    assert_equal "$(list_copied_frames x.mp4 a.mp4)" 10-39=10-39
    assert_equal "$(list_copied_frames x.mp4 b.mp4)" 40-79=0-39
    assert_equal "$(list_copied_frames x.mp4 c.mp4)" 80-109=0-29
    assert_true "$(probe_stream x.mp4 v level) >= 31"
}

@test "a clip that would make the track invalid is encoded to match, and --dry-run says why" {
    local options
    create_clips mp4
    for options in '-profile:v main:profile differs' '-refs 9:reference frame count differs' \
        '-nal-hrd vbr -maxrate 2M -bufsize 2M:parameter set IDs conflict' \
        '-color_trc unknown:colour tags differ'; do
        # shellcheck disable=SC2086
        create_clip odd.mp4 "${BT709[@]}" ${options%:*}
        kfade-render a.mp4 odd.mp4 b.mp4 --crossfade 0 --fade none -o x.mp4 --dry-run >plan.txt 2>&1
        grep "^input 1 video: encode, because .*${options##*:}" plan.txt
    done
    # The majority sets the track's parameters, wherever the outlier is.
    create_clip odd.mp4 "${BT709[@]}" -refs 9
    assert_join x.mp4 80 odd.mp4 a.mp4 b.mp4 --crossfade 0 --fade none
    assert_equal "$(list_copied_frames x.mp4 b.mp4)" 80-119=0-39
}

@test "the number of open files does not depend on the number of clips" {
    create_clip 0.mp4 "${BT709[@]}" -frames:v 10
    for i in {1..59}; do
        cp 0.mp4 "$i.mp4"
    done
    assert_stderr_contains 0 '600 frames copied' prlimit --nofile=32 \
        kfade-render {0..59}.mp4 --crossfade 0 --fade none -o x.mp4
}

@test "crossfades re-encode only the GOPs that they change, in H.264, VP9 and ProRes" {
    local options=(--crossfade 1 --fade none)
    create_clips mp4
    assert_join x.mp4 80 a.mp4 b.mp4 c.mp4 "${options[@]}"
    assert_equal "$(list_copied_frames x.mp4 b.mp4)" 40-59=10-29
    create_clips webm -deadline realtime -cpu-used 8
    assert_join x.webm 80 a.webm b.webm c.webm "${options[@]}"
    assert_equal "$(list_copied_frames x.webm c.webm)" 70-99=10-39
    # The first and last frames of a crossfade are unblended.
    create_clips mov -c:v prores_ks -profile:v lt -q:v 4
    assert_join x.mov 84 a.mov b.mov c.mov "${options[@]}"
    assert_equal "$(list_copied_frames x.mov b.mov)" 39-60=9-30
}

# assert_parts_join RATE PART_FRAMES FRAME_COUNT ARGUMENT...: the join has every packet of each part,
# and the timestamps of one render.
assert_parts_join() {
    local first parts=() options=("${@:4}" --fps "$1" --size 176x144 -q)
    for ((first = 0; first < $3; first += $2)); do
        parts+=("part-$first.mp4")
        kfade-render "${options[@]}" --frames "$first-$((first + $2 < $3 ? first + $2 - 1 : $3 - 1))" -o "${parts[-1]}"
    done
    assert_stderr_contains 0 " $3 frames copied" kfade-render "${parts[@]}" --crossfade 0 --fade none -o x.mp4
    kfade-render "${options[@]}" -o whole.mp4
    list_frames x.mp4 >joined.txt
    assert_equal "$(cut -d' ' -f1 joined.txt)" "$(list_frames whole.mp4 | cut -d' ' -f1)"
    assert_equal "$(probe_stream x.mp4 v duration,r_frame_rate)" "$(probe_stream whole.mp4 v duration,r_frame_rate)"
    assert_equal "$(cut -d' ' -f2 joined.txt)" "$(for part in "${parts[@]}"; do list_frames "$part"; done | cut -d' ' -f2)"
    assert_uniform_sps x.mp4
}

@test "parts rendered with --frames join by copying every packet" {
    create_clip in.mp4 "${BT709[@]}"
    printf '%s\n' "'$DAWN' --seconds 3" "'$DAWN' --seconds 3 --motion pan-left" 'in.mp4 --seconds 3' >slides.txt
    assert_parts_join 10 22 90 --slides slides.txt
    # The last part has one frame.
    assert_parts_join 30000/1001 22 45 "$DAWN" --seconds 1.5
}

@test "HEVC clips are copied between crossfades" {
    create_clips mp4 -c:v libx265 -tag:v hvc1 -x265-params log-level=none:open-gop=0:scenecut=0
    assert_join x.mp4 80 a.mp4 b.mp4 c.mp4 --crossfade 1 --fade none --quality high
    assert_equal "$(list_copied_frames x.mp4 b.mp4)" 40-59=10-29
}

@test "the GOPs on both sides of an overlay are copied" {
    create_clip in.mp4 "${BT709[@]}"
    assert_join x.mp4 30 in.mp4 --text Hello --during 1.2-1.8 --overlay-fade 0 --fade none
    assert_equal "$(list_copied_frames x.mp4 in.mp4)" '0-9=0-9 20-39=20-39'
}
