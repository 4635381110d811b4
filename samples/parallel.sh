#!/usr/bin/env bash
# Distributes jobs across hosts with GNU parallel. Each needs kfade-render on its PATH, and this
# directory at the same path on a shared file system. Run it again to resume.
#
#     samples/parallel.sh [--sshlogin HOST,...] jobs JOB_FILE
#     samples/parallel.sh [--sshlogin HOST,...] frames CHUNK_FRAMES KFADE_ARGUMENT...
set -euo pipefail

# One task per host, because kfade-render uses all of its cores.
spread=(parallel --jobs 1 --workdir "$PWD")
if [ "${1:-}" = --sshlogin ]; then
    spread+=(--sshlogin "${2:-}")
    shift 2
fi

case ${1:-}:$# in
jobs:2)
    "${spread[@]}" --pipe --max-args 50 kfade-render --batch - --skip-existing <"$2"
    ;;
frames:[3-9] | frames:??*)
    chunk=$2
    plan=$(kfade-render "${@:3}" --dry-run --json)
    [[ $plan =~ \"frames\":([0-9]+) ]]
    frames=${BASH_REMATCH[1]}
    # Pass the arguments as a job file line, so that no intermediate shell expands them.
    line=
    for word in "${@:3}"; do
        line+=" '${word//\'/\'\\\'\'}'"
    done
    for ((first = 0; first < frames; first += chunk)); do
        echo "--frames $first-$((first + chunk < frames ? first + chunk - 1 : frames - 1))$line"
    done | "${spread[@]}" --pipe --max-args 1 kfade-render --batch - --skip-existing
    ;;
*)
    sed -n '5,6s/^# *//p' "$0" >&2
    exit 2
    ;;
esac
