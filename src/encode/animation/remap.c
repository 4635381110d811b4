#include "encode/animation/remap.h"

#include <limits.h>
#include <stdlib.h>

constexpr int DITHER_SIZE = 2;
constexpr int DITHER_CELL_COUNT = DITHER_SIZE * DITHER_SIZE;
constexpr int MAX_SUM = KF_RGB * UINT8_MAX;
/* Compensating for a larger error would select colours that are visible as speckles. */
constexpr int MAX_CARRIED_ERROR = 8;
/* Limit on the sum of a smooth pixel's squared distances to its left and upper neighbours. */
constexpr int MAX_SMOOTH_DISTANCE = 48;

typedef struct rgb_color {
    int r, g, b;
} rgb_color;

/* The palette sorted by r + g + b; a search proceeds outwards along that axis. */
typedef struct sorted_palette {
    rgb_color colors[KF_MAX_PALETTE_COLORS];
    int sums[KF_MAX_PALETTE_COLORS];
    int count;
    uint16_t first_index_by_sum[MAX_SUM + 1]; /* index of the first entry with at least that sum */
} sorted_palette;

/* The palette indices for one colour, computed lazily. */
typedef struct color_mapping {
    bool has_nearest, has_pattern;
    uint8_t nearest;
    uint8_t pattern[DITHER_CELL_COUNT]; /* from dark to light */
} color_mapping;

static rgb_color unpack_color(uint32_t color)
{
    return (rgb_color){ (uint8_t)color, (uint8_t)(color >> 8), (uint8_t)(color >> 16) };
}

static rgb_color subtract_colors(rgb_color a, rgb_color b)
{
    return (rgb_color){ a.r - b.r, a.g - b.g, a.b - b.b };
}

static int sum_components(rgb_color color)
{
    return color.r + color.g + color.b;
}

static int get_squared_distance(rgb_color a, rgb_color b)
{
    const rgb_color difference = subtract_colors(a, b);
    return difference.r * difference.r + difference.g * difference.g + difference.b * difference.b;
}

static int compare_by_sum(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    const int order = sum_components(unpack_color(a)) - sum_components(unpack_color(b));
    return order ? order : (a > b) - (a < b);
}

static void sort_palette(kf_palette *palette, sorted_palette *sorted)
{
    qsort(palette->colors, (size_t)palette->count, sizeof *palette->colors, compare_by_sum);
    sorted->count = palette->count;
    for (int i = 0; i < palette->count; i++) {
        sorted->colors[i] = unpack_color(palette->colors[i]);
        sorted->sums[i] = sum_components(sorted->colors[i]);
    }
    for (int sum = 0, i = 0; sum <= MAX_SUM; sum++) {
        while (i < sorted->count && sorted->sums[i] < sum)
            i++;
        sorted->first_index_by_sum[sum] = (uint16_t)i;
    }
}

/* Colours whose sums differ by d are at least d / sqrt(3) apart, which bounds the search. */
static uint8_t find_nearest(const sorted_palette *palette, rgb_color color)
{
    const int sum = sum_components(color);
    const int start = palette->first_index_by_sum[CLAMP(sum, 0, MAX_SUM)];
    int best = INT_MAX; /* squared distance << 8 | palette index */
    for (int step = 1; step >= -1; step -= 2) {
        for (int i = step > 0 ? start : start - 1; i >= 0 && i < palette->count; i += step) {
            const int difference = palette->sums[i] - sum;
            if (difference * difference > KF_RGB * (best >> 8))
                break;
            const int candidate = get_squared_distance(palette->colors[i], color) << 8 | i;
            best = MIN(best, candidate);
        }
    }
    return (uint8_t)best;
}

static int clamp_error(int carried_error)
{
    return CLAMP(carried_error, -MAX_CARRIED_ERROR, MAX_CARRIED_ERROR);
}

