/* BMP features that libavcodec lacks. */
#pragma once

#include "decode/image/picture_header.h"

/* libavcodec reports the size only after decoding. */
[[nodiscard]] bool kf_bmp_read_header(GBytes *file, const char *name, kf_picture_header *header,
                                      kf_error *err);

/* True if the file uses channel masks that libavcodec does not support or drops the alpha of. */
bool kf_bmp_needs_unpacking(GBytes *file);
/* Decodes such a file to 8-bit RGBA. Alpha is 0 if it has no mask. */
[[nodiscard]] bool kf_bmp_unpack(GBytes *file, const char *name, kf_size size, kf_image *image,
                                 kf_error *err);
