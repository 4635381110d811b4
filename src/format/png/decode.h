/* Decodes PNG samples as stored, without applying colour chunks. */
#pragma once

#include "image/image.h"

#include <glib.h>

typedef struct kf_png_header {
    kf_size size;
    int depth; /* 16, or 8 for depths up to 8 */
    bool is_grey;
    GBytes *icc; /* owned by the caller; may be nullptr */
} kf_png_header;

/* `name` is used in error messages. */
[[nodiscard]] bool kf_png_read_header(GBytes *file, const char *name, kf_png_header *header,
                                      kf_error *err);
/* Outputs RGB or RGBA: 16-bit if the file is 16-bit and `max_depth` allows it, else 8-bit. */
[[nodiscard]] bool kf_png_decode(GBytes *file, const char *name, int max_depth, kf_image *image,
                                 kf_error *err);
