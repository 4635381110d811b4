/* --report: index.html and its images, report.json and junit.xml. */
#pragma once

#include "compare/report/failure_list.h"
#include "compare/report/summary.h"

typedef struct kf_report {
    const kf_comparison *comparison;
    char *directory;            /* resolved */
    GHashTable *previous_files; /* the names of a previous report's files */
    GHashTable *stale_files;    /* the subset that this report has not rewritten */
    kf_overwrite_policy *guard;
    kf_staging *staging;
    kf_failure_list *failure_list;
} kf_report;

/* Fails if the report would replace any file that is not part of a previous report. */
[[nodiscard]] kf_report *kf_report_create(const kf_comparison *comparison, kf_error *err);
void kf_report_destroy(kf_report *report);

/* Call after all failures are added. `golden_guard` determines which accept commands are suggested.
 */
[[nodiscard]] bool kf_report_finish(kf_report *report, const kf_summary *summary,
                                    const kf_overwrite_policy *golden_guard, kf_error *err);
