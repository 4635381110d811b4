#!/usr/bin/env bats
# Clips and image sequences as inputs. ffmpeg is the independent decoder.
load ../support/command

# The same tags as the Y4M output, so that samples pass through unchanged.
BT709=(-pix_fmt yuv420p -colorspace bt709 -chroma_sample_location center)

# create_clip FILE SECONDS [OPTION]...: 64x48 at 10 fps, with every frame different.
create_clip() {
    run_ffmpeg -f lavfi -i "testsrc=64x48:r=10:d=$2,noise=alls=20:allf=t" "${BT709[@]}" -threads 1 \
        "${@:3}" "$1"
}

# hash_frames FILE [FILTER]: the MD5 of each frame that ffmpeg decodes.
hash_frames() {
    run_ffmpeg -i "$1" -an -vf "${2:-null}" -fps_mode passthrough -f framemd5 - | awk '!/^#/ { print $NF }'
}

# hash_rendered_frames FILTER JOB...
hash_rendered_frames() {
    kfade-render "${@:2}" --fade none -q -o - >rendered.y4m || return
    hash_frames rendered.y4m "$1"
}

# get_planned JQ_FILTER JOB...
get_planned() {
    kfade-render "${@:2}" --dry-run --json -q | jq -r "$1"
}

# write_at FILE OFFSET: overwrites FILE in place with stdin.
write_at() {
    dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# corrupt_bytes FILE OFFSET SIZE: writes a pattern that contains no start code.
corrupt_bytes() {
    head -c "$3" /dev/zero | tr '\0' '\377' | write_at "$1" "$2"
}

# get_packet_offset FILE INDEX
get_packet_offset() {
    ffprobe -v error -select_streams v -show_entries packet=pos -of json "$1" |
        jq -r ".packets[$2].pos"
}

# assert_corrupt_clip FILE MIN_TIME MAX_TIME [OPTION]...: the error states a time in that range,
# and a --trim that succeeds.
assert_corrupt_clip() {
    echo old >old.hash
    assert_error 3 "$1: corrupt at " kfade-render "$1" "${@:4}" --fade none -q -o old.hash
    assert_equal "$(<old.hash)" old
    # shellcheck disable=SC2154 # assert_error sets err
    local time=${err#*corrupt at } trim=${err##*--trim }
    assert_true "${time%% *} >= $2 && ${time%% *} <= $3"
    kfade-render "$1" "${@:4}" --trim "$trim" --fade none -q -o new.hash
}

@test "every container decodes each frame once and in order, from any start frame" {
    local formats=('a.mp4 -g 8 -bf 3' 'open.mp4 -x264-params keyint=8:open-gop=1:b-adapt=0'
        'a.ts -c:v libx264 -g 8' 'a.mkv -g 8' 'a.avi -c:v libx264 -g 8' 'a.h264 -g 8'
        'a.webm -g 8 -deadline realtime' 'a.mpg -c:v mpeg2video -g 8 -bf 2'
        'hevc.mp4 -c:v libx265 -x265-params keyint=8:log-level=0 -preset ultrafast')
    for format in "${formats[@]}"; do
        read -ra words <<<"$format"
        echo "$format"
        create_clip "${words[0]}" 3 "${words[@]:1}"
        hash_frames "${words[0]}" extractplanes=y >expected
        assert_equal "$(hash_rendered_frames extractplanes=y "${words[0]}")" "$(<expected)"
        assert_equal "$(hash_rendered_frames extractplanes=y "${words[0]}" --frames 15-17)" "$(sed -n 16,18p expected)"
        assert_equal "$(hash_rendered_frames extractplanes=y "${words[0]}" --trim 2.4-)" "$(sed -n '25,$p' expected)"
    done
}

@test "a rotated clip is rendered upright with unchanged samples" {
    create_clip upright.mp4 0.3
    assert_equal "$(hash_rendered_frames null upright.mp4)" "$(hash_frames upright.mp4)"
    # The track's matrix, as a, b, c and d.
    for matrix in '0 1 -1 0' '-1 0 0 -1' '0 -1 1 0' '-1 0 0 1' '0 1 1 0'; do
        cp upright.mp4 rotated.mp4
        local matrix_offset=$(($(grep -abo tkhd upright.mp4 | cut -d: -f1) + 44)) offsets=(0 4 12 16) i=0
        for entry in $matrix; do
            case $entry in 1) bytes='\0\1' ;; -1) bytes='\377\377' ;; *) bytes='\0\0' ;; esac
            printf %b "$bytes" | write_at rotated.mp4 $((matrix_offset + offsets[i]))
            i=$((i + 1))
        done
        [ "$(hash_frames rotated.mp4)" != "$(hash_frames upright.mp4)" ]
        assert_equal "$(hash_rendered_frames null rotated.mp4)" "$(hash_frames rotated.mp4)"
    done
}

