/* Chooses a constant frame rate for a video whose rate may be variable or wrongly declared. */
#pragma once

#include "decode/media/media_module.h"

typedef struct kf_rate_hints {
    kf_decimal tick; /* the resolution of the timestamps */
    bool is_animation;
    kf_rate declared[2]; /* from the headers, most reliable first; zero if absent */
} kf_rate_hints;

/* Sets info->is_variable_rate, and info->rate to a rate that drops no frame within `trim`. `times`
 * holds each frame's kf_decimal start; it is sorted and deduplicated in place. Requires
 * info->seconds. */
void kf_choose_rate(kf_video_info *info, GArray *times, kf_trim trim, kf_rate_hints hints);
