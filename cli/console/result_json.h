#pragma once

#include "job/job_result.h"

/* Returns the line that --json prints. `job_label` is null outside a batch. */
char *kf_format_result_json(const kf_job_result *result, const char *job_label);