/* Each entry compensates for the error of the previous ones, so that they average to `color`. */
static void compute_dither_pattern(const sorted_palette *palette, rgb_color color,
                                   uint8_t pattern[DITHER_CELL_COUNT])
{
    rgb_color carried_error = { 0 };
    for (int i = 0; i < DITHER_CELL_COUNT; i++) {
        const rgb_color target = subtract_colors(color, carried_error);
        const uint8_t entry = find_nearest(palette, target);
        const rgb_color error = subtract_colors(palette->colors[entry], target);
        carried_error =
            (rgb_color){ clamp_error(error.r), clamp_error(error.g), clamp_error(error.b) };
        int position = i;
        for (; position > 0 && pattern[position - 1] > entry; position--)
            pattern[position] = pattern[position - 1];
        pattern[position] = entry;
    }
}

/* Texture masks banding, so dithering it would only increase the file size. */
static bool is_smooth(uint32_t color, uint32_t left, uint32_t above)
{
    return (color == left && color == above) ||
           get_squared_distance(unpack_color(color), unpack_color(left)) +
                   get_squared_distance(unpack_color(color), unpack_color(above)) <=
               MAX_SMOOTH_DISTANCE;
}

bool kf_is_mostly_smooth(const kf_image *image)
{
    constexpr int ROW_STEP = 7;
    constexpr double MIN_SMOOTH_SHARE = 0.9;
    int64_t smooth_count = 0;
    int64_t pixel_count = 0;
    for (int y = 1; y < image->size.height; y += ROW_STEP) {
        const uint32_t *above = kf_get_rgba_row(image, y - 1);
        const uint32_t *pixels = kf_get_rgba_row(image, y);
        for (int x = 1; x < image->size.width; x++, pixel_count++)
            smooth_count += is_smooth(pixels[x], pixels[x - 1], above[x]);
    }
    return (double)smooth_count >= MIN_SMOOTH_SHARE * (double)pixel_count;
}

static uint8_t get_cached_nearest(const sorted_palette *palette, uint32_t color, color_mapping *map)
{
    if (!map->has_nearest)
        map->nearest = find_nearest(palette, unpack_color(color));
    map->has_nearest = true;
    return map->nearest;
}

static const uint8_t *get_cached_pattern(const sorted_palette *palette, uint32_t color,
                                         color_mapping *map)
{
    if (!map->has_pattern)
        compute_dither_pattern(palette, unpack_color(color), map->pattern);
    map->has_pattern = true;
    return map->pattern;
}

static void remap_row(const kf_subframe *subframe, int y, kf_histogram *histogram,
                      color_mapping *maps, const sorted_palette *palette, uint8_t *restrict indices)
{
    static const uint8_t bayer[DITHER_SIZE][DITHER_SIZE] = { { 0, 2 }, { 3, 1 } };
    const uint32_t *pixels = kf_get_rgba_row(&subframe->image, y);
    const uint32_t *above = kf_get_rgba_row(&subframe->image, MAX(y - 1, 0));
    const uint8_t *cells = bayer[(subframe->rect.y + y) % DITHER_SIZE];
    color_mapping *map = nullptr;
    for (int x = 0; x < subframe->rect.size.width; x++) {
        const uint32_t color = pixels[x];
        const uint32_t left = pixels[MAX(x - 1, 0)];
        if (!(color & KF_ALPHA_MASK)) {
            indices[x] = (uint8_t)palette->count;
            continue;
        }
        if (!map || color != left)
            map = &maps[kf_histogram_find_or_add(histogram, color)];
        indices[x] = is_smooth(color, left, above[x])
                         ? get_cached_pattern(palette, color,
                                              map)[cells[(subframe->rect.x + x) % DITHER_SIZE]]
                         : get_cached_nearest(palette, color, map);
    }
}

bool kf_remap_to_palette(const kf_subframe *subframe, kf_histogram *histogram, kf_palette *palette,
                         kf_buffer *scratch, uint8_t *indices, kf_error *err)
{
    const size_t maps_size = histogram->count * sizeof(color_mapping);
    if (!kf_buffer_reserve(scratch, maps_size, err))
        return false;
    color_mapping *maps = memset(scratch->data, 0, maps_size);
    sorted_palette sorted;
    sort_palette(palette, &sorted);
    for (int y = 0; y < subframe->rect.size.height; y++, indices += subframe->rect.size.width)
        remap_row(subframe, y, histogram, maps, &sorted, indices);
    return true;
}
