/* Draws scenes with GL and reads them back. One thread at a time may use a renderer, which can be
 * reused across jobs. */
#pragma once

#include "image/image.h"
#include "job/job.h"
#include "render/texture_request.h"

typedef struct kf_renderer kf_renderer;

/* Constant for all frames of a job. */
typedef struct kf_render_settings {
    kf_pixel_format format;       /* of the frames */
    kf_pixel_format input_format; /* of the textures; `format`, or that at a higher bit depth */
    kf_color color;
    int full_level, max_level;
} kf_render_settings;

[[nodiscard]] kf_renderer *kf_renderer_create(kf_error *err);
void kf_renderer_destroy(kf_renderer *renderer);

/* Draws a tiny frame on a new renderer. This makes Mesa compile the shaders, and verifies the
 * driver before any output is written. */
[[nodiscard]] bool kf_renderer_warm_up(kf_renderer *renderer, const kf_render_settings *settings,
                                       kf_error *err);

/* Starts a job or chunk, and invalidates all loaded textures. */
[[nodiscard]] bool kf_renderer_begin(kf_renderer *renderer, const kf_render_settings *settings,
                                     kf_error *err);

/* Uploads the frame-sized `image` for `request`. A layer's padding samples may be overwritten, and
 * a mask's must be 0. Of an overlay, only the bounding box of its non-zero alpha is kept. */
[[nodiscard]] bool kf_renderer_load(kf_renderer *renderer, kf_texture_request request,
                                    const kf_image *image, kf_error *err);

/* `frame` must have the settings' format, and the scene's textures must be loaded. */
[[nodiscard]] bool kf_renderer_draw(kf_renderer *renderer, kf_scene scene, const kf_image *frame,
                                    kf_error *err);
