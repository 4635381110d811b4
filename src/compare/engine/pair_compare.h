/* Compares one pair of frames or image files. */
#pragma once

#include "compare/input/comparison.h"

/* Sets the result of worker->pair from its loaded frames. If they differ, they stay decoded at the
 * difference. Thread-safe across workers. */
[[nodiscard]] bool kf_compare_pair(const kf_comparison *comparison, kf_compare_worker *worker,
                                   kf_error *err);
