#!/usr/bin/env bats
# Closed captions, HDR10+, projection and stereo mode on encoded frames.
load ../support/command

FADES=(--fade-in 0.3 --fade-out 0.3)
X265=(-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=1:bframes=0:keyint=10:scenecut=0:open-gop=0:repeat-headers=1)

# create_hevc_with_sei FILE FUNCTION OPTION...: 30 frames at 10 fps. `FUNCTION INDEX` prints the
# messages of each frame's SEI NAL unit as escapes, or nothing.
create_hevc_with_sei() {
    local index messages
    run_ffmpeg -f lavfi -i testsrc2=64x64:r=10:d=3 "${X265[@]}" "${@:3}" -start_number 0 -f image2 %d.hevc
    for index in {0..29}; do
        messages=$("$2" "$index")
        printf %b "${messages:+\\0\\0\\0\\x01\\x4e\\x01$messages\\x80}"
        cat "$index.hevc"
    done >stream.hevc
    run_ffmpeg -r 10 -i stream.hevc -c copy "$1"
}

# The second caption byte is the frame's index. Frame 0 has no captions.
print_caption_message() {
    (($1 == 0)) || printf '\\x04\\x0e\\xb5\\x00\\x31GA94\\x03\\x41\\xff\\xfc\\x20\\x%02x\\xff' "$1"
}

# list_captions VIDEO: "FRAME_INDEX:BYTE" for each caption construct, at 10 fps.
list_captions() {
    ffprobe -v error -f lavfi -i "movie=$1,setpts=PTS-STARTPTS[out0+subcc]" -select_streams s -show_data -of json \
        -show_entries packet=pts_time,data | jq -r '[.packets[] | (.pts_time | tonumber * 10 | round) as $index |
        .data[11:50] | gsub(" "; "") | scan("fc20(..)") | "\($index):\(.[0])"] | join(" ")'
}

# list_expected_captions FIRST LAST EXPRESSION: EXPRESSION is the output frame of source frame `index`.
list_expected_captions() {
    local index
    for ((index = $1; index <= $2; index++)); do
        printf '%d:%02x\n' $(($3)) "$index"
    done | paste -sd' '
}

@test "every frame keeps its closed captions, whether it is copied or encoded" {
    create_hevc_with_sei hevc.mp4 print_caption_message
    run_ffmpeg -i hevc.mp4 -c:v libx264 -preset veryfast -g 10 -sc_threshold 0 h264.mp4
    run_ffmpeg -i hevc.mp4 -c:v mpeg2video -bf 2 mpeg2.ts
    local arguments
    for arguments in hevc.mp4 h264.mp4 'h264.mp4 --codec hevc' mpeg2.ts; do
        # shellcheck disable=SC2086 # a file and options
        assert_silent kfade-render $arguments "${FADES[@]}" -q -o out.mp4
        assert_equal "$(list_captions out.mp4)" "$(list_expected_captions 1 29 index)"
    done
    assert_stderr_contains 0 'out.webm does not keep its closed captions' kfade-render h264.mp4 -o out.webm
}

@test "closed captions follow a trim, another frame rate and a crossfade" {
    create_hevc_with_sei in.mp4 print_caption_message
    kfade-render in.mp4 --codec h264 --trim 0.5-2.5 -q -o out.mkv
    assert_equal "$(list_captions out.mkv)" "$(list_expected_captions 5 24 'index - 5')"
    kfade-render in.mp4 --codec h264 --fps 20 --seconds 4 -q -o out.mp4
    assert_equal "$(list_captions out.mp4)" "$(list_expected_captions 1 29 index)"
    kfade-render in.mp4 --codec h264 --fps 5 -q -o out.mp4
    assert_equal "$(list_captions out.mp4)" "$(list_expected_captions 1 28 '(index + 1) / 2 * 2')"
    kfade-render in.mp4 in.mp4 --crossfade 1 -q -o out.mp4
    assert_equal "$(list_captions out.mp4)" "$(list_expected_captions 1 24 index) $(list_expected_captions 5 29 'index + 20')"
}

