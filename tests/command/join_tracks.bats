#!/usr/bin/env bats
# A join keeps the subtitle and audio tracks of its clips.
load ../support/command

VIDEO=(-f lavfi -i testsrc2=64x48:r=10:d=4)
H264=(-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 10 -avoid_negative_ts disabled)
# In milliseconds.
CUES='[[200, 800], [1200, 2400], [2900, 3700], [3800, 4000]]'

# write_cues NAME: NAME.srt, whose cues have the times of CUES and the texts NAME0, NAME1...
write_cues() {
    jq -r --arg name "$1" 'def format: "00:00:0\(. / 1000 | floor),\(1000 + . % 1000 | tostring[1:])";
        to_entries[] | "\(.key + 1)\n\(.value | map(format) | join(" --> "))\n\($name)\(.key)\n"' <<<"$CUES" >"$1.srt"
}

# create_subtitled_clip FILE CODEC NAME:LANGUAGE:DISPOSITION...
create_subtitled_clip() {
    local inputs=() options=() index=0 track name language disposition
    for track in "${@:3}"; do
        IFS=: read -r name language disposition <<<"$track"
        write_cues "$name"
        inputs+=(-i "$name.srt")
        options+=(-map $((index + 1)) "-metadata:s:s:$index" "language=$language" "-disposition:s:$index" "$disposition")
        index=$((index + 1))
    done
    run_ffmpeg "${VIDEO[@]}" "${inputs[@]}" -map 0 "${options[@]}" "${H264[@]}" -c:s "$2" "$1"
}

# list_cues FILE TRACK_INDEX: [[start_ms, end_ms, text], ...]
list_cues() {
    run_ffmpeg -copyts -i "$1" -map "0:s:$2" -f srt - | tr -d '\r' | jq -Rsc '
        def ms: split("[:,]"; "") | map(tonumber) | .[2] * 1000 + .[3];
        [split("\n\n")[] | split("\n") | select(length > 2) | (.[1] | split(" --> ") | map(ms)) + [.[2:] | add | gsub("<[^>]*>"; "")]]'
}

# calculate_cues [NAME, OFFSET, START, END]...: CUES plus OFFSET, clipped to START and END.
calculate_cues() {
    jq -nc --argjson cues "$CUES" '[$ARGS.positional[] as [$name, $offset, $start, $stop] | $cues | to_entries[] |
        [([.value[0] + $offset, $start] | max), ([.value[1] + $offset, $stop] | min), "\($name)\(.key)"] | select(.[1] > .[0])]' \
        --jsonargs "$@"
}

# list_tracks FILE a|s QUERY: a jq query on each stream of that type.
list_tracks() {
    ffprobe -v error -select_streams "$2" -show_streams -of json "$1" | jq -c "[.streams[] | $3]"
}

# create_audio_clip FILE CODEC SAMPLE_RATE LEVEL:LANGUAGE:DISPOSITION[:TITLE]...: constant levels.
create_audio_clip() {
    local inputs=() options=() index=0 track level language disposition title
    for track in "${@:4}"; do
        IFS=: read -r level language disposition title <<<"$track"
        inputs+=(-f lavfi -i "aevalsrc=$level:s=$3:d=4")
        options+=(-map $((index + 1)) "-metadata:s:a:$index" "language=$language" "-metadata:s:a:$index" "title=$title"
            "-disposition:a:$index" "$disposition")
        index=$((index + 1))
    done
    run_ffmpeg "${VIDEO[@]}" "${inputs[@]}" -map 0 "${options[@]}" "${H264[@]}" -c:a "$2" "$1"
}

# assert_levels FILE TRACK_INDEX TOLERANCE TIME=EXPRESSION...: the RMS level of the 20 ms around TIME, in ms.
assert_levels() {
    local point
    run_ffmpeg -i "$1" -map "0:a:$2" -ar 8000 -f f32le samples.raw
    for point in "${@:4}"; do
        set -- "$1" "$2" "$3" "$(od -An -vtf4 -w4 -j $((${point%=*} * 32 - 320)) -N 640 samples.raw |
            awk '{ sum += $1 * $1 } END { printf "%.6f", sqrt(sum / NR) }')"
        assert_true "($4 - (${point#*=})) ^ 2 < $3 ^ 2"
    done
}

