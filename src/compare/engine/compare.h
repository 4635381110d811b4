#pragma once

#include "job/job.h"
#include "job/job_result.h"

/* Runs kfade-compare. `command` is its command line without --update. */
void kf_run_compare(const char *expected, const char *actual, const kf_compare_options *check,
                    const char *command, int thread_count, kf_job_result *outcome);