# The average level is 1000 more than the frame's index. No field needs emulation prevention.
print_hdr10_plus_message() {
    local field value=0 bit_count=0 payload=
    for field in 8:1 2:1 27:400 1:0 17:9000 17:8000 17:7000 17:$((1000 + $1)) 4:2 7:50 17:900 7:99 17:6000 \
        10:5 1:0 1:1 12:100 12:200 4:2 10:300 10:700 1:0 5:0; do
        value=$((value << ${field%:*} | ${field#*:}))
        for ((bit_count += ${field%:*}; bit_count >= 8; bit_count -= 8)); do
            printf -v payload '%s\\x%02x' "$payload" $((value >> (bit_count - 8) & 255))
        done
    done
    printf '\\x04\\x%02x\\xb5\\x00\\x3c\\x00\\x01\\x04%s' $((6 + ${#payload} / 4)) "$payload"
}

list_hdr10_plus() {
    ffprobe -v error -show_frames "$1" | sed -n '/^application version/,/SIDE_DATA/p'
}

@test "HDR10+ is on every frame of a fade to black, and is otherwise named in a warning" {
    create_hevc_with_sei in.mp4 print_hdr10_plus_message -pix_fmt yuv420p10le -color_trc smpte2084 \
        -color_primaries bt2020 -colorspace bt2020nc
    assert_equal "$(list_hdr10_plus in.mp4 | grep -oP 'average_maxrgb=\K\d+')" "$(seq 1000 1029)"
    local options
    for options in --color=black --reencode; do
        assert_silent kfade-render in.mp4 "${FADES[@]}" "$options" -q -o out.mp4
        assert_equal "$(list_hdr10_plus out.mp4)" "$(list_hdr10_plus in.mp4)"
    done
    for options in --color=white --codec=h264 --bit-depth=8; do
        assert_stderr_contains 0 'does not keep its HDR10+' kfade-render in.mp4 "$options" --dry-run -o out.mp4
    done
}

list_spherical_side_data() {
    ffprobe -v error -show_entries stream_side_data=projection,type -of default=nw=1:nk=1 "$1" | sort | paste -sd,
}

@test "the 360-degree projection and stereo mode are kept, or are named in a warning" {
    local xml expected='equirectangular,top and bottom' output
    printf -v xml '<GSpherical:%s>%s<' StitchingSoftware test Spherical true Stitched true \
        ProjectionType equirectangular StereoMode top-bottom
    # The track's udta box, which holds its title, becomes a Spherical Video V1 uuid box.
    run_ffmpeg -f lavfi -i testsrc2=64x64:r=10:d=3 -preset ultrafast -pix_fmt yuv420p -g 10 -metadata:s:v "title=12345678$xml" titled.mp4
    LC_ALL=C sed 's/udta....name12345678/uuid\xff\xcc\x82\x63\xf8\x55\x4a\x93\x88\x14\x58\x7a\x02\x52\x1f\xdd/' titled.mp4 >in.mp4
    assert_equal "$(list_spherical_side_data in.mp4)" "$expected"
    for output in out.mp4 out.mkv out.webm out.mov; do
        assert_silent kfade-render in.mp4 "${FADES[@]}" -q -o $output
        assert_equal "$(list_spherical_side_data $output)" "$expected"
    done
    assert_silent kfade-render out.mkv --reencode -q -o again.mp4
    assert_equal "$(list_spherical_side_data again.mp4)" "$expected"
    assert_stderr_contains 0 'out.mp4 does not keep its stereo mode' kfade-render in.mp4 --size 96x64 -o out.mp4
    assert_equal "[$(list_spherical_side_data out.mp4)]" '[]'
}

@test "MOV keeps the pose, bounds and padding of a projection" {
    local payload box pose='\0\0\0\x18prhd\0\0\0\0\0\x5a\0\0\xff\xe2\0\0\0\x0a\0\0'
    local projection expected probe=(ffprobe -v error -show_entries stream_side_data -of csv=p=0)
    # The track's udta box becomes an sv3d box of the same size, 101 bytes.
    run_ffmpeg -f lavfi -i testsrc2=64x64:r=10:d=0.3 -preset ultrafast -pix_fmt yuv420p -metadata:s:v "title=$(printf %085d 0)" titled.mp4
    while IFS='|' read -r payload projection; do
        box="sv3d\0\0\0\x0dsvhd\0\0\0\0\0\0\0\0\x50proj$pose\0\0\0\x30$payload"
        cp titled.mp4 in.mp4
        printf %b "$box" | dd of=in.mp4 bs=1 seek="$(grep -abo udta in.mp4 | sed 's/:.*//; q')" conv=notrunc status=none
        assert_silent kfade-render in.mp4 --codec prores -q -o out.mov
        expected=$("${probe[@]}" in.mp4)
        [[ $expected == *"$projection"*,90,-30,10* ]]
        assert_stdout "$expected" "${probe[@]}" out.mov
        assert_silent run_ffmpeg -i out.mov -f null -
    done <<'EOF'
cbmp\0\0\0\0\0\0\0\0\0\0\0\x02|cubemap,2
equi\0\0\0\0\x40\0\0\0\x20\0\0\0\0\0\0\0\x7f\xff\xff\xff|tiled equirectangular
EOF
}

@test "a stereo clip with lossless audio is written to MP4, and a mode that MP4 lacks is named in a warning" {
    local mode
    for mode in left_right right_left; do
        run_ffmpeg -f lavfi -i testsrc2=64x64:r=10:d=0.3 -f lavfi -i sine=d=0.3 -c:a flac -preset ultrafast \
            -pix_fmt yuv420p -metadata:s:v stereo_mode=$mode $mode.mkv
    done
    assert_silent kfade-render left_right.mkv -q -o out.mp4
    assert_equal "$(list_spherical_side_data out.mp4)" 'side by side'
    assert_stderr_contains 0 'out.mov does not keep its stereo mode' kfade-render right_left.mkv -o out.mov
    assert_stdout '' list_spherical_side_data out.mov
}
