/* The "bitmap" module: decodes BMP, TGA, DPX and EXR with libavcodec. */
#pragma once

#include "format/image/image_format.h"

typedef struct kf_bitmap_module {
    /* Outputs RGB or RGBA. Converts EXR to the sRGB curve, at `max_depth`. */
    bool (*decode)(GBytes *file, kf_image_format image_format, const char *name, int max_depth,
                   kf_image *image, kf_error *err);
} kf_bitmap_module;
