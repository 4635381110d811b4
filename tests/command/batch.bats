#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2086 # job lines are literal, and a job is several words
# shellcheck disable=SC2154 # capture_output sets out and err
load ../support/command

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/p"
    for i in 1 2 3; do
        run_ffmpeg -i "$SOURCE"/samples/pictures/$i-*.png -s 320x180 "$BATS_FILE_TMPDIR/p/$i.png"
    done
    run_ffmpeg -i "$DAWN" -vf scale=16:16,setsar=1 "$BATS_FILE_TMPDIR/tiny.png"
}

copy_images() {
    cp -r "$BATS_FILE_TMPDIR/p" p
}

# run_batch LINE...
run_batch() {
    printf '%s\n' "$@" | kfade-render --batch -
}

# Prints each job's output path and frame count.
list_job_outputs() {
    "$@" | jq -r '"\(.output) \(.frames)"' | sort | xargs
}

list_files() {
    (cd "$1" && find . -type f -printf '%P\n' | sort | xargs)
}

@test "outputs are byte-identical for a single job and for any worker count" {
    copy_images
    run_ffmpeg -i p/1.png -vf noise=alls=60,scale=640:360 -f mjpeg 'p/50%d off.jpg'
    run_ffmpeg -f lavfi -i sine=d=1 a.wav
    for j in 1 2 5; do
        for suffix in '.mp4 --audio a.wav' .webm .mov / _%02d.png .hash .gif; do
            for input in p/1.png p/50*; do echo "'$input' -o j$j/{name}$suffix"; done
        done | kfade-render -q --batch - -s 0.3 -j $j
    done
    diff -r j1 j2
    diff -r j1 j5
    kfade-render --each p -s 2 -o 'all/{name}.mp4'
    kfade-render p/50* -s 2 -o alone.mp4
    cmp alone.mp4 'all/50%d off.mp4'
}

@test "one worker handles consecutive jobs of different formats and sizes" {
    copy_images
    printf '%s\n' 'p -s 2 --size 640x -o a.mp4' 'p/1.png --color transparent -o b.hash' \
        'p/2.png -o c.hash' 'p -s 2 --size 640x -o d.mp4' | kfade-render --batch - -j 1
    cmp a.mp4 d.mp4
    kfade-render p/1.png --color transparent --check b.hash
    kfade-render p/2.png --check c.hash
}

@test "jobs with conflicting paths are rejected before any job starts" {
    copy_images
    run_ffmpeg -i p/1.png p/1.jpg
    ln -s . here
    assert_error 2 'p/1.png: o/1.mp4: is also written by the job for p/1.jpg' \
        kfade-render --each p -o 'o/{name}.mp4'
    assert_error 2 'with {name}' kfade-render --each p/2.png p/3.png -o o/
    assert_error 2 'p/1.png: is' kfade-render --each p/1.jpg p/1.png --frames 0 -o 'p/{name}.png'
    assert_error 2 'p/1.png: is' kfade-render --each p --frames 0 -o 'p/{name}.png'
    while IFS='|' read -r first second; do
        assert_error 2 'is also written by the job for standard input:1' run_batch "$first" "$second"
    done <<'END'
p/1.png -o o/x.mp4|p/2.png -o here/o/../o/x.mp4
p/1.png --frames 0 -o p/3.png|p/3.png -o o/x.mp4
p/1.png -o o/|o/frame_000004.png -o x.mp4
p/1.png -o o/|p/1.png --frames 0 -o o/frame_000004.png
p/1.png -o o/ --frames 0-9|p/1.png -o o/frame_%06d.png --frames 9-19
p/1.png -o o/%d.png|p/1.png -o o/%03d.png
p/1.png -o o/%d_7.png|p/1.png -o o/7_%d.png
p/1.png --check o/ --update|p/1.png --check o/
p/1.png --check a/ --report o|p/1.png --check b/ --report o
END
    assert_equal "$(echo *)" 'here p'
}

@test "output patterns that can expand to the same path are rejected" {
    copy_images
    cp p/1.png p/11.png
    for specifier in %d %04d; do
        assert_error 2 'can give the same name' kfade-render --each p -s 0.1 -o "o/{name}$specifier.png"
    done
    assert_error 2 'can give the same name' kfade-render --each p/11.png p/1.png -o 'o/{name}%d.png'
    [ ! -e o ]
    assert_stderr_contains 0 '4 done' kfade-render --each p -s 0.1 -o 'o/{name}_%d.png'
    assert_stderr_contains 0 '3 done' kfade-render --each p/?.png -s 0.1 -o 'o/{name}%d.png'
}