@test "cues move with their clips, and change in the middle of a crossfade" {
    create_subtitled_clip a.mkv subrip a:eng:0
    create_subtitled_clip b.mp4 mov_text b:eng:0
    convert -size 64x48 xc:red photo.png
    printf '%s\n' 'a.mkv --trim 0.5-4' 'b.mp4 --trim 1-4' 'photo.png --seconds 2' 'a.mkv --trim 1-3.5' 'a.mkv --trim 0-3' >slides.txt
    local output job=(kfade-render --slides slides.txt --crossfade 0.8 --fade none -q)
    # A crossfade overlaps two clips by 0.8 s, and a clip and an image by 0.4 s.
    local expected
    expected=$(calculate_cues '["a", -500, 0, 3100]' '["b", 1700, 3100, 5300]' '["a", 5900, 7300, 9000]' '["a", 8600, 9000, 11600]')
    for output in x.mkv x.mp4 x.webm; do
        "${job[@]}" --json -o $output >result.json
        assert_equal "$(jq -c '[.seconds, .copied > 0, .notes]' result.json)" "[11.6,$([ $output = x.webm ] && echo false || echo true),[]]"
        assert_equal "$(list_tracks $output s .tags.language)" '["eng"]'
        assert_equal "$(list_cues $output 0)" "$expected"
    done
    "${job[@]}" --frames 33-49 -o part.mov
    assert_equal "$(list_cues part.mov 0)" "$(calculate_cues '["b", -1600, 0, 1700]')"
    assert_stderr_contains 0 'dropped subtitle track 1: --loop' kfade-render a.mkv b.mp4 --loop -o x.mkv
}

@test "subtitle tracks correspond by language and role, or else by order" {
    create_subtitled_clip a.mkv subrip a:eng:0 b:eng:forced c:deu:0
    create_subtitled_clip b.mkv subrip d:fre:0 e:eng:forced f:eng:0
    create_subtitled_clip c.mkv subrip g:und:0 h:und:0
    local job=(kfade-render a.mkv b.mkv c.mkv --crossfade 0 -o x.mkv)
    assert_silent "${job[@]}" -q
    assert_equal "$(list_tracks x.mkv s '[.tags.language, .disposition.forced]')" '[["eng",0],["eng",1],["deu",0],["fre",0]]'
    assert_equal "$(for index in 0 1 2 3; do list_cues x.mkv $index | jq -r 'map(.[2][:1]) | unique | add'; done | xargs)" 'afg be ch d'
    "${job[@]}" --dry-run | grep -Fx 'input 1 subtitle track 3: copy to track 1'
}

@test "ASS events are copied with distinct read orders if the styles match, and otherwise converted" {
    write_cues a
    run_ffmpeg -i a.srt a.ass
    sed 's/^\[Script Info\]/&\nTitle: Episode 2/' a.ass >b.ass
    sed 's/Default,Arial/Default,Serif/' a.ass >c.ass
    local name
    for name in a b c; do
        run_ffmpeg "${VIDEO[@]}" -i $name.ass "${H264[@]}" -c:s copy $name.mkv
    done
    assert_silent kfade-render a.mkv b.mkv --crossfade 0 -q -o x.mkv
    assert_equal "$(list_tracks x.mkv s .codec_name)" '["ass"]'
    assert_equal "$(grep -aoP '\d(?=,0,Default,)' x.mkv | xargs)" '0 1 2 3 4 5 6 7'
    assert_stderr_contains 0 'c.mkv: subtitle track 1 loses its positioning' kfade-render a.mkv c.mkv --crossfade 0 -o x.mkv
    assert_equal "$(list_cues x.mkv 0)" "$(calculate_cues '["a", 0, 0, 4000]' '["a", 4000, 4000, 8000]')"
    assert_equal "$(grep -ac 'face="Serif"' x.mkv)" 4
}

@test "open files do not grow with the number of clips" {
    create_subtitled_clip a.mkv subrip a:eng:0 b:deu:0
    cp a.mkv b.mkv
    for _ in {1..20}; do printf '%s --trim 0-1\n' a.mkv b.mkv; done >slides.txt
    (ulimit -n 32 && kfade-render --slides slides.txt --crossfade 0 --fade none -q -o x.mkv)
    assert_equal "$(list_cues x.mkv 1)" "$(jq -nc '[range(40) * 1000 | [. + 200, . + 800, "b0"]]')"
}

