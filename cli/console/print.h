/* Formats and prints job results. */
#pragma once

#include "cli/options/options.h"
#include "job/job_result.h"

/* A job's result as the text to print, which is what a batch worker sends to its parent. */
typedef struct kf_result_text {
    kf_status status;
    bool is_skipped;
    bool is_planned; /* by a dry run */
    char *data;      /* for stdout: the JSON, or the plan of a dry run */
    char *notes;     /* for stderr */
    char *summary;   /* for stderr: the error, the check summary or the output's properties */
} kf_result_text;

/* Both release *result. `job_label` is null outside a batch. */
kf_result_text kf_format_job_result(kf_job_result *result, bool as_json, const char *job_label,
                                    bool labels_notes);
kf_status kf_print_job_result(kf_job_result *result, const kf_settings *settings);

void kf_result_text_release(kf_result_text *text);

/* Returns false if neither --help nor --version was given. */
bool kf_print_help_or_version(kf_program program, const kf_settings *settings);

/* Returns `status`, or KF_ERR_OUTPUT if a write to stdout failed. */
int kf_get_exit_status(kf_status status);
