/* The animated image formats and their limits. */
#pragma once

#include "encode/animation/animation_codec.h"

typedef struct kf_animation_format {
    const char *extension;
    /* nullptr if the codec is exported by the module named `extension`. */
    const kf_animation_codec *codec;
    int ticks_per_second; /* time base of frame delays */
    uint32_t max_delay;
    int max_fps;
    kf_rate default_rate; /* zero: use the video default */
    int max_side;
    int64_t max_bytes;
    bool supports_alpha;
} kf_animation_format;

/* `path` has one of their extensions. */
const kf_animation_format *kf_find_animation_format(const char *path);
