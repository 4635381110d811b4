#include "compare/metric/difference.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Spans are short enough for stack buffers and 32-bit sums. */
enum { SPAN_PIXELS = 2048 };

typedef struct accumulator {
    int tolerance; /* in 8-bit levels, as are the squares */
    int largest;   /* in 16 bits */
    int64_t pixels;
    double squared_error_sum;
    int left, top, right, bottom;
    uint8_t deltas[SPAN_PIXELS * KF_RGB];
    uint8_t starts_pixel[SPAN_PIXELS * KF_RGB];
} accumulator;

static void add_pixels(accumulator *sums, int count, int first_x, int last_x, int y)
{
    sums->pixels += count;
    sums->left = MIN(sums->left, first_x);
    sums->right = MAX(sums->right, last_x);
    sums->top = MIN(sums->top, y);
    sums->bottom = y;
}

/* Fast path for opaque 8-bit pixels. The loops are branch-free so that they vectorise. */
static void measure_rgb8_span(accumulator *sums, const uint8_t *a, const uint8_t *b,
                              kf_pixel_box span)
{
    const int byte_count = span.width * KF_RGB;
    uint8_t *restrict deltas = sums->deltas;
    int squared_error_sum = 0;
    for (int i = 0; i < byte_count; i++)
        deltas[i] = (uint8_t)(MAX(a[i], b[i]) - MIN(a[i], b[i]));
    for (int i = 0; i < byte_count; i++)
        squared_error_sum += (int16_t)deltas[i] * (int16_t)deltas[i];
    sums->squared_error_sum += squared_error_sum;

    const uint8_t tolerance = (uint8_t)sums->tolerance;
    uint8_t largest = 0;
    uint16_t pixels = 0;
    for (int i = 0; i < byte_count - 2; i++) {
        const uint8_t first_two = MAX(deltas[i], deltas[i + 1]);
        const uint8_t delta = MAX(first_two, deltas[i + 2]);
        largest = MAX(largest, delta);
        pixels = (uint16_t)(pixels + ((delta > tolerance) & sums->starts_pixel[i]));
    }
    sums->largest = MAX(sums->largest, largest * KF_LEVEL_16BIT);
    if (pixels == 0)
        return;
    int first = 0;
    int last = byte_count - 1;
    while (first < last && deltas[first] <= tolerance)
        first++;
    while (last > first && deltas[last] <= tolerance)
        last--;
    add_pixels(sums, pixels, span.x + first / KF_RGB, span.x + last / KF_RGB, span.y);
}

static double get_squared_error(kf_pixel a, kf_pixel b)
{
    const double a_weight = a.samples[3] * (1.0 / UINT16_MAX);
    const double b_weight = b.samples[3] * (1.0 / UINT16_MAX);
    const double alpha = a.samples[3] - b.samples[3];
    double squared_error_sum = alpha * alpha;
    for (int c = 0; c < KF_RGB; c++) {
        const double weighted_delta = a.samples[c] * a_weight - b.samples[c] * b_weight;
        squared_error_sum += weighted_delta * weighted_delta;
    }
    return squared_error_sum * (1.0 / (KF_LEVEL_16BIT * KF_LEVEL_16BIT));
}

static void measure_generic_span(accumulator *sums, const kf_image *a, const kf_image *b,
                                 kf_pixel_box span, const uint8_t *exclusions)
{
    for (int x = span.x; x < span.x + span.width; x++) {
        if (exclusions && exclusions[x - span.x] != KF_COMPARED)
            continue;
        const kf_pixel from = kf_get_pixel(a, x, span.y);
        const kf_pixel to = kf_get_pixel(b, x, span.y);
        const int delta = kf_get_pixel_delta(from, to);
        sums->largest = MAX(sums->largest, delta);
        sums->squared_error_sum += get_squared_error(from, to);
        if (delta > sums->tolerance * KF_LEVEL_16BIT)
            add_pixels(sums, 1, x, x, span.y);
    }
}

bool kf_spans_identical(const kf_image *a, const kf_image *b, int x, int y, int count)
{
    return a->format.channel_count == b->format.channel_count &&
           a->format.depth == b->format.depth &&
           memcmp(kf_image_get_pixel(a, x, y), kf_image_get_pixel(b, x, y),
                  (size_t)count * kf_image_get_pixel_step(a)) == 0;
}

static void measure_span(accumulator *sums, const kf_image *a, const kf_image *b, kf_pixel_box span,
                         const kf_exclusion_map *map)
{
    static const uint8_t all_compared[SPAN_PIXELS];
    if (kf_spans_identical(a, b, span.x, span.y, span.width))
        return;
    const uint8_t *exclusions = map ? kf_get_exclusion(map, span.x, span.y) : nullptr;
    if (kf_image_get_pixel_step(a) == KF_RGB && kf_image_get_pixel_step(b) == KF_RGB &&
        (!exclusions || memcmp(exclusions, all_compared, (size_t)span.width) == 0))
        measure_rgb8_span(sums, kf_image_get_pixel(a, span.x, span.y),
                          kf_image_get_pixel(b, span.x, span.y), span);
    else
        measure_generic_span(sums, a, b, span, exclusions);
}

kf_difference kf_measure_difference(const kf_image *a, const kf_image *b, kf_size size,
                                    int tolerance, const kf_exclusion_map *map)
{
    accumulator sums = { .tolerance = tolerance, .left = INT_MAX, .top = INT_MAX };
    for (size_t i = 0; i < sizeof sums.starts_pixel; i += KF_RGB)
        sums.starts_pixel[i] = 1;
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x += SPAN_PIXELS)
            measure_span(&sums, a, b, (kf_pixel_box){ x, y, MIN(SPAN_PIXELS, size.width - x), 1 },
                         map);
    }
    const int depth = MAX(a->format.depth, b->format.depth);
    const int channels = MAX(a->format.channel_count, b->format.channel_count);
    const int64_t compared_count = (int64_t)kf_size_get_area(size) - (map ? map->ignored : 0);
    const kf_pixel_box box = { sums.left, sums.top, sums.right - sums.left + 1,
                               sums.bottom - sums.top + 1 };
    return (kf_difference){
        .depth = depth,
        .largest_delta = depth > 8 ? sums.largest : sums.largest / KF_LEVEL_16BIT,
        .pixels = sums.pixels,
        .box = sums.pixels ? box : (kf_pixel_box){ 0 },
        .compared_count = compared_count,
        .mean_squared_error = sums.squared_error_sum / ((double)MAX(compared_count, 1) * channels),
    };
}

double kf_difference_get_psnr(const kf_difference *difference)
{
    return difference->mean_squared_error > 0
               ? 10 * log10(UINT8_MAX * UINT8_MAX / difference->mean_squared_error)
               : HUGE_VAL;
}
