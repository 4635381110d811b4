#pragma once

#include "format/png/png_compression.h"
#include "image/image.h"

/* Holds the last encoded file and reusable buffers. Zero-initialise it. */
typedef struct kf_png_encoder {
    kf_buffer file;
    size_t file_size;
    kf_buffer filtered, deflated, workspace;
} kf_png_encoder;

/* Encodes 8- or 16-bit RGB or RGBA as an sRGB PNG with our Software tag. */
[[nodiscard]] bool kf_png_encode(kf_png_encoder *encoder, const kf_image *image,
                                 kf_png_compression compression, kf_error *err);
/* Writes only the IDAT data, to encoder->deflated. Returns its size, or 0 on failure. */
size_t kf_png_deflate(kf_png_encoder *encoder, const kf_image *image,
                      kf_png_compression compression, kf_error *err);
void kf_png_encoder_release(kf_png_encoder *encoder);
