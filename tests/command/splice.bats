load ../support/command
load ../support/splice

# assert_spliced_fade SOURCE OUTPUT: fades half of the first and last GOPs.
assert_spliced_fade() {
    assert_splice "$1" "$2" 20 --fade-in 0.5 --fade-out 0.5
    assert_equal "$(cut -d' ' -f1 output.txt)" "$(cut -d' ' -f1 source.txt)"
    assert_true "$(measure_min_psnr "$1" "$2" 4 35) >= 42"
    # The first and last frames are equal only if both are the fade colour.
    assert_equal "$(sed -n '1s/.* //p' output.txt)" "$(sed -n '$s/.* //p' output.txt)"
}

@test "a splice preserves every H.264 profile, level and colour tag" {
    local entries=profile,level,duration,pix_fmt,color_range,color_space,color_transfer
    for options in '-profile:v baseline -x264-params sps-id=1:repeat-headers=1' \
        '-profile:v main -bf 1 -pix_fmt yuvj420p' '-pix_fmt yuv420p10le' \
        '-b_strategy 0 -b-pyramid normal -colorspace bt709 -color_primaries bt709 -color_trc bt709'; do
        # shellcheck disable=SC2086
        create_clip in.mp4 -level 3 $options
        assert_spliced_fade in.mp4 x.mp4
        assert_equal "$(probe_stream x.mp4 v "$entries")" "$(probe_stream in.mp4 v "$entries")"
    done
}

@test "re-encoded GOPs signal the clip's reference count and reorder depth" {
    for options in '-profile:v baseline -refs 3' '-refs 16' '-refs 3 -bf 0' '-refs 3 -b-pyramid none' \
        '-refs 2 -b-pyramid strict' '-pix_fmt yuv422p -refs 5 -nal-hrd vbr -maxrate 2M -bufsize 2M'; do
        # shellcheck disable=SC2086
        create_clip in.mp4 -b_strategy 0 $options
        assert_spliced_fade in.mp4 x.mp4
        for element in max_num_ref_frames max_num_reorder_frames; do
            assert_equal "$(list_syntax_values x.mp4 $element | uniq)" "$(list_syntax_values in.mp4 $element)"
        done
    done
}

@test "in-band parameter sets are removed if the header has them, and otherwise end the copy" {
    create_clip in.ts -c:v libx264
    run_ffmpeg -i in.ts -c copy in.mp4
    assert_splice in.mp4 x.mp4 30 --fade-out 1
    assert_equal "$(probe_stream remuxed.ts v nb_read_frames | sed -n 1p)" 40
    create_clip first.h264 -bf 0 -frames:v 20
    create_clip second.h264 -bf 0 -frames:v 20 -coder cavlc
    cat first.h264 second.h264 >joined.h264
    run_ffmpeg -r 10 -i joined.h264 -c copy joined.mp4
    assert_splice joined.mp4 x.mp4 10 --fade none
    assert_true "$(measure_min_psnr joined.mp4 x.mp4 0 39) >= 42"
}

@test "consecutive IDR pictures differ in idr_pic_id" {
    create_clip in.mp4 -g 1 -colorspace bt709
    for seconds in 0.4 0.5; do
        kfade-render in.mp4 -q --fade-in $seconds --fade-out $seconds -o - >reference.y4m
        assert_splice in.mp4 x.mp4 "$(awk "BEGIN { print 42 - 20 * $seconds }")" --fade-in $seconds --fade-out $seconds
        assert_true "$(measure_min_psnr reference.y4m x.mp4 0 39 extractplanes=y) >= 42"
        # A picture's slices share its ID, so each picture adds one line.
        assert_equal "$(list_syntax_values x.mp4 idr_pic_id | uniq | wc -l)" 40
    done
}

@test "a clip with an invalid level is fully re-encoded" {
    create_clip valid.mp4
    for level in 0 255; do
        run_ffmpeg -i valid.mp4 -c copy -bsf:v h264_metadata=level=$level in.mp4
        assert_splice in.mp4 x.mp4 0
        assert_equal "$(wc -l <output.txt)" 40
    done
}

@test "a splice keeps the clip's display aspect ratio, in the container and in the bitstream" {
    FILTER=setsar=4/3 create_clip anamorphic.mp4
    run_ffmpeg -i anamorphic.mp4 -c copy -aspect 176:144 corrected.mp4
    FILTER=setsar=528/529:max=999 create_clip nearly-square.mp4
    for input_and_sar in corrected.mp4,1:1 nearly-square.mp4,528:529 anamorphic.mp4,4:3; do
        assert_spliced_fade "${input_and_sar%,*}" x.mp4
        for output in x.mp4 stream.h264; do
            assert_equal "$(probe_stream $output v sample_aspect_ratio)" "${input_and_sar#*,}"
        done
    done
    kfade-render anamorphic.mp4 -q --reencode -o x.mp4
    assert_equal "$(probe_stream x.mp4 v width,height,sample_aspect_ratio)" 234,144,1:1
}

