/* Maps pixels to palette indices. Smooth areas get ordered dithering anchored to the frame, because
 * error diffusion would flicker during a fade. */
#pragma once

#include "encode/animation/animation_codec.h"
#include "encode/animation/palette.h"

/* `histogram` holds the subframe's opaque colours. Transparent pixels map to palette->count. Sorts
 * `palette` in place. */
[[nodiscard]] bool kf_remap_to_palette(const kf_subframe *subframe, kf_histogram *histogram,
                                       kf_palette *palette, kf_buffer *scratch, uint8_t *indices,
                                       kf_error *err);

/* Whether most of `image` would be dithered. It then needs a large palette. */
bool kf_is_mostly_smooth(const kf_image *image);
