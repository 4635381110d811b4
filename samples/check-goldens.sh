#!/usr/bin/env bash
# For CI: checks the fade of each image against its golden frames, and writes a report for
# each. Pass --update to create the goldens, or to accept a change.
#
#     samples/check-goldens.sh IMAGE_DIR GOLDEN_DIR REPORT_DIR [OPTION]...
set -euo pipefail
if [ $# -lt 3 ]; then
    echo "Usage: $0 IMAGE_DIR GOLDEN_DIR REPORT_DIR [OPTION]..." >&2
    exit 2
fi

exec kfade-render --each "$1" --seconds 1 --fps 10 \
    --check "$2/{name}/" --report "$3/{name}" "${@:4}"
