/* Packs the part of a frame-sized image that an overlay covers into a texture of the overlay's
 * size.
 *
 * Each plane's bounding box is one window, and the windows are side by side. A window's row is a
 * copy of whole texels of the image's buffer, so that its samples line up with a layer's. */
#pragma once

#include "render/device.h"

typedef struct kf_overlay_atlas {
    kf_size size; /* in texels; at least 1x1 */
    kf_overlay_window windows[KF_MAX_PLANES];
    kf_block_range blocks[KF_MAX_PLANES]; /* those that a window intersects */
} kf_overlay_atlas;

/* Finds the bounding boxes of the non-zero samples of `mask`. */
kf_overlay_atlas kf_overlay_atlas_from_mask(const kf_image *mask);

/* `image` has the mask's size and format. */
[[nodiscard]] bool kf_overlay_atlas_pack(const kf_overlay_atlas *atlas, const kf_image *image,
                                         kf_buffer *texels, kf_error *err);
