/* Operations on inputs of any type. */
#pragma once

#include "source/source.h"

/* Rejects a --trim, on the command line or in a slide list, that applies to no clip or sequence. */
[[nodiscard]] bool kf_check_trims(const kf_job *job, const kf_input *inputs, int count,
                                  kf_error *err);

/* Returns a probed input's intrinsic duration after trimming, at the output `rate`. */
[[nodiscard]] bool kf_input_get_duration(const kf_input *input, kf_rate rate, kf_decimal *seconds,
                                         kf_error *err);