@test "frame rate conversion drops or duplicates frames evenly despite rounded timestamps" {
    run_ffmpeg -f lavfi -i testsrc=64x48:r=60:d=1,noise=alls=20:allf=t "${BT709[@]}" a.mkv
    assert_equal "$(get_planned .frames a.mkv -o x.hash)" 60
    assert_equal "$(hash_rendered_frames extractplanes=y a.mkv --fps 30)" "$(hash_frames a.mkv extractplanes=y | sed -n '1~2p')"
    assert_equal "$(hash_rendered_frames extractplanes=y a.mkv --fps 120)" "$(hash_frames a.mkv extractplanes=y | sed p)"
}

@test "a timestamp gap or a longer duration repeats the previous frame" {
    create_clip a.mp4 1 -vf 'setpts=PTS+gte(N\,5)*3' -fps_mode passthrough
    hash_frames a.mp4 >frames
    assert_equal "$(hash_rendered_frames null a.mp4)" "$(sed '5{p;p;p}' frames)"
    assert_equal "$(hash_rendered_frames null a.mp4 -s 1.5)" "$(sed '5{p;p;p};10{p;p}' frames)"
    assert_equal "$(hash_rendered_frames null a.mp4 -s 0.3)" "$(head -3 frames)"
}

@test "an edit list hides the frames before it" {
    create_clip a.mp4 2
    run_ffmpeg -ss 0.7 -i a.mp4 -c copy cut.mp4
    assert_equal "$(hash_rendered_frames null cut.mp4)" "$(hash_frames a.mp4 | sed -n '8,$p')"
}

@test "deinterlacing does not depend on the start frame" {
    run_ffmpeg -f lavfi -i testsrc=64x48:r=20:d=2,noise=alls=20:allf=t,interlace "${BT709[@]}" \
        -flags +ildct -g 5 a.mp4
    hash_frames a.mp4 bwdif=0 >expected
    assert_equal "$(hash_rendered_frames null a.mp4 | sed '1d')" "$(sed '1d' expected)"
    assert_equal "$(hash_rendered_frames null a.mp4 --frames 10-11)" "$(sed -n 11,12p expected)"
}

@test "at the field rate, each field of an interlaced clip is a frame" {
    for order in tff bff; do
        run_ffmpeg -f lavfi -i testsrc=64x48:r=20:d=2,noise=alls=20:allf=t -vf interlace=$order "${BT709[@]}" \
            -flags +ildct -g 5 a.mp4
        # The first and last frames lack a neighbour.
        assert_equal "$(hash_rendered_frames null a.mp4 --fps 20 | sed -n 3,38p)" "$(hash_frames a.mp4 bwdif=1 | sed -n 3,38p)"
    done
    assert_stderr_contains 0 'for a frame from every field, add --fps 20' kfade-render a.mp4 -o x.mp4
}

@test "an anamorphic clip is scaled to square pixels" {
    create_clip a.mp4 0.2 -vf setsar=3/2
    assert_equal "$(get_planned '"\(.width)x\(.height)"' a.mp4 -o x.hash)" 96x48
}

