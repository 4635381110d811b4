#!/usr/bin/env bash
# Builds kfade and fades in a sample image. The output is build/fade.mp4, or $1.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/samples/build.sh"
"$root/build/bin/kfade-render" "$root/samples/pictures/1-dawn.png" \
    --out "${1:-$root/build/fade.mp4}" --seconds 5
