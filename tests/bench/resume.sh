# shellcheck shell=bash
# Reruns of a completed batch. Ratios are relative to the first row.

bench_resume() {
    local count=${RESUME_JOBS:-5000} batch="kfade-render --each clips -s 1"
    create_batch_inputs "$count" "$(resize_image lake 64x64)"
    $batch -q -o 'kept/{name}.mp4' --if-changed
    $batch -o 'kept/{name}.mp4' --if-changed 2>&1 | grep -q "0 done, $count skipped"
    run_case 'nothing changed' "$batch -o 'kept/{name}.mp4' --if-changed"
    run_case --skip-existing "$batch -o 'kept/{name}.mp4' --skip-existing"
    run_case render "$batch -o 'out/{name}.mp4'"
    run_case 'render and stamp' "$batch -o 'out/{name}.mp4' --if-changed"
    print_table "$count jobs, 64x64, 1 s"
    diff -r -x .kfade-records kept out
    echo '  The skipped outputs are byte-identical to newly rendered ones.'
    rm -r kept
}
