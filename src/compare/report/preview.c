#include "compare/report/preview.h"

#include <glib.h>

enum {
    MAX_PIXELS = 640 * 360, /* nine incompressible previews fit in a 10 MB page */
    CHECKER_SIZE = 8,
    SPAN_PIXELS = 64,
};

/* 0xRRGGBB, in ascending order of priority. */
enum { ANTIALIASED = 0x008c50, IGNORED = 0x1e46a0, UNMATCHED = 0xc800c8, DIFFERENT = 0xff0000 };

static kf_size get_downscaled_size(int width, int height, int downscale)
{
    return (kf_size){ (width + downscale - 1) / downscale, (height + downscale - 1) / downscale };
}

int kf_preview_get_downscale(kf_size size)
{
    int downscale = 1;
    while (kf_size_get_area(get_downscaled_size(size.width, size.height, downscale)) > MAX_PIXELS)
        downscale++;
    return downscale;
}

static bool reserve_preview(kf_image *preview, kf_pixel_box region, int downscale, kf_error *err)
{
    return kf_image_reserve(preview, get_downscaled_size(region.width, region.height, downscale),
                            kf_format_rgb(KF_RGB, 8), err);
}

static void average_block(const kf_image *image, kf_pixel_box block, unsigned background,
                          uint8_t *out)
{
    int64_t sums[KF_RGB] = { 0 };
    for (int y = block.y; y < block.y + block.height; y++) {
        for (int x = block.x; x < block.x + block.width; x++) {
            const kf_pixel pixel = kf_get_pixel(image, x, y);
            for (int c = 0; c < KF_RGB; c++)
                sums[c] += kf_blend_samples(background * KF_LEVEL_16BIT, (unsigned)pixel.samples[c],
                                            (unsigned)pixel.samples[3], UINT16_MAX);
        }
    }
    const int64_t count = (int64_t)block.width * block.height * KF_LEVEL_16BIT;
    for (int c = 0; c < KF_RGB; c++)
        out[c] = (uint8_t)((sums[c] + count / 2) / count);
}

bool kf_preview_draw_image(const kf_image *image, kf_pixel_box region, int downscale,
                           kf_image *preview, kf_error *err)
{
    if (!reserve_preview(preview, region, downscale, err))
        return false;
    for (int y = 0; y < preview->size.height; y++) {
        for (int x = 0; x < preview->size.width; x++) {
            const kf_pixel_box block = { region.x + x * downscale, region.y + y * downscale,
                                         MIN(downscale, region.width - x * downscale),
                                         MIN(downscale, region.height - y * downscale) };
            average_block(image, block, (x / CHECKER_SIZE + y / CHECKER_SIZE) % 2 ? 153 : 204,
                          kf_image_get_pixel(preview, x, y));
        }
    }
    return true;
}

static bool contains_pixel(const kf_image *image, int x, int y)
{
    return x < image->size.width && y < image->size.height;
}

static int get_difference_color(const kf_difference_preview *difference, int x, int y)
{
    if (x >= difference->common.width || y >= difference->common.height)
        return contains_pixel(difference->a, x, y) || contains_pixel(difference->b, x, y)
                   ? UNMATCHED
                   : 0;
    const kf_exclusion exclusion =
        difference->exclusions ? *kf_get_exclusion(difference->exclusions, x, y) : KF_COMPARED;
    if (exclusion != KF_COMPARED)
        return exclusion == KF_IGNORED ? IGNORED : ANTIALIASED;
    const int delta =
        kf_get_pixel_delta(kf_get_pixel(difference->a, x, y), kf_get_pixel(difference->b, x, y));
    if (delta <= difference->tolerance)
        return 0;
    return DIFFERENT | (UINT8_MAX * delta / MAX(difference->largest_delta, delta)) << 8;
}

static bool is_span_unchanged(const kf_difference_preview *difference, int x, int y, int count)
{
    static const uint8_t all_compared[SPAN_PIXELS];
    return x + count <= difference->common.width && y < difference->common.height &&
           kf_spans_identical(difference->a, difference->b, x, y, count) &&
           (!difference->exclusions || memcmp(kf_get_exclusion(difference->exclusions, x, y),
                                              all_compared, (size_t)count) == 0);
}

static int read_color(const uint8_t *pixel)
{
    return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

static void keep_max_color(uint8_t *pixel, int color)
{
    if (color <= read_color(pixel))
        return;
    for (int c = 0; c < KF_RGB; c++)
        pixel[c] = (uint8_t)(color >> (16 - 8 * c));
}

bool kf_preview_draw_difference(const kf_difference_preview *difference, kf_pixel_box region,
                                int downscale, kf_image *preview, kf_error *err)
{
    if (!reserve_preview(preview, region, downscale, err))
        return false;
    memset(preview->planes[0], 0, kf_image_get_data_size(preview));
    for (int y = 0; y < region.height; y++) {
        for (int first = 0; first < region.width; first += SPAN_PIXELS) {
            const int count = MIN(SPAN_PIXELS, region.width - first);
            if (is_span_unchanged(difference, region.x + first, region.y + y, count))
                continue;
            for (int x = first; x < first + count; x++) {
                const int color = get_difference_color(difference, region.x + x, region.y + y);
                keep_max_color(kf_image_get_pixel(preview, x / downscale, y / downscale), color);
                if (color >= UNMATCHED && difference->region_grid)
                    kf_region_grid_add_pixel(difference->region_grid, region.x + x, region.y + y,
                                             color);
            }
        }
    }
    return true;
}

bool kf_preview_downscale_difference(const kf_image *source, int downscale, kf_image *preview,
                                     kf_error *err)
{
    static const uint8_t black_span[SPAN_PIXELS * KF_RGB];
    const kf_size size = source->size;
    if (!reserve_preview(preview, (kf_pixel_box){ 0, 0, size.width, size.height }, downscale, err))
        return false;
    memset(preview->planes[0], 0, kf_image_get_data_size(preview));
    for (int y = 0; y < size.height; y++) {
        for (int first = 0; first < size.width; first += SPAN_PIXELS) {
            const int count = MIN(SPAN_PIXELS, size.width - first);
            if (memcmp(kf_image_get_pixel(source, first, y), black_span, (size_t)count * KF_RGB) ==
                0)
                continue;
            for (int x = first; x < first + count; x++)
                keep_max_color(kf_image_get_pixel(preview, x / downscale, y / downscale),
                               read_color(kf_image_get_pixel(source, x, y)));
        }
    }
    return true;
}
