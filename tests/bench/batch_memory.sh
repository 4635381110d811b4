# shellcheck shell=bash
# The peak memory of one batch worker, which must not grow with its job count although x265 leaks
# in every encoder. MEMORY_JOB_COUNT replaces the larger count.

bench_batchmemory() {
    local max_job_count=${MEMORY_JOB_COUNT:-2000} job_count image
    image=$(resize_image logo 64x64)
    for job_count in $((max_job_count / 10)) "$max_job_count"; do
        seq -f "$image.png --codec hevc -s 0.1 -o out/%g.mp4" "$job_count" >jobs.txt
        run_case "$job_count jobs" 'kfade-render -q --batch jobs.txt --jobs 1'
    done
    print_table 'A batch of HEVC jobs on one worker, 64x64, 3 frames each'
    rm -r jobs.txt out
}
