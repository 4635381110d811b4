/* Frame size calculations. */
#pragma once

#include "job/job.h"

/* Returns the size to scale `picture` to. It is then centred in `frame` and cropped to it. */
kf_size kf_fit_size(kf_size picture, kf_size frame, kf_fit fit);

/* Scales `size` down to fit `bounds`, which are landscape and are swapped for a portrait size. */
kf_size kf_size_limit_to_bounds(kf_size size, kf_size bounds);

/* Computes a dimension of `size` that is 0 from the aspect ratio of `reference`. */
kf_size kf_size_complete_from_aspect(kf_size size, kf_size reference);

/* `source` is the option or file that set the size, and `status` the error status to report. */
[[nodiscard]] bool kf_check_frame_size(kf_size size, const char *source, kf_status status,
                                       kf_error *err);
