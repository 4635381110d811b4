# shellcheck shell=bash
# A screenshot test suite: 1000 images in nested directories, 5% of them changed.

# generate_screenshots DIRECTORY COUNT OPTIONS...: writes COUNT distinct 720p crops of screen.png.
generate_screenshots() {
    mkdir "$1"
    $FF -loop 1 -i screen.png -frames:v "$2" -vf "crop=1280:720:6*n:3*n,format=rgba" "${@:3}" "$1/screen%03d.png"
}

# populate_suite DIRECTORY SOURCE_DIRECTORY
populate_suite() {
    local subdirectory
    for subdirectory in {menu,hud}/{en,de,fr,ja,pt}; do
        mkdir -p "$1/$subdirectory"
        cp "$2"/* "$1/$subdirectory"
    done
}

# run_odiff_servers GOLDEN ACTUAL CHANGED_COUNT: runs one server per core, with a diff image for
# each mismatch. Fails unless every request has a response and exactly CHANGED_COUNT images differ.
run_odiff_servers() {
    local requests
    find "$1" -name '*.png' -printf '%P\n' | awk -v golden="$1" -v actual="$2" -v cores="$(nproc)" '{
        printf "{\"requestId\":%d,\"base\":\"%s/%s\",\"compare\":\"%s/%s\",\"output\":\"out/%d.png\",", \
            NR, golden, $0, actual, $0, NR >("out/requests" NR % cores)
        print "\"options\":{\"threshold\":0}}" >("out/requests" NR % cores)
    }'
    for requests in out/requests*; do
        "$ODIFF" --server <"$requests" >"out/responses${requests#out/requests}" &
    done
    wait
    [ "$(cat out/responses* | grep -c '"match":')" = "$(cat out/requests* | wc -l)" ] &&
        [ "$(cat out/responses* | grep -c '"reason":"pixel-diff"')" = "$3" ]
}

# run_suite_case ACTUAL CHANGED_COUNT
run_suite_case() {
    run_case 'kfade-compare --report' "kfade-compare golden $1 --report out; grep -q 'failures=\"$2\"' out/junit.xml"
    [ -z "$ODIFF" ] || run_case 'odiff --server' "$(get_odiff_command golden "$1" "$2")"
}

bench_suite() {
    local image_count=${1:-100} image
    [ -n "$ODIFF" ] || echo 'odiff was not found; skipping it.'
    generate_screenshots plain "$image_count" -pred up
    generate_screenshots encoded "$image_count" -pred sub -compression_level 3
    cp -r plain copied
    for image in $(seq -f screen%03g.png 1 20 "$image_count"); do
        convert "plain/$image" -fill red -draw 'rectangle 600,300 620,315' -strip "PNG32:copied/$image"
        cp "copied/$image" encoded
    done
    populate_suite golden plain
    populate_suite same copied
    populate_suite again encoded
    run_suite_case same $((image_count / 2))
    print_table "$((image_count * 10)) screenshots of 720p, 5% changed, the rest byte-identical"
    run_suite_case again $((image_count / 2))
    print_table 'The same, with the rest re-encoded'
    rm -r plain encoded copied golden same again
}
