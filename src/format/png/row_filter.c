#include "format/png/row_filter.h"

#include <png.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Returns the neighbour nearest to left + above - upper_left. Uses only comparisons, so that it
 * compiles without branches. */
ALWAYS_INLINE int16_t predict_paeth(int16_t left, int16_t above, int16_t upper_left)
{
    const int16_t low = left < above ? left : above;
    const int16_t high = left < above ? above : left;
    const int16_t threshold = (int16_t)(3 * upper_left - above - left);
    const int16_t low_or_upper_left = threshold >= high ? low : upper_left;
    return threshold <= low ? high : low_or_upper_left;
}

ALWAYS_INLINE int predict_sample(int filter, uint8_t left, uint8_t above, uint8_t upper_left)
{
    switch (filter) {
    case PNG_FILTER_VALUE_SUB:
        return left;
    case PNG_FILTER_VALUE_UP:
        return above;
    case PNG_FILTER_VALUE_AVG:
        return (left + above) / 2;
    case PNG_FILTER_VALUE_PAETH:
        return predict_paeth(left, above, upper_left);
    default:
        return 0;
    }
}

/* Each pixel depends on its left neighbour, which is kept in registers. */
ALWAYS_INLINE void unfilter_pixels(const kf_png_row *row, int filter, size_t bytes_per_pixel,
                                   const uint8_t *restrict in, uint8_t *restrict out)
{
    const uint8_t *above = row->above;
    const size_t row_size = row->size;
    uint8_t left[4] = { 0 };
    uint8_t upper_left[4] = { 0 };
    for (size_t x = 0; x < row_size; x += bytes_per_pixel) {
#pragma GCC unroll 4
        for (size_t c = 0; c < bytes_per_pixel; c++) {
            left[c] =
                (uint8_t)(in[x + c] + predict_sample(filter, left[c], above[x + c], upper_left[c]));
            upper_left[c] = above[x + c];
            out[x + c] = left[c];
        }
    }
}

ALWAYS_INLINE void unfilter_row(const kf_png_row *row, int filter, const uint8_t *restrict in,
                                uint8_t *restrict out)
{
    if (row->bytes_per_pixel == 3)
        unfilter_pixels(row, filter, 3, in, out);
    else
        unfilter_pixels(row, filter, 4, in, out);
}

bool kf_png_unfilter(const kf_png_row *row, const uint8_t *restrict filtered,
                     uint8_t *restrict pixels)
{
    const uint8_t *in = filtered + 1;
    const uint8_t *above = row->above;
    const size_t row_size = row->size;
    switch (filtered[0]) {
    case PNG_FILTER_VALUE_NONE:
        memcpy(pixels, in, row_size);
        return true;
    case PNG_FILTER_VALUE_SUB:
        unfilter_row(row, PNG_FILTER_VALUE_SUB, in, pixels);
        return true;
    case PNG_FILTER_VALUE_UP:
        for (size_t i = 0; i < row_size; i++)
            pixels[i] = (uint8_t)(in[i] + above[i]);
        return true;
    case PNG_FILTER_VALUE_AVG:
        unfilter_row(row, PNG_FILTER_VALUE_AVG, in, pixels);
        return true;
    case PNG_FILTER_VALUE_PAETH:
        unfilter_row(row, PNG_FILTER_VALUE_PAETH, in, pixels);
        return true;
    default:
        return false;
    }
}

ALWAYS_INLINE void filter_row(const kf_png_row *row, int filter, const uint8_t *restrict in,
                              uint8_t *restrict out)
{
    const uint8_t *above = row->above;
    const size_t row_size = row->size;
    const size_t pixel_size = row->bytes_per_pixel;
    for (size_t i = 0; i < pixel_size; i++)
        out[i] = (uint8_t)(in[i] - predict_sample(filter, 0, above[i], 0));
    for (size_t i = pixel_size; i < row_size; i++)
        out[i] = (uint8_t)(in[i] - predict_sample(filter, in[i - pixel_size], above[i],
                                                  above[i - pixel_size]));
}

void kf_png_filter(const kf_png_row *row, int filter, const uint8_t *restrict pixels,
                   uint8_t *restrict filtered)
{
    filtered[0] = (uint8_t)filter;
    switch (filter) {
    case PNG_FILTER_VALUE_SUB:
        filter_row(row, PNG_FILTER_VALUE_SUB, pixels, filtered + 1);
        break;
    case PNG_FILTER_VALUE_UP:
        filter_row(row, PNG_FILTER_VALUE_UP, pixels, filtered + 1);
        break;
    case PNG_FILTER_VALUE_AVG:
        filter_row(row, PNG_FILTER_VALUE_AVG, pixels, filtered + 1);
        break;
    case PNG_FILTER_VALUE_PAETH:
        filter_row(row, PNG_FILTER_VALUE_PAETH, pixels, filtered + 1);
        break;
    default:
        memcpy(filtered + 1, pixels, row->size);
    }
}
