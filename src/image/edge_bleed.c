#include "image/edge_bleed.h"

/* Inlined for each depth, so that `pixel_size` is a constant. */
#define SPECIALISED static inline __attribute__((always_inline))

enum { BLEED_RADIUS = 4 };

/* Returns a pixel as one word, with alpha in the top quarter. An empty pixel is 0. */
SPECIALISED uint64_t load_pixel(const uint8_t *address, size_t pixel_size)
{
    uint64_t pixel = 0;
    memcpy(&pixel, address, pixel_size);
    return pixel;
}

SPECIALISED uint64_t clear_alpha(uint64_t pixel, size_t pixel_size)
{
    return pixel & ((UINT64_C(1) << pixel_size * 8 / KF_RGBA * KF_RGB) - 1);
}

SPECIALISED void fill_empty_pixels(uint8_t *restrict dst, const uint8_t *restrict src, size_t count,
                                   size_t pixel_size)
{
    for (size_t i = 0; i < count * pixel_size; i += pixel_size) {
        const uint64_t current = load_pixel(dst + i, pixel_size);
        const uint64_t pixel =
            current ? current : clear_alpha(load_pixel(src + i, pixel_size), pixel_size);
        memcpy(dst + i, &pixel, pixel_size);
    }
}

/* Extends visible colours into empty pixels: rightwards if `direction` is 1, leftwards if -1. */
SPECIALISED void bleed_row(uint8_t *first, int direction, size_t count, size_t pixel_size)
{
    uint64_t color = 0;
    size_t last_index = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t *address = first + (ptrdiff_t)(i * pixel_size) * direction;
        const uint64_t pixel = load_pixel(address, pixel_size);
        if (pixel != clear_alpha(pixel, pixel_size)) {
            color = clear_alpha(pixel, pixel_size);
            last_index = i + BLEED_RADIUS;
        } else if (i <= last_index && !pixel) {
            memcpy(address, &color, pixel_size);
        }
    }
}

/* Whether the row has both empty and non-empty pixels. */
SPECIALISED bool has_edges(const uint8_t *row, size_t count, size_t pixel_size)
{
    size_t empty_count = 0;
    for (size_t i = 0; i < count * pixel_size; i += pixel_size)
        empty_count += load_pixel(row + i, pixel_size) == 0;
    return empty_count > 0 && empty_count < count;
}

SPECIALISED void bleed_image(const kf_image *rgba, size_t pixel_size)
{
    const size_t width = (size_t)rgba->size.width;
    const int height = rgba->size.height;
    for (int y = 0; y < height; y++) {
        uint8_t *row = kf_image_get_row(rgba, 0, y);
        if (has_edges(row, width, pixel_size)) {
            bleed_row(row, 1, width, pixel_size);
            bleed_row(row + (width - 1) * pixel_size, -1, width, pixel_size);
        }
    }
    /* Each pass iterates against the direction of spread, so a colour moves only `distance`
     * rows. */
    for (int distance = 1; distance < BLEED_RADIUS; distance *= 2) {
        for (int y = 0; y + distance < height; y++)
            fill_empty_pixels(kf_image_get_row(rgba, 0, y), kf_image_get_row(rgba, 0, y + distance),
                              width, pixel_size);
        for (int y = height - 1; y >= distance; y--)
            fill_empty_pixels(kf_image_get_row(rgba, 0, y), kf_image_get_row(rgba, 0, y - distance),
                              width, pixel_size);
    }
}

void kf_bleed_edges(const kf_image *rgba)
{
    if (rgba->format.depth > 8)
        bleed_image(rgba, sizeof(uint64_t));
    else
        bleed_image(rgba, sizeof(uint32_t));
}