@test "copied SEI keeps x264's build number and display hints, and no other user data" {
    create_clip in.mp4 -x264-params frame-packing=3 \
        -bsf:v h264_metadata=sei_user_data=17ee8c60f84d11d98cd60800200c9a66+MDPMGPS48N2E
    grep -q GPS48N2E in.mp4
    assert_splice in.mp4 x.mp4 40 --fade none
    assert_equal "$(grep -ac 'GPS48N2E\|options:' x.mp4)" 0
    assert_equal "$(grep -aoP 'x264 - core \d+' x.mp4)" "$(grep -aoP 'x264 - core \d+' in.mp4)"
    assert_equal "$(list_syntax_values x.mp4 last_payload_type_byte | grep -cx 45)" 4
}

@test "--metadata all keeps the SEI user data of copied H.264 and HEVC" {
    create_clip h264.mp4 -c:v libx264
    create_clip hevc.mp4 -c:v libx265 -x265-params log-level=none:open-gop=0:repeat-headers=1
    for clip in h264.mp4 hevc.mp4; do
        kfade-render "$clip" --fade none -o safe.mp4
        kfade-render "$clip" --fade none --metadata all -o all.mp4
        assert_equal "$(grep -ac options: safe.mp4)" 0
        grep -q options: all.mp4
    done
}

@test "the level is raised in every SPS if the bit rate requires it" {
    create_clip in.mp4 -level 1
    assert_splice in.mp4 x.mp4 20
    ffmpeg -nostdin -i x.mp4 -c copy -bsf:v trace_headers -frames 1 -f null - 2>trace
    level=$(awk '/ level_idc/ { print $NF }' trace | sort -u)
    assert_equal "$level" "$(probe_stream x.mp4 v level)"
    # Level 1.1 allows 625 kbit and 240 more each second, and 1.2 for twice that.
    assert_true "$(stat -c %s x.mp4) * 8 > 625000 + 4 * 240000 && $level > 11"
}

@test "low-amplitude noise is preserved in a re-encoded GOP" {
    run_ffmpeg -f lavfi -i color=gray:176x144:10:d=2,noise=alls=10:allf=t -g 10 -sc_threshold 0 -b_strategy 0 \
        -qp 6 in.mp4
    assert_stderr_contains 0 '10 frames copied' kfade-render in.mp4 --fade-in 0.2 -o x.mp4
    assert_true "$(measure_min_psnr in.mp4 x.mp4 1 9 extractplanes=y) >= 42.5"
}

@test "another encoder's H.264 is spliced" {
    # From: ffmpeg -f lavfi -i testsrc2=96x64:10:d=4 -c:v libopenh264 -g 10 -b:v 20k
    assert_spliced_fade "$SOURCE/tests/data/openh264.mp4" x.mp4
}

@test "VP9 and ProRes are spliced" {
    create_clip in.webm -deadline realtime -cpu-used 8
    assert_spliced_fade in.webm x.webm
    create_clip in.mov -c:v prores_ks -profile:v lt -q:v 4
    assert_splice in.mov x.mov 32 --fade-in 0.5 --fade-out 0.5
    assert_true "$(measure_min_psnr in.mov x.mov 4 35) >= 42"
    assert_equal "$(probe_stream x.mov v profile,nb_read_frames)" LT,40
}

@test "a splice preserves the stored orientation of a rotated clip" {
    create_clip upright.mp4
    for angle in 90 180; do
        run_ffmpeg -display_rotation "$angle" -i upright.mp4 -c copy in.mp4 2>/dev/null ||
            run_ffmpeg -i upright.mp4 -c copy -metadata:s:v rotate="$angle" in.mp4
        assert_spliced_fade in.mp4 x.mov
    done
}

@test "a rotated clip is encoded upright for WebM, which stores no rotation" {
    create_clip upright.mp4 -c:v libvpx-vp9 -deadline realtime -cpu-used 8
    run_ffmpeg -display_rotation 90 -i upright.mp4 -c copy in.mp4 2>/dev/null ||
        run_ffmpeg -i upright.mp4 -c copy -metadata:s:v rotate=90 in.mp4
    kfade-render in.mp4 -q --fade none -o x.webm
    assert_equal "$(probe_stream x.webm v width,height)" 144,176
    assert_true "$(measure_min_psnr in.mp4 x.webm 0 39 extractplanes=y) >= 25"
}

@test "a spliced output can be spliced again with a new parameter set ID" {
    create_clip 0.mp4
    for i in 1 2; do
        assert_spliced_fade $((i - 1)).mp4 $i.mp4
    done
    ffmpeg -nostdin -i 2.mp4 -c copy -bsf:v trace_headers -frames 1 -f null - 2>trace
    assert_equal "$(awk '/ pic_parameter_set_id/ { printf "%s ", $NF }' trace | cut -d' ' -f1-3)" '0 1 2'
}

