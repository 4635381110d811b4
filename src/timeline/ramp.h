#pragma once

#include "libkfade/kfade.h"
#include "util/values.h"

/* An eased change between 0 and full_level * opacity. Its first and last frames have those levels,
 * and a single frame has the final one. */
typedef struct kf_ramp {
    kf_range frames;
    kfade_ease ease;
    bool is_decreasing;
    int full_level;
    kf_decimal opacity;
} kf_ramp;

int kf_ramp_get_level(kf_ramp ramp, int64_t frame_index);
