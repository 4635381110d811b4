/* Generates the palette of one GIF frame. */
#pragma once

#include "encode/animation/histogram.h"

typedef struct kf_palette {
    uint32_t colors[KF_MAX_PALETTE_COLORS];
    int count;
} kf_palette;

typedef struct kf_palette_options {
    int max_colors;
    int quality_loss; /* libimagequant quality points traded for a smaller file */
} kf_palette_options;

/* Uses the histogram's colours if they fit; otherwise keeps the dominant ones and quantises the
 * rest. `bins` is scratch space. */
[[nodiscard]] bool kf_palette_choose(kf_palette *palette, const kf_histogram *histogram,
                                     kf_palette_options options, kf_histogram *bins, kf_error *err);
