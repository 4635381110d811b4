/* Private to the clip source. */
#pragma once

#include "source/clip_source.h"

[[nodiscard]] bool kf_clip_probe(kf_input *input, const kf_job *job, GPtrArray *notes,
                                 kf_error *err);

/* Converts `stored_size` to upright square pixels, by scaling the stored width only. */
kf_size kf_clip_get_display_size(const kf_video_info *info, kf_size stored_size, kf_ratio aspect);
