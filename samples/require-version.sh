# shellcheck shell=bash
# require_version NAME MIN_VERSION COMMAND...: exits unless COMMAND prints MIN_VERSION or later.
require_version() {
    local version
    version=$("${@:3}" 2>/dev/null | grep -m1 -oE '[0-9]+(\.[0-9]+)+') || true
    printf '%s\n' "$2" "${version:-0}" | sort -VC && return
    echo "kfade requires $1 $2 or later, but '${*:3}' reports ${version:-no version}." \
        "Install it (conda-forge has it), and put it first in PATH." >&2
    exit 1
}
