# Helpers for the golden check suites.

render_fade() {
    kfade-render in.png -s 1 "$@"
}

# Creates in.png, and its 30 frames as g/ and g.hash.
create_goldens() {
    run_ffmpeg -i "$DAWN" -vf scale=200:120,setsar=1 in.png
    render_fade -q -o g/
    render_fade -q -o g.hash
}

# create_solid_image FILE COLOR [SIZE]: an image without kfade-render's signature.
create_solid_image() {
    mkdir -p "$(dirname "$1")"
    convert -size "${3:-16x12}" "xc:$2" -strip -define png:color-type=2 -define png:bit-depth=8 "$1"
}

# set_pixel FILE COLOR X,Y
set_pixel() {
    convert "$1" -fill "$2" -draw "point $3" -strip -define png:color-type=2 "$1"
}

# assert_stderr_lacks TEXT: checks the last captured stderr.
assert_stderr_lacks() {
    # shellcheck disable=SC2154 # set by capture_output
    [[ $err != *"$1"* ]] || { printf 'unexpected: %s\nstderr: %s\n' "$1" "$err" && return 1; }
}

# get_suggested_command LABEL: the command that follows LABEL in the last captured stderr.
get_suggested_command() {
    sed -n "s/^  $1: //p" <<<"$err" | grep .
}

# create_noise_image FILE WxH [FRAME_COUNT]
create_noise_image() {
    mkdir -p "$(dirname "$1")"
    head -c $((${2/x/*} * 3 * ${3:-1})) /dev/urandom |
        run_ffmpeg -f rawvideo -s "$2" -pix_fmt rgb24 -i - -compression_level 0 "$1"
}
