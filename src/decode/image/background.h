/* Draws the background behind an image: a solid colour, or a blurred copy of the image. */
#pragma once

#include "image/convert.h"
#include "job/canvas.h"

/* Reuses its buffers between frames. Not thread-safe. Zero-initialise before use. */
typedef struct kf_background_renderer {
    kf_converter downscaler, upscaler;
    kf_image flattened, thumbnail;
} kf_background_renderer;

/* Fills `dst`, of any format. `display_size` is the size of `source` in square pixels. A source
 * with alpha must be interleaved. */
[[nodiscard]] bool kf_background_draw(kf_background_renderer *renderer, kf_background background,
                                      const kf_image *source, kf_size display_size,
                                      const kf_image *dst, kf_error *err);
void kf_background_renderer_release(kf_background_renderer *renderer);
