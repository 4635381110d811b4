/* Scales images and frames onto a canvas, over its background. */
#pragma once

#include "decode/image/background.h"

/* Replaces an RGB or RGBA image, no larger than the canvas, with an interleaved image of the padded
 * size in which it is centred. */
[[nodiscard]] bool kf_canvas_place(const kf_canvas *canvas, kf_image *image, kf_error *err);

/* Reuses its buffers between frames of one canvas. Not thread-safe. Zero-initialise before use. */
typedef struct kf_scaler {
    kf_converter converter, layer_converter;
    kf_background_renderer background_renderer;
    kf_image background, layer, composed;
} kf_scaler;

void kf_scaler_release(kf_scaler *scaler);

/* Fits `source`, of any format, into `frame`, which has the canvas's format and padded size.
 * `display_size` is the size of `source` in square pixels. */
[[nodiscard]] bool kf_scaler_fit(kf_scaler *scaler, const kf_canvas *canvas, const kf_image *source,
                                 kf_size display_size, const kf_image *frame, kf_error *err);

/* The steps of kf_scaler_fit, for a caller that moves an image over a fixed background. */

/* Scales `region` of `source` into `window`. `background` has the size and format of `frame`, or is
 * empty if the window fills the canvas. A chroma sample on an edge is the mean of both sides. */
[[nodiscard]] bool kf_scaler_draw_region(kf_scaler *scaler, const kf_canvas *canvas,
                                         const kf_image *source, kf_region region, kf_rect window,
                                         const kf_image *background, const kf_image *frame,
                                         kf_error *err);

/* Composites scaler->layer, which is RGBA, at the centre of `background`, which has the padded size
 * and the format from kf_canvas_get_interleaved_format. */
[[nodiscard]] bool kf_scaler_draw_layer(kf_scaler *scaler, const kf_canvas *canvas,
                                        const kf_image *background, const kf_image *frame,
                                        kf_error *err);

static inline kf_pixel_format kf_canvas_get_interleaved_format(const kf_canvas *canvas)
{
    return kf_format_rgb(canvas->format.channel_count, canvas->format.depth);
}
