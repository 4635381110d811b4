/* Decides which properties of a clip's picture the output keeps, and warns of the others. `notes`
 * may be null. */
#pragma once

#include "plan/plan.h"

/* For a probed clip or sequence that is the only input: replaces plan->job with one whose default
 * bit depth and colour keep its depth and transparency, as far as `query_caps` accepts them. */
[[nodiscard]] bool kf_plan_depth_and_alpha(kf_plan *plan, kf_caps_query *query_caps,
                                           GPtrArray *notes, kf_error *err);

/* For a check: draws a sole clip at its stored size if the golden is a stream copy of it, whose
 * pixels are not square either. */
void kf_match_golden_pixel_aspect(kf_plan *plan);

/* For a planned video: sets plan->video.encoder.display. */
void kf_plan_display_metadata(kf_plan *plan, GPtrArray *notes);