@test "job files accept any line ending, a BOM, tabs and comments" {
    copy_images
    cp p/1.png '$HOME *.png'
    printf '%s\n' "'\$HOME *.png' -o o/a.hash --color '#f00'" \
        'p/2.png -o "o/`b c`.hash" --durations 2' >clean
    kfade-render --batch clean -s 1 --size 32x
    mv o expected
    assert_equal "$(grep -h frames expected/*b* expected/a.hash | xargs)" 'frames 60 frames 30'
    sed 's/$/\r/' clean >crlf.txt
    tr '\n' '\r' <clean >cr.txt
    { printf '\xef\xbb\xbf' && cat clean; } >bom.txt
    head -c -1 clean >unended.txt
    sed 's/ -/\t-/g; s/^/\t/; G' clean >tabs.txt
    sed 's/^/kfade-render /' clean >commands.txt
    { echo "# it's a list" && sed "s/$/ # that's all/" clean; } >comments.txt
    sed "s/$/\t# that's all/" clean >tab-comments.txt
    for jobs in *.txt; do
        rm -rf o
        kfade-render --batch $jobs -j 1 -s 1 --size 32x
        diff -r o expected
    done
    iconv -t UTF-16 clean >./jobs
    assert_error 3 'save it as UTF-8' kfade-render --batch jobs
}

@test "a spreadsheet is rejected with an example job line" {
    copy_images
    for table in 'input,output,seconds\np/1.png,a.mp4,3' 'p/1.png;a.mp4' 'p/1.png\ta.mp4' \
        '"p/1.png","-o","a.mp4"' 'My clips\nfile,title\np/1.png,"Day one, dawn"' 'PK\3\4\0\0' \
        '\xd0\xcf\x11\xe0\0'; do
        printf '%b\n' "$table" >jobs.csv
        assert_error 2 'jobs.csv: is a spreadsheet' kfade-render --batch jobs.csv -o '{name}.mp4'
        [[ $err == *'a.png --seconds 3 --out a.mp4' ]]
    done
    cp p/1.png a,b.png
    printf '%b\n' a,b.png 'p/1.png\tp/2.png' 'p/3.png p/1.png --durations 0.1,0.2' >jobs.csv
    assert_stderr_contains 0 '3 done' kfade-render --batch jobs.csv --size 16x16 -o '{name}.hash'
}

@test "an empty job stream succeeds, and an empty job file fails" {
    assert_stderr_contains 0 'contains no jobs' run_batch '# none'
    assert_stderr_contains 0 '0 jobs: 0 done' kfade-render --batch - --skip-existing --update </dev/null
    assert_stderr_contains 0 'contains no jobs' kfade-render --batch <(true)
    touch empty.txt
    assert_error 3 'empty.txt: contains no jobs' kfade-render --batch empty.txt
}

@test "--update and --report require a job with --check" {
    copy_images
    echo 'p/1.png -s 0.1 -o a.hash' >./jobs
    assert_error 2 '--update: is for golden checks' kfade-render --batch jobs --update
    assert_error 2 '--report: is for golden checks' kfade-render --batch jobs --report r
    assert_error 2 '--update: is for golden checks' kfade-render --each p -o '{name}.hash' --update
    assert_equal "$(echo *)" 'jobs p'
    echo 'p/2.png -s 0.1 --check b.hash' >>./jobs
    kfade-render --batch jobs --update
    assert_equal "$(echo *.hash)" 'a.hash b.hash'
}

@test "every job line is validated before any job starts" {
    copy_images
    printf '%s\n' 'p/1.png -o a.mp4' '' 'p/1.png -o b.mp4 --fsp 9' "'p -o c.mp4" \
        'p/1.png -o d.mp4 --fade-in 9' 'p -o -' 'p -o e.mp4 -j 2' >./jobs
    assert_stderr_contains 2 jobs: kfade-render --batch jobs
    assert_equal "$(grep -o 'jobs:[0-9]' <<<"$err" | xargs)" 'jobs:3 jobs:4 jobs:5 jobs:6 jobs:7'
    [ ! -e a.mp4 ]
}

