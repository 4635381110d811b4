/* The "bitstream" module: reads colour tags from HEVC and AV1 bitstreams with libavcodec. */
#pragma once

#include "image/color_profile.h"

typedef struct kf_bitstream_module {
    /* Returns the tags of a HEIC or AVIF whose bitstream is HDR, else zeros. Decodes no pixels. */
    kf_cicp (*find_hdr)(GBytes *file);
} kf_bitstream_module;
