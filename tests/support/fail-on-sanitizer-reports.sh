#!/usr/bin/env bash
# fail-on-sanitizer-reports.sh COMMAND...: runs COMMAND, and fails if any process below it wrote a
# report. An exit status alone would miss those of batch workers and of command substitutions.
set -euo pipefail
directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT
log=log_path=$directory/report status=0
ASAN_OPTIONS+=:$log UBSAN_OPTIONS+=:$log TSAN_OPTIONS+=:$log "$@" || status=$?
mapfile -t reports < <(grep -rlE '^SUMMARY|runtime error' "$directory")
[ ${#reports[@]} = 0 ] || { head -n 100 "${reports[@]:0:10}" && exit 99; }
exit $status
