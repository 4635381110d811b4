#pragma once

#include "source/source.h"

/* Sets *is_transparent to whether a probed clip or sequence has a pixel that is not opaque. It
 * decodes frames until it finds one, and at most `max_frame_count`. */
[[nodiscard]] bool kf_find_transparency(const kf_input *input, int64_t max_frame_count,
                                        bool *is_transparent, kf_error *err);
