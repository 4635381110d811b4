/* Ordered dithering of 10-bit planes to 8 bits. */
#pragma once

#include "image/image.h"

/* Reallocates `dst`. `src` is in limited range. */
[[nodiscard]] bool kf_dither(kf_image *dst, const kf_image *src, kf_error *err);
