/* Decodes JPEG for libvips with libjpeg directly: libvips distinguishes corruption from harmless
 * warnings only in log text, and libjpeg has error codes. Private to the vips module. */
#pragma once

#include "decode/image/vips_open.h"

/* Sets header->pixel_aspect and rejects a truncated file. Requires header->stored_size. */
[[nodiscard]] bool kf_jpeg_probe(GBytes *file, const char *name, kf_picture_header *header,
                                 kf_error *err);

/* Returns an image with the header of `header_image`, which libvips opened with the same `shrink`.
 * Its rows must be read sequentially. */
VipsImage *kf_jpeg_open_stream(kf_vips_decode_context *decoding, VipsImage *header_image,
                               int shrink);
