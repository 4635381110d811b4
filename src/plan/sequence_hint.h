/* Detects an image sequence directory that was given without --sequence. Private to plan.c. */
#pragma once

#include "plan/plan.h"

/* Returns `is_scheduled`, the result of kf_timeline_init. If the fades do not fit or are too short
 * because each frame became a slide, fails with a message that suggests --sequence. */
[[nodiscard]] bool kf_check_missing_sequence_option(const kf_plan *plan, bool is_scheduled,
                                                    kf_error *err);

/* Adds a note if --fps is given for a directory of numbered frames. `notes` may be null. */
void kf_suggest_sequence_option(const kf_plan *plan, GPtrArray *notes);
