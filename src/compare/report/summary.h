/* Summarises the results of a comparison as lines of text and as JSON. */
#pragma once

#include "compare/input/comparison.h"
#include "job/job_result.h"

typedef struct kf_summary {
    bool is_equal, is_updated;
    GPtrArray *lines;      /* of UTF-8 strings; the first is the headline */
    char *report_path;     /* owned; null until the report is written */
    struct json_t *fields; /* the other keys of the JSON; private to compare/report */
} kf_summary;

/* The result has no accept commands yet. */
kf_summary *kf_create_summary(kf_comparison *comparison);
void kf_summary_destroy(kf_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_summary, kf_summary_destroy)

__attribute__((format(printf, 2, 3))) void kf_summary_add_line(kf_summary *summary,
                                                               const char *format, ...);
/* Appends a line with `heading` and the first few of `texts`, a JSON array that covers `count`
 * frames. */
void kf_summary_add_list(kf_summary *summary, const char *heading, const struct json_t *texts,
                         int count);

/* Returns the "check" object of kfade-compare(1). */
struct json_t *kf_summary_to_json(const kf_summary *summary);
/* Copies a finished summary to result->check. */
void kf_summary_export(const kf_summary *summary, kf_job_result *result);