@test "a clip that cannot be spliced is fully re-encoded" {
    create_clip open.mp4 -x264-params open-gop=1:b-adapt=0
    create_clip one.mp4 -g 99 -keyint_min 99
    create_clip in.mp4
    for input in open.mp4 one.mp4; do
        assert_splice $input x.mp4 0
        assert_equal "$(wc -l <output.txt)" 40
    done
    assert_splice in.mp4 x.mp4 0 --fade-in 2 --fade-out 2
    assert_stderr_contains 0 ' 0 frames copied' kfade-render in.mp4 --size 88x72 -o x.mp4
    assert_stderr_contains 0 ' 0 frames copied' kfade-render in.mp4 --fps 5 -o x.mp4
    for options in --reencode '--caption Hello' '--frames 10-29'; do
        # shellcheck disable=SC2086
        assert_equal "$(kfade-render in.mp4 -o x.mp4 $options 2>&1 | grep -o 'x.mp4: \|[1-9]0 frames copied')" 'x.mp4: '
    done
}

@test "every unmodified GOP is copied with one fade, no fade, a trim or a hold" {
    create_clip in.mp4
    assert_splice in.mp4 x.mp4 40 --fade none
    assert_splice in.mp4 x.mp4 30 --fade in
    assert_equal "$(probe_stream x.mp4 v duration,nb_read_frames)" 4.000000,40
    assert_splice in.mp4 x.mp4 30 --fade out
    assert_splice in.mp4 x.mp4 40 --fade none -s 5
    assert_equal "$(probe_stream x.mp4 v duration,nb_read_frames)" 5.000000,50
    SHIFT=1000 assert_splice in.mp4 x.mp4 20 --fade none --trim 1-3
    assert_equal "$(probe_stream x.mp4 v duration,nb_read_frames)" 2.000000,20
    SHIFT=300 assert_splice in.mp4 x.mp4 20 --fade none --trim 0.33-3.63
    assert_equal "$(cut -d' ' -f1 output.txt)" "$(seq 0 100 3200)"
    # An edit list hides the start of the first GOP.
    run_ffmpeg -ss 0.3 -i in.mp4 -c copy edited.mp4
    assert_splice edited.mp4 x.mp4 30 --fade none
    assert_equal "$(wc -l <output.txt)" 37
}

@test "copied frames keep variable timestamps" {
    FILTER='settb=1/1000,setpts=N*100+mod(N*37\,41)+gte(N\,25)*200' create_clip in.mp4 -enc_time_base 1/1000
    assert_splice in.mp4 x.mp4 20 --fade-in 0.5 --fade-out 0.5
}

@test "a splice drops personal metadata and rejects corrupt packets" {
    create_clip in.mp4 -metadata location=+48.8577+002.2950/ -metadata:s:v handler_name=Alice -movflags faststart
    assert_splice in.mp4 x.mp4 20
    assert_equal "$(ffprobe x.mp4 2>&1 | grep -c '48.8577\|Alice')" 0
    cp x.mp4 before.mp4
    offset=$(ffprobe -v error -show_entries packet=pos -of csv=p=0 in.mp4 | sed -n 26p)
    printf '\177' | dd of=in.mp4 bs=1 seek="$offset" conv=notrunc status=none
    assert_error 3 'corrupt at 2' kfade-render in.mp4 -o x.mp4
    cmp x.mp4 before.mp4
}

@test "random splices match a full render" {
    local rates=(10 12.5 24000/1001) extensions=(mp4 mkv mov) total_copied=0 copied report rate options
    RANDOM=1
    for _ in $(seq "${SPLICES:-4}"); do
        rate=${rates[RANDOM % 3]} in=in.${extensions[RANDOM % 3]}
        run_ffmpeg -f lavfi -i "testsrc2=176x144:$rate:d=4" -f lavfi -i sine=d=4 -g $((1 + RANDOM % 14)) \
            -bf $((RANDOM % 5)) -b_strategy 0 -preset superfast -colorspace bt709 -c:a aac "$in"
        options=("$in" -q --trim "0.$((RANDOM % 9))-3.$((RANDOM % 9))"
            --fade-in "0.$((RANDOM % 3 * 4))" --fade-out "0.$((RANDOM % 3 * 4))")
        echo "$rate ${options[*]}"
        report=$(kfade-render "${options[@]}" --json -o x.mp4)
        copied=$(grep -oP '"copied": ?\K\d+' <<<"$report")
        total_copied=$((total_copied + copied))
        kfade-render "${options[@]}" -o - >rendered.y4m
        list_frames x.mp4 >output.txt
        assert_equal "$(wc -l <output.txt)" "$(probe_stream rendered.y4m v nb_read_frames)"
        awk "(\$1 - (NR - 1) * 1000 / ($rate)) ^ 2 > 2.25 { exit 1 }" output.txt
        assert_true "($(probe_stream x.mp4 v duration) - $(wc -l <output.txt) / ($rate)) ^ 2 < 0.002 ^ 2"
        ((copied == 0)) || assert_portable_h264 x.mp4
        # Compare luma only: the Y4M output has a different chroma siting.
        assert_true "$copied == 0 || $(measure_min_psnr rendered.y4m x.mp4 0 999 extractplanes=y) >= 42"
    done
    assert_true "$total_copied > 30"
}
