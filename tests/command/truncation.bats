#!/usr/bin/env bats
# Truncated clips and audio files, as a seeded property over containers and byte offsets.
# shellcheck disable=SC2154 # `capture_output` sets `err`
load ../support/command

CUT_COUNT=${CUT_COUNT:-3}
WARNING='is truncated inside a packet'
VIDEO=(-f lavfi -i 'testsrc=64x48:r=25:d=1.2,noise=alls=40:allf=t,format=yuv420p')
AUDIO=(-f lavfi -i anoisesrc=d=1.2:r=48000:seed=1)

# generate_offsets FILE: seeded, in the last two thirds of the file.
generate_offsets() {
    local size index
    size=$(stat -c %s "$1")
    RANDOM=${SEED:-1}
    for ((index = 0; index < CUT_COUNT; index++)); do
        echo $((size / 3 + (RANDOM * 32768 + RANDOM) % (size - size / 3 - 8)))
    done
}

# hash_frames FILE: the MD5 of each frame that ffmpeg decodes.
hash_frames() {
    ffmpeg -v quiet -nostdin -i "$1" -an -fps_mode passthrough -f framemd5 - | awk '!/^#/ { print $NF }'
}

# render_audio FILE: into out.mp4, with the file's duration.
render_audio() {
    kfade-render "$DAWN" --size 16x16 --audio "$1" -s audio --fps 100 --fade none -o out.mp4
}

# get_frame_count CLIP
get_frame_count() {
    kfade-render "$1" --fade none -o - >out.y4m 2>stderr && probe_stream out.y4m v nb_read_frames
}

@test "a clip that is shorter than its container declares exits 3" {
    for format in 'avi -c:v mjpeg -c:a pcm_s16le' 'avi -c:v mpeg4' ogv flv asf mkv \
        'mp4 -movflags +faststart' 'mp4 -g 5 -movflags frag_keyframe+empty_moov'; do
        read -r extension options <<<"$format"
        # shellcheck disable=SC2086
        run_ffmpeg "${VIDEO[@]}" "${AUDIO[@]}" -ar 44100 -threads 1 $options "full.$extension"
        kfade-render "full.$extension" --dry-run -q -o out.hash
        for offset in $(generate_offsets "full.$extension") -5; do
            echo "$format at $offset"
            head -c "$offset" "full.$extension" >"cut.$extension"
            assert_error 3 "cut.$extension: " kfade-render "cut.$extension" -q -o out.hash
        done
    done
    [ ! -e out.hash ]
}

@test "a clip that is truncated between two packets exits 3" {
    run_ffmpeg "${VIDEO[@]}" full.flv
    head -c "$(ffprobe -v error -show_entries packet=pos -of csv=p=0 full.flv | sed -n 20p)" full.flv >cut.flv
    run_ffmpeg "${VIDEO[@]}" -g 5 full.ogv
    head -c "$(LC_ALL=C grep -abo OggS full.ogv | sed -n '$s/:.*//p')" full.ogv >cut.ogv
    run_ffmpeg "${VIDEO[@]}" -g 5 -movflags dash+global_sidx+frag_keyframe full.mp4
    head -c $(($(LC_ALL=C grep -abo moof full.mp4 | sed -n '$s/:.*//p') - 4)) full.mp4 >cut.mp4
    for extension in flv ogv mp4; do
        kfade-render "full.$extension" --dry-run -q -o out.hash
        assert_error 3 "cut.$extension: " kfade-render "cut.$extension" -q -o out.hash
    done
}

@test "an audio file that is shorter than its container declares exits 3" {
    for format in wav 'wav -rf64 always' w64 aiff caf 'caf -c:a alac' ogg opus wma mka \
        'm4a -frag_duration 200000 -movflags empty_moov'; do
        read -r extension options <<<"$format"
        # shellcheck disable=SC2086
        run_ffmpeg "${AUDIO[@]}" $options "full.$extension"
        render_audio "full.$extension"
        for offset in $(generate_offsets "full.$extension"); do
            echo "$format at $offset"
            head -c "$offset" "full.$extension" >"cut.$extension"
            assert_error 3 "cut.$extension: " render_audio "cut.$extension"
        done
    done
}

