load ../support/command
load ../support/splice

# create_long_gop FILE OPTION...: 6 s at 10 fps, with a key frame only at 0 s and 2 s.
create_long_gop() {
    run_ffmpeg -f lavfi -i "testsrc2=96x72:10:d=6${FILTER:+,$FILTER}" -fps_mode passthrough -g 999 \
        -force_key_frames 0,2 -threads 1 "${@:2}" "$1"
}

# count_copyable_frames VIDEO END_INDEX: the most packets in decoding order that are exactly the
# first frames in presentation order, and end before END_INDEX.
count_copyable_frames() {
    ffprobe -v error -select_streams v -show_entries packet=pts -of default=nw=1:nk=1 "$1" >decoding_order
    sort -n decoding_order | paste decoding_order - | awk -v end="$2" '
        NR == 1 || $1 > max_pts { max_pts = $1 }
        NR <= end && max_pts == $2 { count = NR }
        END { print count }'
}

@test "the start of a GOP is copied up to the last frame that depends on no faded one" {
    local x265='libx265 -preset ultrafast -forced-idr 1 -x265-params log-level=none:pools=1'
    for encoder in 'libx264 -bf 0' 'libx264 -bf 5 -b_strategy 0' "$x265:bframes=7:b-adapt=0:rc-lookahead=8" \
        'libvpx-vp9 -cpu-used 5'; do
        # shellcheck disable=SC2086
        create_long_gop in.mp4 -c:v $encoder
        # The first frame of the fade-out, which is frame 50, is unchanged.
        copied_count=$(count_copyable_frames in.mp4 51)
        assert_true "$copied_count > 40"
        assert_splice in.mp4 x.mp4 "$copied_count" --fade-in 0 --fade-out 1
        assert_equal "$(cut -d' ' -f1 output.txt)" "$(seq 0 100 5900)"
        assert_equal "$(head -"$copied_count" output.txt)" "$(head -"$copied_count" source.txt)"
    done
}

@test "a trim may end a copy inside a GOP, at a variable rate too" {
    FILTER='settb=1/1000,setpts=N*100+mod(N*37\,41)' create_long_gop in.mp4 -bf 3 -b_strategy 0 -enc_time_base 1/1000
    assert_splice in.mp4 x.mp4 "$(count_copyable_frames in.mp4 48)" --fade none --trim 0-4.8
    assert_equal "$(wc -l <output.txt)" 48
}

@test "the start of a GOP is not copied if it has fewer than 15 frames" {
    create_long_gop in.mp4 -bf 0
    assert_splice in.mp4 x.mp4 20 --fade none --trim 0-3.4
    assert_splice in.mp4 x.mp4 35 --fade none --trim 0-3.5
}

@test "the bit rate limit does not degrade the HEVC frame before a splice point" {
    run_ffmpeg -f lavfi -i 'color=gray:256x144:30:d=3,noise=c0s=60,gblur=1.5,rotate=t/20,noise=c0s=4:c0f=t' \
        -pix_fmt yuv420p -c:v libx265 -preset ultrafast -b:v 120k \
        -x265-params log-level=none:pools=1:bframes=0:keyint=60:scenecut=0:open-gop=0 in.mp4
    assert_splice in.mp4 x.mp4 30 --fade-in 1 --fade-out 0
    assert_equal "$(wc -l <output.txt)" 90
    assert_true "$(measure_min_psnr in.mp4 x.mp4 56 59) > $(measure_min_psnr in.mp4 x.mp4 40 55) - 3"
}