@test "clips and images are detected by content, not by extension" {
    create_clip a.mp4 1
    mv a.mp4 clip.png
    cp "$DAWN" picture.mp4
    assert_equal "$(get_planned .frames clip.png -o x.hash)" 10
    assert_equal "$(get_planned .frames picture.mp4 -o x.hash)" 150
    echo text >bad.mp4
    assert_error 3 'bad.mp4: corrupt, or not a valid video file' kfade-render bad.mp4 -o x.hash
    run_ffmpeg -f lavfi -i sine=d=1 tone.m4a
    assert_error 3 'tone.m4a: has no video' kfade-render tone.m4a -o x.hash
}

@test "a playlist is rejected as a clip" {
    create_clip real.mp4 1
    printf 'ffconcat version 1.0\nfile real.mp4\n' >list.mp4
    assert_error 3 list.mp4 kfade-render list.mp4 -o x.hash
}

@test "images and sequences do not load libav" {
    kfade-render "$DAWN" --size 32x18 -s 0.2 -q -o 'f%d.png'
    LD_DEBUG=files kfade-render 'f%d.png' f0.png -q -o x.hash 2>log
    grep -q libpng log
    assert_equal "$(grep -cE 'libav|libswscale|libvips' log)" 0
}

@test "a truncated clip is rejected with the time and a suggested --trim" {
    for format in 'a.mp4 -movflags +faststart' a.mkv 'a.mov -c:v prores -movflags +faststart' a.avi \
        a.y4m 'a.gif -pix_fmt pal8' 'a.apng -pix_fmt rgb24'; do
        read -ra words <<<"$format"
        echo "$format"
        create_clip "${words[0]}" 3 "${words[@]:1}"
        truncate -s $(($(get_packet_offset "${words[0]}" 20) + 20)) "${words[0]}"
        assert_corrupt_clip "${words[0]}" 1.6 2 --clips
    done
}

@test "a clip that is truncated between two packets is rejected with a suggested --trim" {
    create_clip a.mp4 3 -movflags +faststart
    truncate -s "$(get_packet_offset a.mp4 20)" a.mp4
    assert_corrupt_clip a.mp4 1.6 2
}

@test "invalid NAL framing is detected without decoding, and --trim can skip it" {
    create_clip a.mp4 3 -g 10 -sc_threshold 0
    hash_frames a.mp4 >expected
    corrupt_bytes a.mp4 "$(get_packet_offset a.mp4 14)" 4
    assert_error 3 'corrupt at 1.' kfade-render a.mp4 --dry-run -o x.mp4
    assert_corrupt_clip a.mp4 1 1.4
    assert_error 3 '--trim 2-2.5' kfade-render a.mp4 --trim 1.5-2.5 -o x.hash
    assert_equal "$(hash_rendered_frames null a.mp4 --trim 2-2.5)" "$(sed -n 21,25p expected)"
}

@test "a decode error is detected on one core and on many" {
    create_clip a.mp4 3 -g 10 -sc_threshold 0 -coder vlc
    corrupt_bytes a.mp4 $(($(get_packet_offset a.mp4 10) + 40)) 200
    kfade-render a.mp4 --dry-run -q -o x.hash
    assert_corrupt_clip a.mp4 0.6 1
    assert_error 3 'corrupt at' taskset -c "$(cut -d' ' -f39 /proc/self/stat)" \
        kfade-render a.mp4 -q -o x.hash
    assert_error 3 '--trim 2-' kfade-render a.mp4 --trim 1.5- -q -o x.hash
    kfade-render a.mp4 --trim 2- -q -o x.hash
}

@test "the suggested --trim excludes B-frames that reference a corrupt frame" {
    create_clip a.mkv 3 -c:v mpeg2video -g 30 -bf 2 -q:v 2
    # Packet 10 is frame 12, and frames 10 and 11 depend on it.
    corrupt_bytes a.mkv $(($(get_packet_offset a.mkv 10) + 100)) 200
    assert_corrupt_clip a.mkv 1 1
}

@test "concatenated streams whose timestamps restart are rejected" {
    create_clip a.ts 3 -c:v libx264
    cat a.ts a.ts >joined.ts
    assert_error 3 'its timestamps go back after 3.000 s' kfade-render joined.ts -o x.hash
}

