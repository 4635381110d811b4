#pragma once

#include "cli/batch/job_list.h"

/* Reports usage errors and path conflicts before any job starts. A missing or corrupt input fails
 * only its own job, later. */
bool kf_validate_jobs(const kf_job_list *list);
