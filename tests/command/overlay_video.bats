#!/usr/bin/env bats
# Overlays in encoded output.
load ../support/command

create_logo() {
    convert -size 64x48 xc:none -fill '#e33' -draw 'circle 32,24 32,2' PNG32:logo.png
}

# hash_frames VIDEO
hash_frames() {
    ffmpeg -v error -nostdin -i "$1" -map 0:v -f framemd5 - | awk '!/^#/ { print $NF }'
}

@test "a clip is copied wherever no overlay is visible" {
    run_ffmpeg -f lavfi -i testsrc2=s=320x180:r=10:d=8 -pix_fmt yuv420p -g 10 -sc_threshold 0 in.mp4
    kfade-render in.mp4 --fade none --text Ada --during 2-3 --text Bob --during 5.2-6.8 -o x.mp4 --json >result.json
    assert_stdout '[80,50]' jq -c '[.frames, .copied]' result.json
    changed_seconds=$(paste <(hash_frames in.mp4) <(hash_frames x.mp4) | awk '$1 != $2 { print int((NR - 1) / 10) }' | uniq | xargs)
    assert_equal "$changed_seconds" '2 5 6'
}

@test "a still under a fading overlay gets interpolated frames" {
    create_logo
    job=("$DAWN" --size 320x180 --fade none -s 3 --overlay logo.png --during 0.5-2.5 --overlay-fade 0.9)
    kfade-render -q "${job[@]}" -o x.mp4
    b_frame_count=$(ffprobe -v error -show_entries frame=pict_type -of csv=p=0 x.mp4 | grep -c B)
    assert_true "$b_frame_count >= 44"
}

@test "every encoder follows overlays that fade during holds, dips and crossfades" {
    create_logo
    convert "$DAWN" -resize 192x108 a.png
    convert a.png -negate b.png
    printf '%s\n' 'a.png --caption One' 'b.png --caption Two' 'a.png --dip 1 --motion zoom-in' >slides.txt
    job=(--slides slides.txt -s 4.5 --fps 20 --fade-in 0.4 --fade-out 0.4 --overlay logo.png --during 0.6-1.7
        --overlay logo.png --position left --during 2.8-3.2 --overlay-fade 0.2 --overlay logo.png --position top --during 1.2- --overlay-fade 0)
    kfade-render -q "${job[@]}" -o - >reference.y4m
    for options in 'x.mp4' 'x.mp4 --reencode' 'x.mp4 --codec hevc' 'x.webm'; do
        read -ra words <<<"$options"
        kfade-render -q "${job[@]}" -o "${words[@]}"
        assert_true "$(measure_psnr min "${words[0]}" reference.y4m) > 36"
    done
}

@test "an overlay's edge keeps its colour in subsampled video" {
    convert -size 64x64 xc:red in.png
    convert -size 32x32 xc:'#00ff0000' -fill red +antialias -draw 'rectangle 9,9 20,20' PNG32:logo.png
    kfade-render -q in.png --fade none --frames 0 -o - >plain.y4m
    kfade-render -q in.png --fade none --frames 0 --overlay logo.png -o - >x.y4m
    cmp plain.y4m x.y4m
}

@test "white on an HDR clip is reference white" {
    convert -size 32x32 xc:white white.png
    # ITU-R BT.2408 puts it at 58% of PQ's range, and at 75% of HLG's.
    for case in 'smpte2084 572' 'arib-std-b67 721'; do
        run_ffmpeg -y -f lavfi -i color=black:s=64x64:d=0.1 -pix_fmt yuv420p10le -c:v libx264 \
            -color_primaries bt2020 -colorspace bt2020nc -color_trc "${case% *}" in.mp4
        kfade-render -q in.mp4 --fade none --overlay white.png --position center -o x.mp4
        luma=$(ffmpeg -v error -nostdin -i x.mp4 -vf crop=2:2 -frames:v 1 -f rawvideo - | od -An -tu2 -N2)
        assert_true "($luma - ${case#* }) ^ 2 <= 9"
    done
}