@test "a failed job does not stop the rest" {
    copy_images
    touch p/2.png.jpg
    assert_stderr_contains 3 'p/2.png.jpg: is empty; give a PNG' kfade-render --each p -s 1 -o 'o/{name}.mp4' --json
    [[ $err == *$'\n4 jobs: 3 done, 0 skipped, 1 failed'* ]]
    assert_equal "$(jq -r '"\(.job) \(.status)"' <<<"$out" | sort | xargs)" \
        'p/1.png 0 p/2.png 0 p/2.png.jpg 3 p/3.png 0'
}

crash_first_job() {
    kfade-render --batch jobs -j 1 &
    wait_for_file './c/.kfade*.new'
    pkill -KILL -P $!
    wait $!
}

@test "a crashed job does not stop the rest" {
    copy_images
    printf '%s\n' 'p/1.png -s 9000 -o c/a.mp4' 'p/3.png -s 1 -o c/b.mp4' >./jobs
    assert_stderr_contains 4 $'jobs:1: crashed (Killed); run it alone to see why\n2 jobs: 1 done, 0 skipped, 1 failed' \
        crash_first_job
    assert_equal "$(ls -A c)" b.mp4
}

wait_for_exit() {
    for _ in {1..500}; do
        grep -qs 'State:.[^Z]' "/proc/$1/status" || return 0
        sleep 0.01
    done
    return 1
}

