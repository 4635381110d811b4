/* The engine of --check and kfade-compare: compares pairs, writes the report and updates the
 * golden. */
#pragma once

#include "compare/report/report.h"
#include "fs/staging.h"
#include "job/job_result.h"

/* Zero-initialise it, then open `comparison`. */
typedef struct kf_checker {
    kf_comparison comparison;
    kf_overwrite_policy *guard; /* protects the inputs from --update */
    kf_staging *update;         /* in the golden directory, with --update */
    kf_report *report;          /* with --report */
} kf_checker;

/* Pairs the entries and validates --update and --report before any frame is read. If `range` is not
 * null, only the actual entries in it are compared. */
[[nodiscard]] bool kf_checker_begin(kf_checker *checker, const kf_range *range, kf_error *err);
void kf_checker_release(kf_checker *checker);

/* Compares worker->pair, whose clip frames are already loaded. Thread-safe across workers. */
[[nodiscard]] bool kf_checker_compare_pair(kf_checker *checker, kf_compare_worker *worker,
                                           kf_error *err);

/* True if each compared pair must then be passed to kf_checker_report_pair, serially and in order.
 */
static inline bool kf_checker_reports_in_order(const kf_checker *checker)
{
    return checker->report && !checker->comparison.is_named;
}
[[nodiscard]] bool kf_checker_report_pair(kf_checker *checker, kf_compare_worker *worker,
                                          kf_pair *pair, kf_error *err);

/* Builds the summary, writes the report, then updates the golden. `command` excludes --update. */
bool kf_checker_finish(kf_checker *checker, const char *command, kf_job_result *result);