@test "--trim requires a clip or sequence that overlaps the range" {
    create_clip a.mp4 1
    assert_error 2 'is not a clip or a sequence' kfade-render "$DAWN" --trim 1-2 -o x.hash
    echo "$DAWN --trim 0.5-" >slides
    assert_error 2 'is not a clip or a sequence' kfade-render a.mp4 --slides slides -o x.hash
    assert_error 2 'a.mp4 ends at 1 s' kfade-render a.mp4 --trim 1- -o x.hash
    assert_stderr_contains 0 'a.mp4: ends at 1 s, before --trim does' kfade-render a.mp4 --trim 0.5-9 -o x.hash
    assert_equal "$(get_planned .frames a.mp4 "$DAWN" --trim 0.5- --crossfade 0 -o x.hash)" 55
}

@test "size and frame count limits apply to clips" {
    printf 'YUV4MPEG2 W16400 H2 F1:1 C420\nFRAME\n' >wide.y4m
    head -c 49200 /dev/zero >>wide.y4m
    assert_error 3 'exceeds 16384' kfade-render wide.y4m -o x.hash
    create_clip long.mkv 1 -vf 'setpts=PTS+gte(N\,9)*2000000' -fps_mode passthrough
    assert_error 3 'exceeds the limit of 1000000 frames' kfade-render long.mkv -o x.hash
    assert_equal "$(get_planned .frames long.mkv --trim -2 --fade none -o x.hash)" 20
}

@test "dropped streams are reported" {
    printf '1\n00:00:00,000 --> 00:00:01,000\nHello\n' >words.srt
    create_clip a.mp4 1
    run_ffmpeg -i a.mp4 -f lavfi -i sine=d=1 -i words.srt -map 0 -map 1 -map 1 -map 2 -c:v copy -c:a flac a.mkv
    assert_stderr_contains 0 'a.mkv: dropped 1 other audio stream, 1 subtitle stream' kfade-render a.mkv -o x.hash
}

@test "animations play alone or with --clips, with exact pixels and times" {
    for format in 'a.gif -pix_fmt pal8' 'a.apng -pix_fmt rgb24' 'a.webp -pix_fmt bgra -lossless 1'; do
        read -ra words <<<"$format"
        run_ffmpeg -f lavfi -i testsrc=64x48:r=10:d=1 -vf 'setpts=PTS+gte(N\,5)*2' -fps_mode passthrough \
            "${words[@]:1}" "${words[0]}"
        assert_stderr_contains 0 'the first is used' kfade-render "${words[0]}" "${words[0]}" --crossfade 0 -s 0.1 -o x.hash
        assert_equal "$(get_planned .frames "${words[0]}" "${words[0]}" --crossfade 0 --clips -o x.hash)" 24
        kfade-render "${words[0]}" --fade none -q -o "${words[0]}.out/"
        # FFmpeg 5.1 cannot read the WebP, which has the APNG's pixels.
        assert_equal "$(hash_frames "${words[0]}.out/frame_%06d.png" format=rgb24)" \
            "$(hash_frames "${words[0]/webp/apng}" format=rgb24 | sed '5{p;p}')"
    done
    run_ffmpeg -i a.gif -frames:v 1 still.gif
    assert_equal "$(get_planned .frames still.gif --clips -o x.hash)" 150
}

@test "--clips includes a directory's videos, except those of Live Photos" {
    mkdir album
    create_clip album/b.mp4 1
    run_ffmpeg -i album/b.mp4 -frames:v 1 album/IMG_1.JPG
    cp album/b.mp4 album/IMG_1.MOV
    run_ffmpeg -f lavfi -i sine=d=1 album/c.m4a
    assert_stderr_contains 0 '(b.mp4); --clips includes them' kfade-render album --dry-run -o x.hash
    assert_stderr_contains 0 'of Live Photos (IMG_1.MOV)' kfade-render album --clips --dry-run -o x.hash
    assert_equal "$(get_planned .frames album --clips --crossfade 0 -o x.hash)" 60
    rm album/IMG_1.*
    assert_error 3 'add --clips for its videos' kfade-render album -o x.hash
}

