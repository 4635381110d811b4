#!/usr/bin/env bash
# Renders one MP4 on a Slurm cluster: an array task for each part, then a job that joins the parts
# by stream copy. Every node needs kfade-render on its PATH, and this directory on a shared file
# system. After a failure, run the same command again; parts that are up to date are skipped.
#
#     samples/slurm.sh PART_FRAMES OUTPUT.mp4 RENDER_ARGUMENT... [-- JOIN_ARGUMENT...]
#     samples/slurm.sh 1000 film.mp4 photos/ --seconds 600 -- --audio song.mp3
#
# Give --audio to the join, so that it is encoded once. The parts and the logs stay in
# OUTPUT.mp4.parts/. sbatch reads its options from variables such as SBATCH_PARTITION.
set -euo pipefail

get_part_path() {
    printf '%s.parts/%06d.mp4' "$output" "$1"
}

render_part() {
    local first=$((SLURM_ARRAY_TASK_ID * part_frames))
    local end=$((first + part_frames < frame_count ? first + part_frames : frame_count))
    exec kfade-render "$@" --frames "$first-$((end - 1))" --if-changed \
        --out "$(get_part_path "$SLURM_ARRAY_TASK_ID")"
}

join_parts() {
    local index paths=()
    for ((index = 0; index * part_frames < frame_count; index++)); do
        paths+=("$(get_part_path "$index")")
    done
    exec kfade-render "${paths[@]}" --crossfade 0 --fade none "$@" --out "$output"
}

submit_jobs() {
    local render_arguments=() plan array_id join_id log_directory=${output//%/%%}.parts
    while (($#)) && [[ $1 != -- ]]; do
        render_arguments+=("$1")
        shift
    done
    # With --reencode, the count is that of the timeline, even for a variable frame rate.
    plan=$(kfade-render "${render_arguments[@]}" --reencode --dry-run --json --out "$output")
    [[ $plan =~ \"frames\":([0-9]+) ]]
    local job=("${BASH_REMATCH[1]}" "$part_frames" "$output")
    mkdir -p -- "$output.parts"
    array_id=$(sbatch --parsable --job-name kfade-part --output "$log_directory/%6a.log" \
        --array "0-$(((job[0] - 1) / part_frames))" "$0" render_part "${job[@]}" "${render_arguments[@]}")
    join_id=$(sbatch --parsable --job-name kfade-join --output "$log_directory/join.log" \
        --dependency "afterok:${array_id%;*}" --kill-on-invalid-dep yes \
        "$0" join_parts "${job[@]}" "${@:2}")
    echo "array ${array_id%;*}, join ${join_id%;*}"
}

# Slurm runs a copy of this script for each job.
if [[ ${1:-} == render_part || ${1:-} == join_parts ]]; then
    frame_count=$2 part_frames=$3 output=$4
    "$1" "${@:5}"
elif [[ $# -ge 3 && $1 =~ ^[1-9][0-9]*$ && $2 == *.mp4 ]]; then
    part_frames=$1 output=$2
    submit_jobs "${@:3}"
else
    sed -n '6s/^# */usage: /p' "$0" >&2
    exit 2
fi
