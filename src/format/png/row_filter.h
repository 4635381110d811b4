/* PNG row filters. Debian's libpng does not vectorise them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* An RGB or RGBA row; unfiltering requires 8 bits. For the first row, `above` is all zeros. */
typedef struct kf_png_row {
    const uint8_t *above;
    size_t size, bytes_per_pixel;
} kf_png_row;

/* `filtered` is the filter type byte followed by the row. Returns false for an unknown type. */
bool kf_png_unfilter(const kf_png_row *row, const uint8_t *restrict filtered,
                     uint8_t *restrict pixels);
void kf_png_filter(const kf_png_row *row, int filter, const uint8_t *restrict pixels,
                   uint8_t *restrict filtered);
