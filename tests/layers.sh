#!/usr/bin/env bash
# Fails if a file includes a header from a higher layer, or is not in a layer. The layers are the
# directories that src/CMakeLists.txt and cli/CMakeLists.txt add, lowest first.
#
#     tests/layers.sh [SOURCE_DIRECTORY]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

list_layers() {
    sed -nE "s|^add_(layer\|subdirectory)\(([^ )]+).*|$2\2|p" "$1/CMakeLists.txt"
}

order="$(list_layers src '' | xargs) $(list_layers cli cli/ | xargs)"
# shellcheck disable=SC2016 # an awk program
find src cli -name '*.[ch]' -print0 | xargs -0 awk -v order="$order" '
    function get_layer(path) {
        sub(/^src\//, "", path)
        sub(/\/[^\/]*$/, "", path)
        return path
    }
    function fail(message) {
        print FILENAME ": " message
        failed = 1
    }
    BEGIN { for (i = split(order, layers); i > 0; i--) rank[layers[i]] = i }
    FNR == 1 && !rank[get_layer(FILENAME)] { fail("is not in a layer") }
    /^#include "/ {
        split($0, parts, "\"")
        included_rank = rank[get_layer(parts[2])]
        if (!included_rank || included_rank > rank[get_layer(FILENAME)])
            fail("includes " parts[2] ", which is not in the same layer or a lower one")
    }
    END { exit failed }'
