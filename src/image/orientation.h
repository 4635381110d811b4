/* Lossless rotation and mirroring of images. */
#pragma once

#include "image/convert.h"

/* The transforms from stored to upright, in order. The first two rotate 90 degrees clockwise. */
typedef struct kf_orientation {
    bool transposes, flips_x, flips_y;
} kf_orientation;

static inline bool kf_orientation_is_upright(kf_orientation orientation)
{
    return !orientation.transposes && !orientation.flips_x && !orientation.flips_y;
}

static inline kf_orientation kf_invert_orientation(kf_orientation orientation)
{
    return orientation.transposes
               ? (kf_orientation){ true, orientation.flips_y, orientation.flips_x }
               : orientation;
}

static inline kf_size kf_orient_size(kf_orientation orientation, kf_size size)
{
    return orientation.transposes ? (kf_size){ size.height, size.width } : size;
}

/* Fills `dst`, an image or view of the same format and the oriented size. 4:2:2 cannot be
 * transposed, and chroma siting is ignored. */
void kf_orient_image(const kf_image *src, kf_orientation orientation, const kf_image *dst);

/* Reuses its buffers between frames. Not thread-safe. Zero-initialise before use. */
typedef struct kf_rotator {
    kf_converter converter;
    kf_image upsampled, rotated;
} kf_rotator;

void kf_rotator_release(kf_rotator *rotator);

/* Returns `source` in `orientation`, valid until the next call, or nullptr. The chroma siting is
 * rotated too; where no format can describe the result, chroma is first upsampled to 4:4:4.
 * `keeps_siting` disables both, so that the inverse rotation restores every sample. */
[[nodiscard]] const kf_image *kf_rotate_frame(kf_rotator *rotator, const kf_image *source,
                                              kf_orientation orientation, bool keeps_siting,
                                              kf_error *err);
