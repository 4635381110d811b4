/* Maps an actual frame to its file name and frame number in the golden. */
#pragma once

#include "compare/input/comparison.h"

/* The existing or future frame number of `pair` in a numbered golden. */
int64_t kf_get_golden_number(const kf_comparison *comparison, const kf_pair *pair);
/* The file of `pair`: relative to the golden directory, and as a path for messages. */
char *kf_get_golden_name(const kf_comparison *comparison, const kf_pair *pair);
char *kf_get_golden_path(const kf_comparison *comparison, const kf_pair *pair);

/* True if the updated golden would pair with every actual frame, and its only unpaired entries
 * would be those that are KF_MISSING now. */
bool kf_golden_can_pair(const kf_comparison *comparison);
