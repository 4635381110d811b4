#pragma once

#include "job/job_result.h"
#include "plan/plan.h"

/* Copies the properties of a complete plan to *result. */
void kf_describe_plan(const kf_plan *plan, kf_job_result *result);
