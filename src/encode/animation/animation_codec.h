/* The interface of the GIF, WebP and APNG encoders. Each frame is a subframe composited over the
 * previous frame and encoded independently, so workers can encode in parallel. */
#pragma once

#include "encode/core/image_encoder_options.h"
#include "image/image.h"

#include <glib.h>
#include <stdio.h>

typedef struct kf_subframe_rect {
    int x, y;
    kf_size size;
    bool use_blending; /* transparent pixels keep the previous frame; the rest are opaque */
} kf_subframe_rect;

typedef struct kf_subframe {
    kf_subframe_rect rect;
    kf_image image;   /* 8-bit RGBA view that the codec may modify; RGB is valid at alpha 0 */
    bool is_static;   /* shows only a still image or the fade colour */
    bool is_lossless; /* result of the codec's is_lossless */
} kf_subframe;

/* Returns a row as 32-bit pixels; see KF_ALPHA_MASK. */
static inline uint32_t *kf_get_rgba_row(const kf_image *image, int y)
{
    return (void *)kf_image_get_row(image, 0, y);
}

/* Zeroes the transparent pixels of a blended subframe, so that they compress well. */
static inline void kf_subframe_zero_transparent(const kf_subframe *subframe)
{
    const kf_size size = subframe->rect.size;
    for (int y = 0; subframe->rect.use_blending && y < size.height; y++) {
        uint32_t *pixels = kf_get_rgba_row(&subframe->image, y);
        for (int x = 0; x < size.width; x++)
            pixels[x] = pixels[x] & KF_ALPHA_MASK ? pixels[x] : 0;
    }
}

typedef struct kf_animation_packet {
    kf_subframe_rect rect;
    GByteArray *data;
} kf_animation_packet;

typedef struct kf_animation_header {
    kf_size size;
    uint32_t frame_count;
    int64_t file_size;
} kf_animation_header;

typedef struct kf_animation_codec {
    /* Dirty regions are aligned to square blocks of this size. */
    int block_size;
    /* Size of each worker's encoder state, which is zero-initialised. */
    size_t encoder_size;
    void (*release)(void *encoder); /* nullptr if encoder_size is 0 */

    /* True if every subframe of `frame` will be encoded losslessly. */
    bool (*is_lossless)(const kf_image_encoder_options *options, const kf_image *frame,
                        bool is_static);
    /* Encodes into `out`, which is empty. The output depends only on `options` and `subframe`. */
    bool (*encode)(void *encoder, const kf_image_encoder_options *options,
                   const kf_subframe *subframe, GByteArray *out, kf_error *err);

    /* The caller checks for stream errors. The header is rewritten in place at the end. */
    void (*write_header)(FILE *file, const kf_animation_header *header);
    void (*write_packet)(FILE *file, const kf_animation_packet *packet, uint32_t index,
                         uint32_t delay);
    void (*write_trailer)(FILE *file); /* may be nullptr */
} kf_animation_codec;

extern const kf_animation_codec kf_apng_codec;

static inline void kf_write_bytes(FILE *file, const void *data, size_t size)
{
    (void)fwrite(data, 1, size, file);
}

static inline void kf_write_little_endian(FILE *file, int64_t value, size_t size)
{
    const int64_t little_endian = GINT64_TO_LE(value);
    kf_write_bytes(file, &little_endian, size);
}
