/* --update: replaces the golden with the actual frames. */
#pragma once

#include "compare/update/update_plan.h"
#include "fs/staging.h"

/* Stages the actual frame of worker->pair, which has failed. */
[[nodiscard]] bool kf_update_frame(const kf_comparison *comparison, kf_compare_worker *worker,
                                   kf_staging *staging, kf_error *err);

/* Stages the removals and any hash file or video, then commits. */
[[nodiscard]] bool kf_update_commit(const kf_comparison *comparison, const kf_update_plan *plan,
                                    kf_staging *staging, kf_error *err);
