#include "compare/engine/compare.h"

#include "compare/engine/checker.h"
#include "compare/input/report_files.h"
#include "util/pipeline.h"

typedef struct compare_run {
    kf_checker checker;
    guint next;
} compare_run;

/* Clip frames are loaded here, serially and in order. Files are loaded in parallel, by
 * compare_pair. */
static kf_read_result take_pair(void *self, int worker, kf_error *err)
{
    compare_run *run = self;
    kf_comparison *c = &run->checker.comparison;
    if (run->next == c->pairs->len)
        return KF_READ_END;
    c->workers[worker].pair = kf_comparison_get_pair(c, run->next++);
    return kf_comparison_load_frames(c, &c->workers[worker], true, err) ? KF_READ_ITEM
                                                                        : KF_READ_FAILED;
}

static bool compare_pair(void *self, int worker, kf_error *err)
{
    kf_checker *checker = &((compare_run *)self)->checker;
    return kf_checker_compare_pair(checker, &checker->comparison.workers[worker], err);
}

static bool report_pair(void *self, int worker, kf_error *err)
{
    kf_checker *checker = &((compare_run *)self)->checker;
    kf_compare_worker *state = &checker->comparison.workers[worker];
    return kf_checker_report_pair(checker, state, state->pair, err);
}

static bool compare_all_pairs(compare_run *run, kf_error *err)
{
    const kf_comparison *c = &run->checker.comparison;
    const kf_pipeline_stages steps = { take_pair, compare_pair,
                                       kf_checker_reports_in_order(&run->checker) ? report_pair
                                                                                  : nullptr };
    return kf_pipeline_run(&steps, run, MIN(c->worker_count, MAX((int)c->pairs->len, 1)), err);
}

void kf_run_compare(const char *expected, const char *actual, const kf_compare_options *check,
                    const char *command, int thread_count, kf_job_result *outcome)
{
    kf_error *err = &outcome->error;
    const kf_frame_source sources[KF_ROLE_COUNT] = {
        kf_frame_source_from_target(kf_parse_golden_target(expected, (kf_batch_names){ 0 })),
        kf_frame_source_from_target(kf_target_parse(actual, (kf_batch_names){ 0 }))
    };
    kf_remove_passing_report(check->report);
    compare_run run = { 0 };
    if (kf_comparison_open(&run.checker.comparison, sources, check, nullptr, thread_count, err) &&
        kf_checker_begin(&run.checker, nullptr, err) && compare_all_pairs(&run, err))
        kf_checker_finish(&run.checker, command, outcome);
    kf_checker_release(&run.checker);
}
