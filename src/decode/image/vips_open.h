/* Opens a file as a libvips image. Private to the vips module. libvips has one error log for all
 * threads and can lose an error in the last rows, so decoder errors are recorded when they occur
 * and the log is never read. */
#pragma once

#include "decode/image/vips_module.h"

#include <stdatomic.h>
#include <vips/vips.h>

/* libvips 8.14 has no g_autoptr support for VipsImage. */
#define AUTO_UNREF __attribute__((cleanup(release_image)))
static inline void release_image(VipsImage **image)
{
    g_clear_object(image);
}

/* The state of one decode. It must outlive the evaluation of its images. */
typedef struct kf_vips_decode_context {
    const char *name;
    GBytes *file;
    kf_image_format image_format;
    kf_size size;           /* stored size */
    atomic_bool has_failed; /* the decoder failed and has set *err */
    kf_error *err;
} kf_vips_decode_context;

[[nodiscard]] bool kf_vips_probe(GBytes *file, const char *name, kf_picture_header *header,
                                 kf_error *err);

/* Opens lazily. Decoders that support shrink-on-load shrink by up to `shrink`. */
VipsImage *kf_vips_open(kf_vips_decode_context *decoding, double shrink);

/* Borrows the pixels of an interleaved image. */
VipsImage *kf_vips_wrap(const kf_image *image);

/* Returns an image with the header of `other` and a reference to it, but no generator yet. */
VipsImage *kf_vips_new_like(VipsImage *other);

/* Reports a corrupt file, or resource exhaustion if that is the cause. Returns false. */
bool kf_vips_fail(kf_vips_decode_context *decoding, const char *cause);
