/* Compares a pair of files that are not decodable images: videos in directories, and unsupported
 * image formats. */
#pragma once

#include "compare/input/comparison.h"

/* KF_FILE_IMAGE unless an entry of `pair` has another type. */
kf_file_type kf_get_pair_file_type(const kf_comparison *comparison, const kf_pair *pair);

/* Sets the result of worker->pair, whose files have been loaded. Thread-safe across workers. */
[[nodiscard]] bool kf_compare_file_pair(const kf_comparison *comparison, kf_compare_worker *worker,
                                        kf_error *err);
