/* Chooses the output frame size. Private to plan.c. */
#pragma once

#include "plan/plan.h"

/* Requires that all inputs are probed. */
[[nodiscard]] bool kf_choose_frame_size(const kf_plan *plan, GPtrArray *notes, kf_size *size,
                                        kf_error *err);

/* Replaces the rounded size of each input that is scaled to the canvas by its exact aspect ratio.
 */
void kf_restore_exact_aspects(const kf_plan *plan);
