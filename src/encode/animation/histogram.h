/* An exact histogram of 32-bit RGBA colours. */
#pragma once

#include "image/image.h"

constexpr int KF_MAX_PALETTE_COLORS = 256;

typedef struct kf_color_count {
    uint32_t color, count;
} kf_color_count;

/* Zero-initialise it, then call kf_histogram_reset. */
typedef struct kf_histogram {
    kf_color_count *entries; /* in insertion order */
    uint32_t count;
    uint32_t *slots; /* hash table of 1-based indices into `entries` */
    int slot_bits;
    kf_buffer memory;
} kf_histogram;

/* Clears the histogram and reserves capacity for `max_colors`. */
[[nodiscard]] bool kf_histogram_reset(kf_histogram *histogram, size_t max_colors, kf_error *err);

/* Returns the index of `color` in `entries`, adding it if absent. */
static inline uint32_t kf_histogram_find_or_add(kf_histogram *histogram, uint32_t color)
{
    const uint32_t golden_ratio = 0x9e3779b1;
    const uint32_t slot_mask = (UINT32_C(1) << histogram->slot_bits) - 1;
    uint32_t slot = color * golden_ratio >> (32 - histogram->slot_bits);
    for (; histogram->slots[slot]; slot = (slot + 1) & slot_mask) {
        if (histogram->entries[histogram->slots[slot] - 1].color == color)
            return histogram->slots[slot] - 1;
    }
    histogram->entries[histogram->count] = (kf_color_count){ .color = color };
    histogram->slots[slot] = ++histogram->count;
    return histogram->count - 1;
}

/* Returns the exclusive end of the run of pixels equal to pixels[x]. */
static inline int kf_find_run_end(const uint32_t *pixels, int x, int width)
{
    const uint32_t color = pixels[x];
    int end = x + 1;
    while (end < width && pixels[end] == color)
        end++;
    return end;
}

/* True if the RGBA image has at most KF_MAX_PALETTE_COLORS colours. */
bool kf_fits_palette(const kf_image *image);
