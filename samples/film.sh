#!/usr/bin/env bash
# Prints the timeline of the slide list film.txt, then renders it.
#
#     samples/film.sh [OUTPUT [OPTION]...]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$PATH:$root/build/bin

job=(--slides "$root/samples/film.txt" --out "${1:-film.mp4}" --size 1080x720 --fit cover
    --durations 2.5 --loop --ease smooth "${@:2}")
kfade-render "${job[@]}" --dry-run
kfade-render "${job[@]}"
