#!/usr/bin/env bats
# --start-number, times in frames, named sizes and --output.
load ../support/command

list_files() {
    (cd "$1" && echo *)
}

# query_plan FILTER ARGUMENT...
query_plan() {
    kfade-render "${@:2}" --dry-run --json | jq -c "$1"
}

@test "--start-number numbers the frames, also for --frames, stale frames and --check" {
    local job=(kfade-render "$DAWN" --size 8x8)
    "${job[@]}" -s 4f -o 'plain/%d.png'
    "${job[@]}" -s 6f --start-number 1 -o 'out/%d.png'
    "${job[@]}" -s 4f --start-number 1 --output 'out/%d.png' --if-changed
    assert_stdout '1.png 2.png 3.png 4.png' list_files out
    cmp plain/1.png out/2.png
    assert_stderr_contains 0 'skipped' "${job[@]}" -s 4f --start-number 1 -o 'out/%d.png' --if-changed
    "${job[@]}" -s 4f --start-number 1 --check 'out/%d.png'
    "${job[@]}" -s 4f --start-number 1 --frames 2 --check 'out/%d.png'
    assert_stderr_contains 1 'differ' "${job[@]}" -s 4f --color red --start-number 1 --check 'out/%d.png'
    "${job[@]}" -s 4f --start-number 1001 --frames 2-3 -o part/
    assert_stdout 'frame_001003.png frame_001004.png' list_files part
    assert_error 2 'has no numbered frames' "${job[@]}" --start-number 1 -o x.mp4
    printf '%s\n' "$DAWN --frames 5-6" "$DAWN --frames 0-1 --start-number 6" >jobs.txt
    assert_error 2 'is also written by' kfade-render --batch jobs.txt -o batch/
}

@test "--start-number keep keeps a sequence's numbers" {
    run_ffmpeg -f lavfi -i testsrc2=s=16x16 -frames 3 -start_number 1234567 shot_%d_v2.dpx
    kfade-render shot_%d_v2.dpx --fade none --start-number keep -o 'all/%d.png'
    assert_stdout '1234567.png 1234568.png 1234569.png' list_files all
    kfade-render all --sequence --fade none --trim 1f- --start-number keep -o 'part/%d.png'
    assert_stdout '1234568.png 1234569.png' list_files part
    cmp all/1234568.png part/1234568.png
    assert_error 2 'requires one sequence' kfade-render "$DAWN" --start-number keep -o x/
}

@test "a time such as 12f is that many frames at the output's rate" {
    local ramps='[.frames, .timeline[0].in.frames, .timeline[-1].out.frames]'
    run_ffmpeg -f lavfi -i testsrc2=s=32x32:r=60000/1001 -frames 120 -preset ultrafast clip.mp4
    for output in x.mp4 x.gif; do
        assert_stdout '[50,12,7]' query_plan "$ramps" "$DAWN" -s 50f --fade-in 12f --fade-out 7f -o "$output"
    done
    assert_stdout '[50,12,7]' query_plan "$ramps" "$DAWN" -s 50f --fade-in 12f --fade-out 7f --fps 23.976 -o x.mp4
    assert_stdout '[29,12,7]' query_plan "$ramps" clip.mp4 --trim 91f- --fade-in 12f --fade-out 7f -o x.mp4
    kfade-render clip.mp4 --fade none --frames 91 -o expected.png
    kfade-render clip.mp4 --fade none --trim 91f-92f -o actual.png
    cmp expected.png actual.png
    assert_stdout '[7,11]' query_plan '[.timeline[].frames]' --slides - --fps 25 --fade none --crossfade 0 -o x.mp4 \
        < <(printf '%s\n' "$DAWN -s 7f" "$DAWN -s 11f")
    for time in 1.5f 0f f 1:02f; do
        assert_error 2 '--seconds: ' kfade-render "$DAWN" -s "$time" -o x.mp4
    done
}

@test "sizes have names, and portrait inputs of different sizes default to vertical" {
    local size='[.width, .height]'
    assert_stdout '[854,480]' query_plan "$size" "$DAWN" --size 480p -o x.mp4
    assert_stdout '[1080,1920]' query_plan "$size" "$DAWN" --size vertical -o x.mp4
    assert_stdout '[1080,1080]' query_plan "$size" "$DAWN" --size square -o x.mp4
    convert -size 20x30 xc:red a.png
    convert -size 20x40 xc:red b.png
    assert_stdout '[1080,1920]' query_plan "$size" a.png b.png --title A -o x.mp4
    assert_stdout '[1920,1080]' query_plan "$size" a.png b.png "$DAWN" -o x.mp4
    assert_stdout '[20,30]' query_plan "$size" a.png a.png -o x.mp4
}

@test "--fps with a directory of numbered frames suggests --sequence" {
    mkdir frames
    run_ffmpeg -f lavfi -i testsrc2=s=16x16 -frames 8 frames/%d.png
    assert_stderr_contains 0 'add --sequence' kfade-render frames --fps 24 --dry-run -o x.mp4
    assert_equal "$(kfade-render frames --sequence --fps 24 --dry-run -o x.mp4 2>&1 | grep -c 'add --sequence')" 0
}
