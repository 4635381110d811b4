#!/usr/bin/env bats
# --sort date orders files by the instant at which they were taken, across time zones.
load ../support/command

# create_photo NAME 'YYYY:MM:DD HH:MM:SS' [OFFSET]: a JPEG with DateTimeOriginal and OffsetTimeOriginal.
create_photo() {
    mkdir -p trip
    [ -e plain.jpg ] || run_ffmpeg -i "$DAWN" -s 16x16 plain.jpg
    {
        printf '\xff\xd8\xff\xe1\0\x5bExif\0\0II*\0\x08\0\0\0'
        printf '\1\0\x69\x87\4\0\1\0\0\0\x1a\0\0\0\0\0\0\0'
        printf '\2\0\3\x90\2\0\x14\0\0\0\x38\0\0\0\x11\x90\2\0\7\0\0\0\x4c\0\0\0\0\0\0\0'
        printf '%s\0%s\0' "$2" "${3:-   :  }"
        tail -c +3 plain.jpg
    } >"trip/$1.jpg"
}

# create_clip NAME OPTION...
create_clip() {
    run_ffmpeg -f lavfi -i color=s=16x16:d=0.2 "${@:2}" "trip/$1.mp4"
}

get_order() {
    kfade-render trip --clips --sort date --dry-run -o x.mp4 2>&1 | grep -v ': note: ' | grep -oP 'trip/\K\w+' | paste -sd' '
}

@test "UTC offsets order photographs and clips alike in any time zone" {
    create_photo tokyo '2024:07:01 19:00:00' +09:00 # 10:00 UTC
    create_clip utc -metadata creation_time=2024-07-01T10:15:00Z
    create_photo delhi '2024:07:01 16:00:00' +05:30 # 10:30 UTC
    create_clip phone -movflags use_metadata_tags \
        -metadata com.apple.quicktime.creationdate=2024-07-01T06:45:00-0400 # 10:45 UTC
    create_photo hawaii '2024:07:01 01:00:00' -10:00 # 11:00 UTC
    for zone in UTC XXX-9 XXX+8; do
        TZ=$zone assert_stdout 'tokyo utc delhi phone hawaii' get_order
    done
}

@test "a photograph without a UTC offset uses a neighbour's, else the local time zone" {
    create_photo c '2024:07:01 10:00:00' +09:00
    create_photo b '2024:07:01 11:00:00'
    create_photo a '2024:07:01 12:00:00' +09:00
    create_clip z -metadata creation_time=2024-08-01T19:00:00Z
    create_photo y '2024:08:01 12:00:00' # 20:00 UTC
    create_clip x -metadata creation_time=2024-08-01T21:00:00Z
    TZ=XXX+8 assert_stdout 'c b a z y x' get_order
}
