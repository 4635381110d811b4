/* The "heif" module: decodes HEIC and AVIF with libheif. libvips would hide the error codes,
 * premultiplied alpha and all colour tags except the ICC profile. */
#pragma once

#include "decode/image/picture_header.h"

typedef struct kf_heif_module {
    /* Completes a header that has only its format set. libheif applies the orientation itself. */
    bool (*probe)(GBytes *file, const char *name, kf_picture_header *header, kf_error *err);
    /* Outputs RGB or RGBA at header->depth. */
    bool (*decode)(GBytes *file, const char *name, const kf_picture_header *header, int max_depth,
                   int thread_count, kf_image *image, kf_error *err);
    /* Returns the primary image's first metadata block of `type`, such as "Exif", or nullptr. */
    GBytes *(*read_metadata)(GBytes *file, const char *type);
} kf_heif_module;
