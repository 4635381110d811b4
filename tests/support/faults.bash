# Helpers for the tests that inject faults into a job that replaces the files in out/.
# shellcheck disable=SC2086 # a job is several words

# Appended to a job, so that its old and new outputs differ.
OLD_OPTIONS='-s 0.2'
NEW_OPTIONS='-s 0.1'

copy_inputs() {
    cp "$BATS_FILE_TMPDIR"/in/* .
}

# prepare_outputs JOB: writes the old output to old/. Sets OLD to its hash, NEW to the hash of the
# new output, and RUN_MICROSECONDS to the duration of one run.
prepare_outputs() {
    rm -rf out old
    local start=${EPOCHREALTIME/./}
    kfade-render -q $1 $NEW_OPTIONS
    RUN_MICROSECONDS=$((${EPOCHREALTIME/./} - start))
    NEW=$(hash_directory out)
    rm -r out
    kfade-render -q $1 $OLD_OPTIONS
    OLD=$(hash_directory out)
    mv out old
    [ "$OLD" != "$NEW" ]
}

restore_old_output() {
    rm -rf out
    cp -r old out
}

get_output_state() {
    case $(hash_directory out) in
    "$OLD") echo old ;;
    "$NEW") echo new ;;
    *) echo damaged ;;
    esac
}

list_staging_files() {
    find . -name '.kfade*'
}

# render_with_fault FAULT CALL_INDEX ARGUMENT...
render_with_fault() {
    LD_PRELOAD=$BUILD/lib/libfaults.so FAULT_COUNTER=calls FAULT=$1 FAULT_AT=$2 \
        kfade-render -q "${@:3}"
}

# inject_fault_at_each_call JOB FAULT PREDICATE: PREDICATE receives each run's exit status.
inject_fault_at_each_call() {
    local call_index status
    for ((call_index = 1; ; call_index++)); do
        restore_old_output
        # The output of $(...) ends only when any process that finishes the renames does.
        status=$(get_exit_status render_with_fault "$2" $call_index $1 $NEW_OPTIONS 2>err)
        [ "$(od -An -td8 calls)" -ge $call_index ] || break
        "$3" "$status" || { echo "$1, call $call_index: status $status, $(get_output_state): $(<err)" && return 1; }
    done
    [ $call_index -gt 2 ]
}

is_clean_failure() {
    [[ $1$(get_output_state) == 4old && $(<err) == *'No space left'* && -z $(list_staging_files) ]]
}

is_consistent() {
    [[ $1 == 137 && $(get_output_state) != damaged ]]
}

# kill_at_random JOB
kill_at_random() {
    local delay result
    for _ in 1 2 3; do
        restore_old_output
        delay=$((RUN_MICROSECONDS * (500 + RANDOM % 600) / 1000))e-6
        result=$(get_exit_status timeout -s KILL $delay kfade-render -q $1 $NEW_OPTIONS)-$(get_output_state)
        [[ $result == *-new || $result == 137-old ]] || assert_equal "$1: $result" 'old or new'
    done
}
