#!/usr/bin/env bash
# Installs the missing libraries, then builds kfade in build/. It requires GCC 16 (cc, or $CC) and
# CMake 4.4.
#
#     samples/build.sh [EXTRA_PACKAGE]... [-DCMAKE_OPTION=VALUE]...
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=samples/require-version.sh
. "$root/samples/require-version.sh"
require_version GCC 16 "${CC:-cc}" -dumpfullversion
require_version CMake 4.4 cmake --version

packages=(make pkg-config libc6-dev libosmesa6-dev libgl-dev libpng-dev libisal-dev
    libdeflate-dev libavcodec-dev libavformat-dev libswscale-dev libswresample-dev libvips-dev
    libheif-dev libtiff-dev liblcms2-dev libjpeg-dev libglib2.0-dev libjansson-dev libxxhash-dev
    libzimg-dev libavfilter-dev libpango1.0-dev fonts-dejavu-core libimagequant-dev libcgif-dev
    libwebp-dev libpoppler-glib-dev librsvg2-dev libxml2-dev)
# Ubuntu's libheif needs these decoder plugins. Debian 12's has them built in.
plugins=(libheif-plugin-libde265 libheif-plugin-dav1d)
declare -A minimum=([libglib2.0-dev]=2.70 [liblcms2-dev]=2.14 [libvips-dev]=8.14
    [libavcodec-dev]=5.1 [libzimg-dev]=3.0 [libpango1.0-dev]=1.46 [libheif-dev]=1.13
    [libcgif-dev]=0.3 [librsvg2-dev]=2.52 [libpoppler-glib-dev]=0.82)
options=()
for argument in "$@"; do
    case $argument in
    -D*) options+=("$argument") ;;
    *) packages+=("$argument") ;;
    esac
done

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints the version of a package that apt would install, without its epoch.
candidate() {
    LC_ALL=C apt-cache policy "$1" | sed -nE 's/^ *Candidate: ([0-9]+:)?([0-9].*)/\2/p'
}

missing_plugins() {
    local plugin
    for plugin in "${plugins[@]}"; do
        is_installed "$plugin" || [ -z "$(candidate "$plugin")" ] || echo "$plugin"
    done
}

check_versions() {
    local package version old=()
    for package in "${!minimum[@]}"; do
        version=$(candidate "$package")
        dpkg --compare-versions "${version:-0}" ge "${minimum[$package]}" ||
            old+=("$package ${minimum[$package]} (it has ${version:-none})")
    done
    [ ${#old[@]} = 0 ] && return
    printf 'This system is too old for kfade, so nothing was installed. It needs:\n' >&2
    printf '    %s\n' "${old[@]}" >&2
    echo 'Debian 12 is new enough.' >&2
    exit 1
}

install_missing() {
    local package missing=()
    for package in "${packages[@]}"; do
        # Fall back to EGL if Mesa has no OSMesa.
        if [ "$package" = libosmesa6-dev ] && is_installed libegl-dev &&
            ! apt-cache show "$package" >/dev/null 2>&1; then continue; fi
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || [ -n "$(missing_plugins)" ] || return 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install ${missing[*]} $(missing_plugins | xargs)" >&2
        exit 1
    fi
    as_root apt-get update -qq
    check_versions
    mapfile -t -O ${#missing[@]} missing < <(missing_plugins)
    echo "Installing: ${missing[*]}" >&2
    if ! apt-cache show libosmesa6-dev >/dev/null 2>&1; then
        read -ra missing <<<"${missing[*]/libosmesa6-dev/libegl-dev libegl-mesa0 libgl1-mesa-dri}"
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

if command -v apt-get >/dev/null; then
    install_missing
else
    echo "This is not Debian, so nothing is installed for you. kfade needs your system's" >&2
    echo "equivalents of these (EGL will do in place of OSMesa):" >&2
    echo "${packages[*]}" | fold -s -w 78 >&2
fi

# Each progress message would start a process.
cmake -S "$root" -B "$root/build" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF \
    "${options[@]}" >/dev/null
cmake --build "$root/build" --parallel "$(nproc)" >/dev/null
