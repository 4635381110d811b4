#!/usr/bin/env bash
# Prints a slideshow's timeline, then renders it.
#
#     samples/slideshow.sh [DIRECTORY [OUTPUT]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$PATH:$root/build/bin

job=("${1:-$root/samples/pictures}" --out "${2:-slideshow.mp4}" --seconds 9 --crossfade 1.5
    --ease smooth)
kfade-render "${job[@]}" --dry-run
kfade-render "${job[@]}"
