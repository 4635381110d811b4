#!/usr/bin/env bats
# Joins of HEVC, VP9 and ProRes clips by stream copy.
load ../support/command
load ../support/splice

# create_small_clip FILE HUE OPTION...: 2 s at 10 fps, with a key frame every 5 frames.
create_small_clip() {
    run_ffmpeg -f lavfi -i "testsrc2=64x64:10:d=2,hue=h=$2" -g 5 -colorspace bt709 -color_primaries bt709 \
        -color_trc bt709 "${@:3}" "$1"
}

list_hashes() {
    list_frames "$1" | cut -d' ' -f2
}

# assert_copied_join EXTENSION REASON: a and b match each other, and odd does not.
assert_copied_join() {
    printf '%s\n' "a.$1 --trim 1-2" "b.$1" "odd.$1" "a.$1 --trim 0-0.5" "a.$1 --trim 1.5-2" >slides.txt
    local job=(kfade-render --slides slides.txt --crossfade 0 --fade none -o "out.$1")
    assert_equal "$("${job[@]}" --dry-run --json -q | jq -r '.streams[] | .reason // .action')" \
        "$(printf '%s\n' copy copy "$2" copy copy)"
    assert_stderr_contains 0 '40 frames copied' "${job[@]}"
    list_hashes "a.$1" >a.txt
    assert_equal "$(list_hashes "out.$1" | sed 31,50d)" "$(sed -n 11,20p a.txt && list_hashes "b.$1" && sed 6,15d a.txt)"
    run_ffmpeg -i "out.$1" -vf 'select=between(n\,30\,49),setpts=N/10/TB' -strict -1 middle.y4m
    assert_true "$(measure_min_psnr "odd.$1" middle.y4m 0 19 extractplanes=y) >= 35"
}

@test "HEVC clips and trims are copied, and one with other parameter sets is encoded" {
    local parameters=log-level=none:pools=1:scenecut=0:open-gop=0
    create_small_clip a.mp4 0 -c:v libx265 -preset ultrafast -x265-params $parameters
    create_small_clip b.mp4 90 -c:v libx265 -preset ultrafast -x265-params $parameters -crf 20
    create_small_clip odd.mp4 180 -c:v libx265 -preset ultrafast -x265-params $parameters:sao=1:bframes=0
    assert_copied_join mp4 'its parameter sets differ from those of the copied clips'
}

@test "VP9 clips and trims are copied, and one with other colour tags is encoded" {
    local options=(-deadline realtime -cpu-used 8)
    create_small_clip a.webm 0 "${options[@]}"
    create_small_clip b.webm 90 "${options[@]}" -crf 20
    create_small_clip odd.webm 180 "${options[@]}" -color_trc unknown
    assert_copied_join webm 'its colour tags differ from those of the copied clips'
}

@test "ProRes clips and trims are copied, and one with another profile is encoded" {
    create_small_clip a.mov 0 -c:v prores -profile:v 1
    create_small_clip b.mov 90 -c:v prores -profile:v 1
    create_small_clip odd.mov 180 -c:v prores -profile:v 3
    assert_copied_join mov 'its profile differs from that of the copied clips'
}
