/* Compares two animated images. */
#pragma once

#include "compare/input/comparison.h"

/* Compares the two files of `worker` by presentation time until they differ, so the result does not
 * depend on how a static interval is split into frames. */
[[nodiscard]] bool kf_compare_animations(const kf_comparison *comparison, kf_compare_worker *worker,
                                         kf_error *err);
