/* A mask is an image in the canvas's format that holds a blend level for each sample, luma, chroma
 * or RGB alike, so that GL samples it with the same coordinates as a layer. */
#pragma once

#include "job/canvas.h"

/* Fills `mask` with the alpha of `rgba`, placed at even coordinates, and with 0 around it. */
void kf_mask_from_alpha(const kf_image *mask, const kf_image *rgba, int x, int y);

/* Whether --wipe names an image file rather than a direction. */
bool kf_wipe_is_image_file(const char *wipe);

/* If `wipe` is not a direction, validates its image header. */
[[nodiscard]] bool kf_wipe_check(const char *wipe, kf_error *err);

/* Fills `mask` with a wipe's luma or gradient. */
[[nodiscard]] bool kf_mask_from_wipe(const kf_image *mask, const char *wipe,
                                     const kf_canvas *canvas, int thread_count, kf_error *err);