@test "two trims of a clip keep every audio track, each with its labels, crossfade and fades" {
    create_audio_clip in.mkv flac 44100 0.1:eng:comment:Director 0.2:deu:default:Deutsch 0.4:fre:dub:Français
    printf 'in.mkv --trim %s\n' 0-2 2.5-4 >slides.txt
    local output index levels=(0.2 0.1 0.4) job=(kfade-render --slides slides.txt --crossfade 1 --fade-in 0.4 --fade-out 0)
    for output in x.mkv x.mp4; do
        assert_silent "${job[@]}" -q -o $output
        assert_equal "$(list_tracks $output a '[.codec_name, .sample_rate, .tags.language, .tags.title // .tags.handler_name,
            (.disposition | to_entries[] | select(.value == 1).key)] | join(" ")')" \
            '["flac 44100 deu Deutsch default","flac 44100 eng Director comment","flac 44100 fre Français dub"]'
        for index in 0 1 2; do
            # An equal-power crossfade of one level peaks at sqrt(2) times that level.
            set -- "${levels[index]}"
            assert_levels $output $index 0.001 "200=$1 / 2" "700=$1" "1500=$1 * sqrt(2)" "2200=$1"
        done
    done
    "${job[@]}" -q --check x.mkv --min-psnr 20
    "${job[@]}" --audio-track 3 -q -o x.mkv
    assert_equal "$(list_tracks x.mkv a .tags.language)" '["fre"]'
    assert_levels x.mkv 0 0.001 700=0.4 2200=0.4
}

@test "a clip without a corresponding track plays its default in another language, and silence in a second microphone" {
    create_audio_clip a.mkv flac 48000 0.1:eng:default 0.2:deu:0 0.3:eng:0
    create_audio_clip b.mkv flac 48000 0.15:fre:0 0.25:eng:default 0.35:deu:0
    run_ffmpeg -f lavfi -i aevalsrc=0.05:s=48000:d=8 music.wav
    local job=(kfade-render a.mkv b.mkv --crossfade 0 --fade none --audio music.wav --duck 0 -o x.mkv)
    assert_silent "${job[@]}" -q
    assert_equal "$(list_tracks x.mkv a .tags.language)" '["eng","deu","eng","fre"]'
    assert_levels x.mkv 0 0.001 '2000=0.1 + 0.05' '6000=0.25 + 0.05'
    assert_levels x.mkv 1 0.001 '2000=0.2 + 0.05' '6000=0.35 + 0.05'
    assert_levels x.mkv 2 0.001 '2000=0.3 + 0.05' 6000=0.05
    assert_levels x.mkv 3 0.001 '2000=0.1 + 0.05' '6000=0.15 + 0.05'
    assert_equal "$("${job[@]}" --dry-run --json -q | jq -c '[.streams[] | select(.type == "audio") | [.input, .name[6:], .output_track]]')" \
        '[[0,"1",1],[0,"2",2],[0,"3",3],[0,"1",4],[1,"1",4],[1,"2",1],[1,"3",2]]'
}

@test "joined audio is lossless if every clip's is, and each loss is named" {
    local tone='0.2*sqrt(2)*sin(2*PI*500*t)'
    create_audio_clip a.mkv pcm_s16le 44100 "$tone:eng:default" "$tone/2:spa:0"
    create_audio_clip b.mkv pcm_s24le 96000 'random(0)/2:eng:default'
    create_audio_clip c.mkv aac 48000 "$tone/4:deu:default"
    assert_silent kfade-render a.mkv b.mkv --crossfade 0 --fade none -q -o x.mkv
    assert_equal "$(list_tracks x.mkv a '[.codec_name, .sample_rate, .bits_per_raw_sample] | join(" ")')" '["flac 96000 24","flac 96000 24"]'
    assert_equal "$(run_ffmpeg -i x.mkv -map 0:a:0 -af atrim=start_sample=385000:end_sample=767000 -c:a pcm_s32le -f md5 -)" \
        "$(run_ffmpeg -i b.mkv -map 0:a -af atrim=start_sample=1000:end_sample=383000 -c:a pcm_s32le -f md5 -)"
    assert_equal "$(kfade-render a.mkv c.mkv --crossfade 0 --json -q -o x.webm | jq -r '.notes[]')" "$(printf '%s\n' \
        'a.mkv: audio track '{1,2}' is no longer lossless, because it is joined with lossy audio' \
        {a,c}'.mkv: dropped tag language of audio track 1: it differs between the clips')"
    assert_equal "$(list_tracks x.webm a '[.codec_name, .tags.language]')" '[["opus",null],["opus","spa"]]'
    assert_levels x.webm 0 0.005 2000=0.2 6000=0.05
    assert_levels x.webm 1 0.005 2000=0.1 6000=0.05
}
