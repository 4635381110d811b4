# shellcheck shell=bash
# Each plane of a fade against ffmpeg's default, picture by picture. This times nothing.

QUALITY_SIZE=${QUALITY_SIZE:-960x540}
# The encoder's settings were chosen on the first list, and never on the second.
TUNED_ON=(corpus/photos/{clic_lake.png,clic_crowd.png,clic_dark_portrait.png,gb82_sunset.png}
    corpus/photos/{screen_windows.png,kodim23.png} corpus/colour/{adobergb.tiff,prophoto.jpg}
    corpus/formats/arrow.heic made/{gradient,sky,glow,card,bokeh,clouds})
HELD_OUT=(corpus/photos/{clic_portrait_red.png,phone_dog_12mp_orient6.jpg,flower_420.jpg}
    corpus/photos/{gb82_night.png,kodim05.png,screen_graph.png} corpus/exif/Landscape_1.jpg
    corpus/colour/{hdr_room_16bit.png,ycck_progressive_fogra.jpg,rgb-to-gbr-test.png,exif.png}
    corpus/colour/cmyk_noicc.jpg corpus/clips/{iphone6_h264_rot90.mov,panasonic_1080i.mts}
    corpus/clips/android_vfr_sound.mp4)
SKIES=(corpus/photos/gb82_{sunset,night}.png made/gradient)

# fade_figures VIDEO NAME in|out DEPTH: fade-quality's nine, and the size.
fade_figures() {
    $FF -i "$1" -f rawvideo - | fade-quality "$2.rgb" "${QUALITY_SIZE%x*}" "$3" 150 "$4" | tr '\n' ' '
    stat -c %s "$1"
}

# fit_picture PICTURE: writes fitted.png. Those that are made here are smooth, and so the hardest.
fit_picture() {
    local shared=${SLIDES[0]%/corpus/*} whole=whole.png
    local blank=(convert -size "$QUALITY_SIZE")
    case $1 in
    made/gradient) "${blank[@]}" gradient:'#0a1030-#3a4a78' PNG24:$whole ;;
    made/sky) "${blank[@]}" gradient:'#2a5fb0-#c8dcf0' PNG24:$whole ;;
    made/glow) "${blank[@]}" radial-gradient:'#d08040-#201030' PNG24:$whole ;;
    made/card)
        "${blank[@]}" gradient:'#103060-#406090' -gravity center -fill white -font DejaVu-Sans \
            -pointsize 60 -annotate 0 'Summer 2026' PNG24:$whole
        ;;
    made/bokeh) convert "$shared/corpus/photos/kodim23.png" -blur 0x10 PNG24:$whole ;;
    made/clouds) convert "$shared/corpus/photos/gb82_sunset.png" -crop 50%x28%+60+126 PNG24:$whole ;;
    corpus/clips/*) $FF -i "$shared/$1" -frames 1 -pix_fmt rgb24 $whole ;;
    *) whole=$shared/$1 ;;
    esac
    VIPS_WARNING=0 vips thumbnail "$whole" fitted.png[strip] "${QUALITY_SIZE%x*}" \
        --height "${QUALITY_SIZE#*x}" --crop centre
}

# fade_rows DEPTH OPTIONS PICTURE...: for each fade, its name, our figures and then the peer's.
fade_rows() {
    local picture name direction
    for picture in "${@:3}"; do
        name=quality-$(basename "${picture%.*}")
        if [ ! -e "$name.rgb" ]; then
            fit_picture "$picture"
            $FF -i fitted.png -pix_fmt rgb24 "$name.png" -pix_fmt rgb24 -f rawvideo "$name.rgb"
        fi
        for direction in in out; do
            if [ ! -e "$name.$direction" ]; then
                $FF -framerate 30 -i "$name.png" -vf "$TO_YUV,$(fade_filter $direction 150)" peer.mp4
                fade_figures peer.mp4 "$name" $direction 8 >"$name.$direction"
            fi
            # shellcheck disable=SC2086 # several options
            kfade-render -q "$name.png" --fade $direction $2 -o ours.mp4
            echo "${name#quality-},$direction $(fade_figures ours.mp4 "$name" $direction "$1") $(<"$name.$direction")"
        done
    done
}

# quality_table TITLE, of rows on standard input.
quality_table() {
    echo "$1"
    awk '
        BEGIN {
            printf "  %-28s %-17s  %-14s  %-14s  %-14s  %s\n", "Y, U and V of", "PSNR - peer",
                "blurred error", "/ peer", "step error", "size / peer"
        }
        {
            printf "  %-28s %+5.2f %+5.2f %+5.2f  %.2f %.2f %.2f  %.2f %.2f %.2f", $1,
                $2 - $12, $3 - $13, $4 - $14, $5, $6, $7, $5 / $15, $6 / $16, $7 / $17
            printf "  %.2f %.2f %.2f  %.2f\n", $8, $9, $10, $11 / $21
            max_size = $11 / $21 > max_size ? $11 / $21 : max_size
            sizes += log($11 / $21)
            for (i = 0; i < 3; i++) {
                lower += $(2 + i) < $(12 + i)
                banded += $(5 + i) > 1.1 * $(15 + i)
                uneven += $(8 + i) > 0.3
            }
        }
        END {
            printf "  Of %d planes, %d have a lower PSNR, %d over 1.1 of the blurred error and %d a step",
                3 * NR, lower, banded, uneven
            printf " error over 0.3. Size: %.2f, and at most %.2f.\n", exp(sizes / NR), max_size
        }'
}

bench_quality() {
    if [[ ${SLIDES[0]} != */corpus/* ]]; then
        echo 'Quality is measured only on ../shared/corpus.'
        return
    fi
    fade_rows 8 '' "${TUNED_ON[@]}" | quality_table "MP4 fades of 5 s at $QUALITY_SIZE: tuned on"
    fade_rows 8 '' "${HELD_OUT[@]}" | quality_table 'Held out'
    fade_rows 8 '--quality high' "${SKIES[@]}" | quality_table 'Skies at --quality high'
    fade_rows 10 '--codec h264 --bit-depth 10' "${SKIES[@]}" | quality_table 'Skies in 10-bit H.264'
}