@test "an interrupted batch resumes with --skip-existing" {
    copy_images
    printf '%s\n' 'p/1.png -s 1 -o o/1/' 'p/2.png -o o/2/' 'p/3.png -s 1 -o o/3.mp4' >./jobs
    for signal in INT KILL; do
        rm -rf o
        kfade-render --batch jobs -j 1 -s 9000 &
        wait_for_file './o/2/.kfade*.png'
        worker=$(pgrep -P $!)
        kill -$signal $!
        wait $! && exit_status=0 || exit_status=$?
        assert_equal $exit_status $((128 + $(kill -l $signal)))
        wait_for_exit "$worker"
        assert_equal "$(ls -A o)" 1
        assert_equal "$(kfade-render --batch jobs -j 1 -s 1 --skip-existing --json | jq .skipped | xargs)" \
            'true null null'
        rm o/2/*17.png
        assert_stderr_contains 0 '1 done, 2 skipped' kfade-render --batch jobs -s 1 --skip-existing
    done
}

@test "concurrent jobs can write disjoint frame ranges to one directory" {
    copy_images
    kfade-render p -s 2 -o whole/
    for i in 0 1 2 3 4 5; do
        kfade-render p -s 2 --frames ${i}0-${i}9 -o a/b/ &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    diff -r whole a/b
}

run_with_fd_limit() (
    ulimit -n 32
    "$@"
)

@test "no job is lost when a worker is replaced after 500 jobs" {
    cp "$BATS_FILE_TMPDIR/tiny.png" .
    kfade-render -q tiny.png --frames last -o expected.hash
    seq -f 'tiny.png --frames last -o out/%g.hash' 502 | kfade-render -q --batch - -j 1
    assert_equal "$(md5sum out/*.hash | grep -c "^$(md5sum <expected.hash | cut -d' ' -f1)")" 502
}

@test "workers leak no descriptors" {
    run_ffmpeg -i "$DAWN" -s 16x16 a.png -s 16x16 a.jpg
    run_ffmpeg -f lavfi -i sine=d=0.1 a.wav
    for i in {1..40}; do
        printf '%s\n' "a.png --audio a.wav -o $i.mp4" "a.jpg -o $i/" "a.png --check g$i/ --update"
    done >./jobs
    assert_stderr_contains 0 '120 done' run_with_fd_limit kfade-render --batch jobs -j 1 -s 0.1 --if-changed
    assert_stderr_contains 0 '80 skipped' run_with_fd_limit kfade-render --batch jobs -j 1 -s 0.1 --if-changed
}

create_tree() {
    mkdir -p 't/a/{name}' t/b%d
    cp "$BATS_FILE_TMPDIR/tiny.png" t/x.png
    for directory in a 'a/{name}' b%d; do cp t/x.png "t/$directory/x.png"; done
    ln -s .. t/a/up
}

@test "{dir} mirrors the input tree, and symlink cycles terminate" {
    create_tree
    assert_stdout 'o/a/x.hash 3 o/a/{name}/x.hash 3 o/b%d/x.hash 3 o/x.hash 3' \
        list_job_outputs kfade-render --each -r t -s 0.1 -o 'o/{dir}/{name}.hash' --json
    assert_equal "$(list_files o)" 'a/x.hash a/{name}/x.hash b%d/x.hash x.hash'
    kfade-render --each -r t -s 0.1 --check 'o/{dir}/{name}.hash' --report 'r/{dir}/{name}'
    [ -e 'r/a/{name}/x/index.html' ]
    kfade-render --each -r t --frames 0 -o 'f/in_{dir}_%d.png'
    assert_equal "$(list_files f)" 'in_._0.png in_a/{name}_0.png in_a_0.png in_b%d_0.png'
    assert_error 2 '{dir}' kfade-render --each -r t -o 'o/{name}.mp4'
}

@test "outputs inside the tree are not inputs on the next run" {
    for output in 't/out/{dir}/{name}/' 't/{dir}/{name}_%d.png' 't/{dir}/{name}-last.png --frames last' \
        't/{dir}/{name}.'{gif,webp,apng}; do
        rm -rf t
        create_tree
        kfade-render --each -r t -s 0.1 -j 1 -o $output
        before=$(hash_directory t)
        assert_stderr_contains 0 '4 jobs: 4 done' kfade-render --each -r t -s 0.1 -j 1 -o $output
        [[ $err == *'previous outputs'* ]]
        assert_equal "$(hash_directory t)" "$before"
    done
    rm -r t
    create_tree
    kfade-render -r t --durations 0.1 -o t/frames/
    assert_stderr_contains 0 '12 frames' kfade-render -r t --durations 0.1 -o t/frames/
}

@test "with --each --sequence, each directory is a job" {
    create_tree
    cp t/a/x.png t/a/y.png
    job=(kfade-render --each --sequence --fade none --json)
    assert_stdout 'o/a.hash 2 o/b%d.hash 1' list_job_outputs "${job[@]}" t/a t/b%d -o 'o/{name}.hash'
    for _ in 1 2; do
        assert_stdout 't/o/a/ 2 t/o/a/{name}/ 1 t/o/b%d/ 1 t/o/t/ 1' \
            list_job_outputs "${job[@]}" -r t -o 't/o/{dir}/{name}/'
    done
}

@test "earlier video outputs are excluded from the inputs, and a user's videos are not" {
    mkdir v
    run_ffmpeg -f lavfi -i testsrc=d=0.2:s=64x48 -pix_fmt yuv420p v/a.mp4
    for extension in mp4 webm mov; do
        for _ in 1 2; do
            assert_stderr_contains 0 '1 job: 1 done' kfade-render --each --clips v -o "v/{name}-faded.$extension"
        done
        rm v/*-faded.*
    done
    cp v/a.mp4 v/a-faded.mp4
    assert_error 2 'a-faded.mp4: is also written' kfade-render --each --clips v -o 'v/{name}-faded.mp4'
}

@test "a user's image that matches the output pattern is still an input" {
    create_tree
    cp "$DAWN" t/x2.png
    assert_error 2 'x2.png: is also written' kfade-render --each t --frames 0 -o 't/{name}2.png'
    cmp "$DAWN" t/x2.png
}

@test "the sample scripts work" {
    copy_images
    samples=$SOURCE/samples
    export HOME=$PWD
    mv p "p's \$x"
    kfade-render p?s* -s 2 -o whole/
    "$samples/parallel.sh" --sshlogin : frames 25 p?s* -s 2 -o parts/
    diff -r whole parts
    mv p?s* p
    for i in 1 2 3; do echo "p/$i.png -s 1 -o $i.hash"; done >./jobs
    "$samples/parallel.sh" jobs jobs
    kfade-render --each p -s 1 --check '{name}.hash'
    "$samples/slideshow.sh" p s.mp4
    assert_stdout 270 probe_stream s.mp4 v nb_read_frames
    "$samples/film.sh" film.mp4 --size 96x64
    assert_stdout 285 probe_stream film.mp4 v nb_read_frames
    check=("$samples/check-goldens.sh" p g r)
    assert_stderr_contains 3 '' "${check[@]}"
    "${check[@]}" --update
    "${check[@]}"
    cp p/1.png p/2.png
    assert_stderr_contains 1 'to accept' "${check[@]}"
    assert_equal "$(grep -c '<failure' r/2/junit.xml)" 1
    bash -c "$(sed -n 's/  to accept: //p' <<<"$err")"
    "${check[@]}"
}
