#pragma once

#include "plan/plan.h"

/* Sets plan->target.start_number from --start-number. `rate` converts a sequence's --trim. */
[[nodiscard]] bool kf_plan_start_number(kf_plan *plan, kf_rate rate, kf_error *err);
