/* Turns a job's title, inputs and slide list into one array of slides. Private to plan.c. */
#pragma once

#include "plan/plan.h"

/* Fills plan->inputs, plan->scan_entries and plan->files. */
[[nodiscard]] bool kf_plan_find_inputs(kf_plan *plan, GPtrArray *notes, kf_error *err);
