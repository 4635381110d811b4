#include "image/dither.h"

#include <glib.h>

static void dither_row(uint8_t *restrict dst, const uint16_t *restrict src, int width, int y)
{
    /* A 2x2 Bayer matrix costs an encoder only a few transform coefficients. */
    static const int thresholds[2][2] = { { 0, 2 }, { 3, 1 } };
    const int even = thresholds[y % 2][0];
    const int odd = thresholds[y % 2][1];
    for (int x = 0; x < width; x++)
        dst[x] = (uint8_t)MIN((src[x] + (x % 2 ? odd : even)) >> 2, UINT8_MAX);
}

bool kf_dither(kf_image *dst, const kf_image *src, kf_error *err)
{
    kf_pixel_format format = src->format;
    format.depth = 8;
    if (!kf_image_reserve(dst, src->size, format, err))
        return false;
    for (int plane = 0; plane < kf_format_get_plane_count(format); plane++) {
        const kf_size size = kf_image_get_plane_size(src, plane);
        for (int y = 0; y < size.height; y++)
            dither_row(kf_image_get_row(dst, plane, y),
                       (const void *)kf_image_get_row(src, plane, y), size.width, y);
    }
    return true;
}
