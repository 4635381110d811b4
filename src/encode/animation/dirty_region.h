/* Tracks the pixels that each animation frame must update. */
#pragma once

#include "encode/animation/animation_codec.h"

typedef struct kf_dirty_tracker {
    int block_size;
    bool use_blending; /* frames are opaque, so transparency can mark unchanged pixels */
    bool has_previous;
    kf_image previous;
    kf_buffer lossy_mask; /* pixels last encoded lossily */
} kf_dirty_tracker;

/* Release *damage even after a failure. */
[[nodiscard]] bool kf_dirty_tracker_init(kf_dirty_tracker *tracker, kf_size size, int block_size,
                                         bool use_blending, kf_error *err);
void kf_dirty_tracker_release(kf_dirty_tracker *tracker);

/* Call with RGBA frames in order. Sets `mask`, one byte per pixel, to 1 where dirty and 0
 * elsewhere, and returns its bounding box, which may be empty. A lossless frame also updates the
 * pixels in lossy_mask. */
kf_subframe_rect kf_dirty_tracker_update(kf_dirty_tracker *tracker, const kf_image *frame,
                                         bool is_lossless, uint8_t *mask);

/* Returns a view of `rect` in `frame`, and makes its pixels outside `mask` transparent. */
kf_image kf_crop_to_dirty_region(const kf_image *frame, const uint8_t *mask, kf_subframe_rect rect);
