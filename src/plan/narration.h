/* The slides' narration, which is --audio on a line of a slide list. */
#pragma once

#include "plan/plan.h"

bool kf_plan_has_narration(const kf_plan *plan);

/* Measures each narration, and gives its duration to a slide that has none. `notes` may be null. */
[[nodiscard]] bool kf_plan_narration(kf_plan *plan, kf_rate rate, GPtrArray *notes, kf_error *err);