@test "a pattern or a directory is read as an image sequence" {
    mkdir shot
    run_ffmpeg -f lavfi -i testsrc=32x24:r=10:d=1 -start_number 7 shot/%d.png
    for i in {7..16}; do hash_frames "shot/$i.png"; done >expected
    kfade-render shot/%d.png --fade none -q -o a/
    assert_equal "$(hash_frames a/frame_%06d.png)" "$(<expected)"
    kfade-render shot --sequence --fade none -q --check a/
    kfade-render shot --sequence --fps 10 --trim 0.2-0.5 --fade none -q -o b/
    assert_equal "$(hash_frames b/frame_%06d.png)" "$(sed -n 3,5p expected)"
    # A GIF's own default rate is 25.
    assert_equal "$(get_planned .frames shot/%d.png --trim 0.2- -o x.gif)" 5
    assert_error 2 'ends at 1 s' kfade-render shot/%d.png --fps 10 --trim 1- -o x.hash
    assert_error 2 'is an input' kfade-render shot/%d.png -o shot/%d.png
}

@test "a sequence with a gap, a corrupt frame or no frames is rejected" {
    run_ffmpeg -f lavfi -i testsrc=32x24:r=10:d=0.5 %02d.png
    assert_error 3 '%03d.png: no file has that name or fits it' kfade-render %03d.png -o x.hash
    truncate -s 100 04.png
    assert_error 3 '04.png: corrupt' kfade-render %02d.png -o x.hash
    rm 03.png
    assert_error 3 '03.png: is missing from its sequence' kfade-render %02d.png -o x.hash
    [ ! -e x.hash ]
    cp 01.png %02d.png
    assert_equal "$(get_planned .frames %02d.png -o x.hash)" 150
}

@test "--each makes a job of each clip and each sequence directory" {
    mkdir -p in/one in/two
    run_ffmpeg -f lavfi -i testsrc=32x24:r=10:d=0.3 in/one/%d.png
    run_ffmpeg -f lavfi -i testsrc=32x24:r=10:d=0.4 in/two/%d.png
    create_clip in/three.mp4 0.5
    kfade-render in -r --sequence --clips --each -q -o 'out/{name}/'
    assert_equal "$(find out -name '*.png' | cut -d/ -f2 | sort | uniq -c | xargs)" '3 one 5 three 4 two'
}

@test "peak memory does not grow with a clip's duration" {
    [ -z "$SANITIZED" ] || skip 'a sanitizer keeps freed memory'
    run_ffmpeg -f lavfi -i testsrc=320x180:r=30:d=1 -pix_fmt yuv420p -preset ultrafast short.mp4
    run_ffmpeg -stream_loop 39 -i short.mp4 -c copy long.mp4
    for name in short long; do
        /usr/bin/time -f %M -o "$name" kfade-render "$name.mp4" -q -o - | wc -c >"$name.size"
    done
    # Each Y4M frame has a 6-byte header, and the stream header is shorter than a frame.
    local frame_size=$((6 + 320 * 180 * 3 / 2))
    assert_equal "$(($(<short.size) / frame_size)) $(($(<long.size) / frame_size))" '30 1200'
    assert_true "$(<long) < $(<short) + 10000"
}

@test "every frame of a large clip with fades and a still matches the lossless render" {
    run_ffmpeg -f lavfi -i testsrc2=d=1:s=1296x720:r=30 -preset ultrafast large.mp4
    set -- kfade-render -q large.mp4 "$DAWN" --size 1296x720 -s 2 --fade-in 0.3 --fade-out 0.3 --dip 0.2
    "$@" -o x.mp4
    "$@" -o - >x.y4m
    assert_stdout 60 probe_stream x.mp4 v nb_read_frames
    assert_true "$(measure_psnr min x.mp4 x.y4m) > 38"
}
