/* Compares the pixels of two frames, using the check's tolerances. */
#pragma once

#include "compare/input/comparison.h"

/* Decodes both frames of `worker`, which must be present, and sets the result of worker->pair. */
[[nodiscard]] bool kf_compare_pixels(const kf_comparison *comparison, kf_compare_worker *worker,
                                     kf_error *err);

/* Fails with a usage error if --ignore covers all of worker->pair, whose frames have `size`. */
[[nodiscard]] bool kf_check_ignore_coverage(const kf_comparison *comparison,
                                            kf_compare_worker *worker, kf_size size, kf_error *err);
