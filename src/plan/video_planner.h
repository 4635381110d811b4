/* Private to plan.c. */
#pragma once

#include "plan/plan.h"

/* Fills in plan->video and plan->streams, once the timeline and the canvas are known. */
[[nodiscard]] bool kf_plan_video(kf_plan *plan, kf_error *err);