@test "a clip that was streamed with no declared length is complete until it is truncated" {
    for format in avi flv asf matroska 'ogg -c:v libtheora' 'mp4 -g 5 -movflags frag_keyframe+empty_moov'; do
        echo "$format"
        # shellcheck disable=SC2086
        run_ffmpeg "${VIDEO[@]}" -threads 1 -f $format - | cat >full
        assert_equal "$(get_frame_count full)" 30
        for offset in $(generate_offsets full); do
            head -c "$offset" full >truncated
            assert_error 3 'truncated: ' kfade-render truncated -q -o out.hash
        done
    done
}

@test "an audio file that was streamed with no declared length is complete" {
    for format in wav 'wav -rf64 always' caf flac ogg matroska adts ac3; do
        echo "$format"
        # shellcheck disable=SC2086
        run_ffmpeg "${AUDIO[@]}" -f $format - | cat >streamed
        capture_output render_audio streamed
        [[ $status == 0 && $err != *"$WARNING"* ]] || report_mismatch 'no warning' "$format"
        frame_count=$(probe_stream out.mp4 v nb_read_frames)
        assert_true "$frame_count >= 120 && $frame_count <= 125"
    done
}

@test "a TS or MPEG-PS clip that ends inside a packet gives its complete frames and a warning" {
    for format in 'ts -c:v libx264 -bf 0' 'ts -c:v libx264' 'm2ts -c:v mpeg2video -q:v 2' \
        'mpg -q:v 2' 'vob -q:v 2 -bf 2'; do
        read -r extension options <<<"$format"
        # shellcheck disable=SC2086
        run_ffmpeg "${VIDEO[@]}" "${AUDIO[@]}" -threads 1 -g 10 $options "full.$extension"
        assert_equal "$(get_frame_count "full.$extension")" 30
        [[ $(<stderr) != *"$WARNING"* ]]
        hash_frames out.y4m >full.md5
        for offset in $(generate_offsets "full.$extension"); do
            echo "$format at $offset"
            head -c $((offset | 1)) "full.$extension" >"cut.$extension"
            get_frame_count "cut.$extension" || { cat stderr && false; }
            grep -q "cut.$extension: $WARNING" stderr
            hash_frames out.y4m | uniq >cut.md5
            assert_equal "$(grep -cvxFf full.md5 cut.md5)" 0
            # ffmpeg also outputs the incomplete frame, if there is one.
            missing_count=$(($(hash_frames "cut.$extension" | wc -l) - $(wc -l <cut.md5)))
            assert_true "$missing_count == 0 || $missing_count == 1"
        done
    done
}

@test "a TS clip that ends between two transport packets of a frame loses only that frame" {
    run_ffmpeg "${VIDEO[@]}" -c:v libx264 -bf 0 -qp 10 full.ts
    offset=$(ffprobe -v error -show_entries packet=pos -of json full.ts | jq -r '.packets[20].pos')
    head -c $((offset + 2 * 188)) full.ts >cut.ts
    assert_equal "$(get_frame_count cut.ts)" 20
    grep -q "$WARNING" stderr
}

@test "ADTS and AC-3 that end inside a frame give their complete frames and a warning" {
    for format in 'aac 1024' 'ac3 1536' 'eac3 1536'; do
        read -r extension frame_size <<<"$format"
        run_ffmpeg "${AUDIO[@]}" "full.$extension"
        ffprobe -v error -show_entries packet=pos -of csv=p=0 "full.$extension" | grep . >offsets
        for offset in $(generate_offsets "full.$extension") $(($(sed -n 20p offsets) + 3)); do
            echo "$extension at $offset"
            ! grep -qx "$offset" offsets || continue
            head -c "$offset" "full.$extension" >"cut.$extension"
            assert_stderr_contains 0 "cut.$extension: $WARNING" render_audio "cut.$extension"
            packet_count=$(awk -v offset="$offset" '$1 < offset' offsets | wc -l)
            difference="$(probe_stream out.mp4 v nb_read_frames) - ($packet_count - 1) * $frame_size / 480"
            assert_true "$difference > -1 && $difference < 1"
        done
    done
}
