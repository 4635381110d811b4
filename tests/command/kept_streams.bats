#!/usr/bin/env bats
# What a video keeps of a clip that is the only input.
load ../support/command

VIDEO=(-f lavfi -i testsrc2=64x48:r=10:d=4)
H264=(-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 10)
LOCATION=+48.8584+002.2945/

write_subtitles() {
    printf '%s\n' 1 '00:00:00,200 --> 00:00:00,800' first '' 2 '00:00:01,200 --> 00:00:02,400' 'second é' '' \
        3 '00:00:03,100 --> 00:00:03,900' third >cues.srt
}

write_chapters() {
    printf '%s\n' ';FFMETADATA1' '[CHAPTER]' TIMEBASE=1/10 START=0 END=15 title=one \
        '[CHAPTER]' TIMEBASE=1/10 START=15 END=40 title=two >chapters.txt
}

describe_file() {
    ffprobe -v error -show_streams -show_chapters -show_format -of json "$1" |
        jq 'walk(if type == "object" then with_entries(.key |= ascii_downcase) else . end)'
}

# assert_query EXPECTED FILE QUERY: a jq query on ffprobe's description of FILE.
assert_query() {
    assert_equal "$(describe_file "$2" | jq -c "def audio: .streams[] | select(.codec_type == \"audio\"); $3")" "$1"
}

# list_cues FILE: [[start_ms, end_ms, text], ...], measured from the first video frame.
list_cues() {
    local origin
    origin=$(ffprobe -v error -select_streams V:0 -show_entries stream=start_time -of default=nw=1:nk=1 "$1")
    run_ffmpeg -copyts -i "$1" -map 0:s:0 -f srt - | tr -d '\r' | jq -Rsc --argjson origin "$origin" '
        def ms: split("[:,]"; "") | map(tonumber) | .[2] * 1000 + .[3] - $origin * 1000 | round;
        [split("\n\n")[] | split("\n") | select(length > 2) | (.[1] | split(" --> ") | map(ms)) + [.[2:] | join("/") | rtrimstr("/") | gsub("<[^>]*>"; "")]]'
}

# hash_samples FILE TRACK_INDEX START END: of the decoded samples between two times in seconds.
hash_samples() {
    run_ffmpeg -i "$1" -map "0:a:$2" -af "asetpts=N/SR/TB,atrim=$3:$4" -c:a pcm_f64le -f md5 -
}

hash_packets() {
    run_ffmpeg -i "$1" -map "0:$2" -c copy -f md5 -
}

