/* Checks the files that a job would replace or remove against the overwrite policy, before
 * rendering. */
#pragma once

#include "plan/plan.h"

/* Fails only if such a file is an input, or a foreign golden that {name} or {dir} selected for
 * --update. Before kf_plan_timeline, all frames are assumed to be written. */
[[nodiscard]] bool kf_check_inputs_preserved(const kf_plan *plan, kf_error *err);

/* Returns the overwrite policy for --out, or null if it rejects an existing file. */
[[nodiscard]] kf_overwrite_policy *kf_create_overwrite_policy(const kf_plan *plan, kf_error *err);

/* Returns the names of the existing frames that the job would remove. */
GPtrArray *kf_list_stale_frames(const kf_plan *plan);
