/* Alpha compositing of 8- and 16-bit RGB and RGBA. Integer-only, so bit-exact on every CPU. */
#pragma once

#include "image/image.h"

/* Draws `source` onto `dst`, which has the same size and at least its depth; both are interleaved.
 * If `blends`, uses source-over and the result is opaque; otherwise copies, including alpha. */
void kf_composite(const kf_image *dst, const kf_image *source, bool blends);

/* Reallocates `dst` as RGB: the RGBA `source` over the colour `rgba`. */
[[nodiscard]] bool kf_flatten(kf_image *dst, const kf_image *source, const uint8_t rgba[4],
                              kf_error *err);

/* Both take RGBA images of one size, planar or interleaved, and work in place. kf_premultiply
 * requires a 16-bit `dst`. */
void kf_premultiply(const kf_image *dst, const kf_image *src);
void kf_unpremultiply(const kf_image *dst, const kf_image *src);