@test "random tracks, tags and trims are kept or named in a warning, and a location never is kept" {
    write_subtitles
    write_chapters
    local codecs=(aac flac pcm_s24le ac3) rates=(32000 44100 48000) layouts=(mono stereo 5.1)
    local languages=(eng deu fre jpn) extensions=(mp4 mkv mov webm) seed
    for seed in {1..12}; do
        RANDOM=$seed
        local input=in.mkv output=out.${extensions[seed % 4]} inputs=() options=() track
        local track_count=$((1 + RANDOM % 3)) start=$((RANDOM % 20)) end=$((25 + RANDOM % 16))
        local default_track=$((RANDOM % track_count))
        for ((track = 0; track < track_count; track++)); do
            inputs+=(-f lavfi -i "sine=$((300 + 400 * track)):d=4:r=${rates[RANDOM % 3]},aformat=cl=${layouts[RANDOM % 3]}")
            options+=(-map $((3 + track)) "-c:a:$track" "${codecs[RANDOM % 4]}" "-disposition:a:$track" "$( ((track == default_track)) && echo default || echo 0)"
                "-metadata:s:a:$track" "language=${languages[RANDOM % 4]}" "-metadata:s:a:$track" "title=Track <$RANDOM>")
        done
        run_ffmpeg "${VIDEO[@]}" -i cues.srt -i chapters.txt "${inputs[@]}" -map 0 -map 1 -map_chapters 2 "${options[@]}" \
            "${H264[@]}" -avoid_negative_ts disabled -metadata:s:s language=spa -metadata "title=T $RANDOM" -metadata "artist=Å $RANDOM" \
            -metadata "copyright=© $RANDOM" -metadata "comment=C $RANDOM" -metadata creation_time=2020-02-03T04:05:06Z \
            -metadata location=$LOCATION -metadata serial_number=SN12345 -metadata timecode=01:00:00:00 $input
        local job=(kfade-render "$input" --trim "$((start * 100))ms-$((end * 100))ms" --fade-in 0.2 --fade-out 0.2 -q)
        echo "seed $seed: ${job[*]} -o $output"
        "${job[@]}" --json -o "$output" >result.json
        describe_file $input >input.json
        describe_file "$output" >output.json
        jq -n --slurpfile input input.json --slurpfile output output.json --slurpfile result result.json \
            --argjson start $start --argjson stop $end '
            def check(name; expected; actual): select(expected != actual) | {name: name, expected: expected, actual: actual};
            def audio: [.streams[] | select(.codec_type == "audio")];
            def is_lossless: .codec_name | test("flac|pcm");
            $input[0] as $in | $output[0] as $out | ($result[0].notes | join("\n")) as $notes |
            ($out.format.filename | endswith("webm")) as $is_webm |
            check("track count"; $in | audio | length; $out | audio | length),
            (range($in | audio | length) as $i | ($in | audio[$i]) as $a | ($out | audio[$i]) as $b |
                check("labels"; $a | [.channels, .tags.language, .disposition.default, .tags.title];
                    $b | [.channels, .tags.language, .disposition.default, .tags.title // .tags.handler_name]),
                check("rate"; if $is_webm then "48000" else $a.sample_rate end; $b.sample_rate),
                check("lossless"; $a | is_lossless;
                    ($b | is_lossless) or ($notes | contains("audio track \($i + 1) is no longer lossless")))),
            (("title", "artist", "copyright", "comment", "creation_time") as $key |
                check($key; $in.format.tags[$key]; $out.format.tags[$key])),
            check("subtitle language"; ["spa"]; [$out.streams[] | select(.codec_type == "subtitle").tags.language]),
            check("timecode"; "01:00:0\($start / 10 | floor):0\($start % 10)"; $out.streams[0].tags.timecode | sub(":(?<frame>.)$"; ":0\(.frame)")),
            check("chapters"; [["one", 0, 15], ["two", 15, 40]] | map([.[0], ([.[1], $start] | max) - $start, ([.[2], $stop] | min) - $start] | select(.[2] > .[1]));
                [$out.chapters[] | [.tags.title, (.start_time, .end_time | tonumber * 10 | round)]]),
            check("warning"; true; $notes | test("dropped tag.* location"; "i") and test("dropped tag.* serial_number"; "i"))' >differences.json
        assert_stdout '' cat differences.json
        assert_equal "$(list_cues "$output")" "$(jq -nc --argjson start $((start * 100)) --argjson stop $((end * 100)) '
            [[200, 800, "first"], [1200, 2400, "second é"], [3100, 3900, "third"]] |
            map([([.[0], $start] | max) - $start, ([.[1], $stop] | min) - $start, .[2]] | select(.[1] > .[0]))')"
        assert_equal "$(cat "$output" output.json | grep -aciE '48\.858|SN12345|\blocation' || true)" 0
        "${job[@]}" --check "$output" --min-psnr 20
    done
}

@test "each track is faded, and --audio-track selects one" {
    run_ffmpeg "${VIDEO[@]}" -f lavfi -i sine=300:d=4 -f lavfi -i sine=900:d=4 -map 0 -map 1 -map 2 "${H264[@]}" -c:a flac in.mkv
    local track
    kfade-render in.mkv --fade-in 1 --fade-out 1 -q -o out.mov
    for track in 0 1; do
        assert_equal "$(hash_samples out.mov $track 1 3)" "$(hash_samples in.mkv $track 1 3)"
        # A linear fade reaches a tenth of the sine's amplitude, 1/8, after 0.1 s.
        set -- "$(run_ffmpeg -i out.mov -map 0:a:$track -t 0.1 -f s16le - | od -An -vtd2 -w2 | sort -n | tail -1)"
        assert_true "$1 > 390 && $1 <= 410"
    done
    assert_silent kfade-render in.mkv --audio-track 2 --fade-in 1 -q -o second.mov
    assert_query 1 second.mov '[audio] | length'
    assert_equal "$(hash_samples second.mov 0 1 3)" "$(hash_samples in.mkv 1 1 3)"
    assert_stderr_contains 1 'audio tracks: expected 1, got 2' kfade-render in.mkv --fade-in 1 --check second.mov --min-psnr 20
    kfade-render in.mkv --audio-track 2 --fade-in 1 -q --check second.mov --min-psnr 20
    kfade-render in.mkv in.mkv --audio-track 2 -q -o joined.mp4
    assert_stderr_contains 1 'audio track 1: channel' kfade-render in.mkv in.mkv --check joined.mp4 --min-psnr 20
    assert_error 2 'in.mkv has 2 audio tracks' kfade-render in.mkv --audio-track 3 -o x.mp4
}

@test "lossless audio keeps every bit outside the fades" {
    local format codec output expected
    for format in 'pcm_s16le mp4 flac' 'pcm_s24le mp4 flac' 'pcm_s24le mov pcm_s24le' 'pcm_s24le mkv flac' \
        'pcm_s32le mkv pcm_s32le' 'pcm_f32le mov pcm_f32le' 'alac mov pcm_s24le'; do
        read -r codec output expected <<<"$format"
        run_ffmpeg "${VIDEO[@]}" -f lavfi -i 'aevalsrc=random(0)-0.5|sin(t*999):s=96000:d=2' -t 2 "${H264[@]}" -c:a "$codec" in.mov
        kfade-render in.mov --fade-in 0.5 --fade-out 0.5 -q -o "out.$output"
        assert_query "[\"$expected\",\"96000\"]" "out.$output" 'audio | [.codec_name, .sample_rate]'
        assert_equal "$(hash_samples "out.$output" 0 0.5 1.5)" "$(hash_samples in.mov 0 0.5 1.5)"
    done
    run_ffmpeg -i in.mov -c:v copy -c:a pcm_s32le deep.mov
    assert_stderr_contains 0 'audio track 1 is reduced to 24 bits' kfade-render deep.mov -o out.mp4
}

@test "audio that nothing changes is copied" {
    local format codec input output
    for format in 'aac mp4 mp4' 'aac mkv mov' 'ac3 ts mkv' 'libopus mkv webm' 'flac mkv mp4' 'pcm_s24le mov mov'; do
        read -r codec input output <<<"$format"
        run_ffmpeg "${VIDEO[@]}" -f lavfi -i anoisesrc=d=4:seed=1 "${H264[@]}" -c:a "$codec" "in.$input"
        kfade-render "in.$input" --audio-fade 0 -q -o "out.$output"
        assert_equal "$(hash_packets "out.$output" a)" "$(hash_packets "in.$input" a)"
        kfade-render "in.$input" --audio-fade 0 -q --check "out.$output" --min-psnr 20
    done
}

@test "cover art and attachments are kept where the container holds them" {
    run_ffmpeg -i "$DAWN" -s 32x32 plain.jpg
    { head -c 2 plain.jpg && printf '\xff\xe1\0\x14Exif\0\0GPS-POSITION' && tail -c +3 plain.jpg; } >cover.jpg
    echo 'not really a font' >font.ttf
    run_ffmpeg "${VIDEO[@]}" "${H264[@]}" -attach cover.jpg -metadata:s:t:0 mimetype=image/jpeg \
        -attach font.ttf -metadata:s:t:1 mimetype=application/x-truetype-font in.mkv
    assert_silent kfade-render in.mkv -q -o out.mkv
    run_ffmpeg -dump_attachment:t:0 extracted.ttf -i out.mkv -t 0 -f null -
    cmp font.ttf extracted.ttf
    assert_stderr_contains 0 'dropped attachment 1: the container cannot store it' kfade-render in.mkv -o out.mp4
    kfade-render out.mp4 -q -o again.mkv
    for file in out.mkv out.mp4 again.mkv; do
        assert_query '[0,1]' $file '[.streams[] | select(.codec_type == "video").disposition.attached_pic]'
        assert_equal "$(run_ffmpeg -i $file -map 0:v:1 -f md5 -)" "$(run_ffmpeg -i plain.jpg -f md5 -)"
        assert_equal "$(grep -ac GPS-POSITION $file || true)" 0
    done
    assert_stderr_contains 0 'dropped cover 1, attachment 1' kfade-render in.mkv -o out.mov
}

@test "bitmap subtitles are kept in MKV, and named in a warning elsewhere" {
    # A PGS display set at 2 s that shows nothing: a presentation segment, and an end segment.
    printf 'PG\0\2\xbf\x20\0\0\0\0\x16\0\x0b\0\x40\0\x30\x10\0\0\x80\0\0\0PG\0\2\xbf\x20\0\0\0\0\x80\0\0' >cues.sup
    run_ffmpeg -copyts "${VIDEO[@]}" -i cues.sup "${H264[@]}" -c:s copy in.mkv
    kfade-render in.mkv --trim 0.5- -q -o out.mkv
    assert_equal "$(hash_packets out.mkv s)" "$(hash_packets in.mkv s)"
    assert_equal "$(ffprobe -v error -select_streams s -show_entries packet=pts_time -of csv=p=0 out.mkv | uniq)" 1.500000
    assert_stderr_contains 0 'dropped subtitle track 1: the container cannot store it' kfade-render in.mkv -o out.mp4
}

@test "--metadata all keeps a location, and none removes the title too" {
    run_ffmpeg "${VIDEO[@]}" "${H264[@]}" -movflags use_metadata_tags -metadata title=T \
        -metadata com.apple.quicktime.location.ISO6709=$LOCATION in.mov
    local extension query='.format.tags | [.title, .["com.apple.quicktime.location.iso6709"]]'
    for extension in mp4 mov mkv; do
        kfade-render in.mov -q -o safe.$extension
        assert_query '["T",null]' safe.$extension "$query"
        kfade-render in.mov --metadata all -q -o all.$extension
        assert_query "[\"T\",\"$LOCATION\"]" all.$extension "$query"
        kfade-render in.mov --metadata none -q -o none.$extension
        assert_query '[null,null]' none.$extension "$query"
    done
}

@test "an MP4's track titles, subtitles, chapters and drop-frame timecode pass into MKV" {
    write_subtitles
    write_chapters
    run_ffmpeg -f lavfi -i testsrc2=64x48:r=30000/1001:d=4 -f lavfi -i sine=d=4 -i cues.srt -i chapters.txt -map 0 -map 1 -map 2 \
        -map_chapters 3 "${H264[@]}" -c:a alac -c:s mov_text -metadata:s:a title=Commentary -timecode '00:00:59;28' in.mp4
    kfade-render in.mp4 --trim 1.001- --json -q -o out.mkv >result.json
    assert_equal "$(jq -c .notes result.json)" '[]'
    # 30 frames later, and frame numbers 0 and 1 of the minute are skipped.
    assert_query '["00:01:01;00","Commentary",["one","two"]]' out.mkv '[.streams[0].tags.timecode, (audio | .tags.title), [.chapters[].tags.title]]'
    assert_equal "$(list_cues out.mkv)" '[[199,1399,"second é"],[2099,2899,"third"]]'
}

@test "a malformed cue or chapter title gets a warning, and nothing else is lost" {
    write_subtitles
    write_chapters
    run_ffmpeg "${VIDEO[@]}" -i cues.srt -i chapters.txt -map 0 -map 1 -map_chapters 2 "${H264[@]}" -c:s copy -write_crc32 0 valid.mkv
    LC_ALL=C sed 's/second/se\xff\xfend/; s/\x85\x83two/\x85\x83t\xffo/' valid.mkv >in.mkv
    local output
    for output in out.mp4 out.mkv; do
        assert_stderr_contains 0 'subtitle track 1: 1 packet dropped as malformed' kfade-render in.mkv -o $output
        assert_stderr_contains 0 'chapter 2 has a title that is not UTF-8' kfade-render in.mkv -o $output
        assert_equal "$(list_cues $output)" '[[200,800,"first"],[3100,3900,"third"]]'
        assert_query '["one","t�o"]' $output '[.chapters[].tags.title]'
    done
}

@test "overlapping cues are kept in MKV, and merged in MP4" {
    printf '%s\n' 1 '00:00:00,200 --> 00:00:02,000' first '' 2 '00:00:01,000 --> 00:00:03,000' second >cues.srt
    run_ffmpeg "${VIDEO[@]}" -i cues.srt "${H264[@]}" in.mkv
    kfade-render in.mkv -q -o out.mkv
    assert_equal "$(list_cues out.mkv)" '[[200,2000,"first"],[1000,3000,"second"]]'
    assert_silent kfade-render in.mkv -q -o out.mp4
    assert_equal "$(list_cues out.mp4)" '[[200,1000,"first"],[1000,2000,"first/second"],[2000,3000,"second"]]'
}

@test "the last frame is held until the longest kept track ends" {
    run_ffmpeg "${VIDEO[@]}" -f lavfi -i sine=d=4 -f lavfi -i sine=d=6 -map 0 -map 1 -map 2 "${H264[@]}" -c:a flac in.mkv
    assert_equal "$(kfade-render in.mkv --dry-run --json -q -o out.mp4 | jq .seconds)" 6
    assert_equal "$(kfade-render in.mkv --audio-track 1 --dry-run --json -q -o out.mp4 | jq .seconds)" 4
}
