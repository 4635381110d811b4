/* The output defaults that several clips determine. The clips must have been probed. */
#pragma once

#include "plan/plan.h"

/* Returns the clip with the highest frame rate, or nullptr if no input has a rate. */
kf_input *kf_find_fastest_clip(const kf_plan *plan);

/* Returns the clip or sequence that is the only input, or the first clip if all clips have the same
 * codec, size, rate and pixel format. Otherwise returns nullptr. */
const kf_input *kf_find_model_clip(const kf_plan *plan);

/* Returns the only input that is not a title card, or nullptr. */
const kf_input *kf_find_sole_input(const kf_plan *plan);
