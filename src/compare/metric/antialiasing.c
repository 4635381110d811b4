#include "compare/metric/antialiasing.h"

#include <glib.h>

/* A 3x3 neighbourhood with less contrast is a gradient or noise, not an edge. */
enum { MIN_CONTRAST = 8 * KF_LEVEL_16BIT };

/* Motion is estimated in a WINDOW x WINDOW region, after a 5-tap blur. */
enum { TAPS = 5, WINDOW = 5, PATCH = WINDOW + TAPS - 1 };
/* The minimum fraction of the squared difference that the motion must explain. */
static const float min_explained_fraction = 0.6F;

typedef struct image_pair {
    const kf_image *a, *b;
    kf_size size;
} image_pair;

static kf_pixel get_clamped_pixel(const kf_image *image, kf_size size, int x, int y)
{
    return kf_get_pixel(image, CLAMP(x, 0, size.width - 1), CLAMP(y, 0, size.height - 1));
}

/* The minimum and maximum of each channel in a 3x3 neighbourhood. */
typedef struct channel_range {
    kf_pixel low, high;
} channel_range;

static void extend_range(channel_range *range, kf_pixel pixel)
{
    for (int c = 0; c < KF_RGBA; c++) {
        range->low.samples[c] = MIN(range->low.samples[c], pixel.samples[c]);
        range->high.samples[c] = MAX(range->high.samples[c], pixel.samples[c]);
    }
}

static bool is_in_range(kf_pixel pixel, const channel_range *range, int tolerance)
{
    bool is_inside = true;
    for (int c = 0; c < KF_RGBA; c++)
        is_inside &= pixel.samples[c] >= range->low.samples[c] - tolerance &&
                     pixel.samples[c] <= range->high.samples[c] + tolerance;
    return is_inside;
}

/* Lucas-Kanade least-squares sums; `t` is the difference between the images. */
typedef struct motion_sums {
    float xx, xy, yy, xt, yt, tt;
} motion_sums;

typedef float patch[PATCH][PATCH];

static void apply_separable_filter(patch from, const float horizontal[TAPS],
                                   const float vertical[TAPS], float to[WINDOW * WINDOW])
{
    float rows[PATCH][WINDOW] = { 0 };
    for (int y = 0; y < PATCH; y++) {
        for (int i = 0; i < TAPS * WINDOW; i++)
            rows[y][i % WINDOW] += horizontal[i / WINDOW] * from[y][i % WINDOW + i / WINDOW];
    }
    for (int i = 0; i < WINDOW * WINDOW; i++) {
        to[i] = 0;
        for (int tap = 0; tap < TAPS; tap++)
            to[i] += vertical[tap] * rows[i / WINDOW + tap][i % WINDOW];
    }
}

static void add_channel(motion_sums *sums, patch mean, patch change)
{
    static const float blur[TAPS] = { 1 / 16.F, 4 / 16.F, 6 / 16.F, 4 / 16.F, 1 / 16.F };
    static const float derivative[TAPS] = { -1 / 8.F, -2 / 8.F, 0, 2 / 8.F, 1 / 8.F };
    float x[WINDOW * WINDOW];
    float y[WINDOW * WINDOW];
    float t[WINDOW * WINDOW];
    apply_separable_filter(mean, derivative, blur, x);
    apply_separable_filter(mean, blur, derivative, y);
    apply_separable_filter(change, blur, blur, t);
    for (int i = 0; i < WINDOW * WINDOW; i++) {
        sums->xx += x[i] * x[i];
        sums->xy += x[i] * y[i];
        sums->yy += y[i] * y[i];
        sums->xt += x[i] * t[i];
        sums->yt += y[i] * t[i];
        sums->tt += t[i] * t[i];
    }
}

static motion_sums sum_window(const image_pair *pair, int x, int y)
{
    patch means[KF_RGBA];
    patch changes[KF_RGBA];
    for (int i = 0; i < PATCH * PATCH; i++) {
        const int column = i % PATCH;
        const int row = i / PATCH;
        const int at_x = x + column - PATCH / 2;
        const int at_y = y + row - PATCH / 2;
        const kf_pixel a = get_clamped_pixel(pair->a, pair->size, at_x, at_y);
        const kf_pixel b = get_clamped_pixel(pair->b, pair->size, at_x, at_y);
        for (int c = 0; c < KF_RGBA; c++) {
            means[c][row][column] = (float)(a.samples[c] + b.samples[c]) / (2 * KF_LEVEL_16BIT);
            changes[c][row][column] = (float)(b.samples[c] - a.samples[c]) / KF_LEVEL_16BIT;
        }
    }
    motion_sums sums = { 0 };
    for (int c = 0; c < KF_RGBA; c++)
        add_channel(&sums, means[c], changes[c]);
    return sums;
}

/* A subpixel shift of a thin stroke produces values outside the neighbourhood's range, so test
 * whether one translation explains the difference in the whole window. */
static bool is_subpixel_shift(const image_pair *pair, int x, int y)
{
    const motion_sums s = sum_window(pair, x, y);
    /* Regularisation: motion along a straight edge is unobservable, and resolves to zero. */
    const float regularisation = (s.xx + s.yy) / 100;
    const float xx = s.xx + regularisation;
    const float yy = s.yy + regularisation;
    const float determinant = xx * yy - s.xy * s.xy;
    if (determinant <= 0)
        return false;
    const float horizontal = (yy * s.xt - s.xy * s.yt) / determinant;
    const float vertical = (xx * s.yt - s.xy * s.xt) / determinant;
    return horizontal * horizontal + vertical * vertical < 1 &&
           horizontal * s.xt + vertical * s.yt > min_explained_fraction * s.tt;
}

static bool is_antialiased(const image_pair *pair, int x, int y, kf_pixel a, kf_pixel b)
{
    channel_range range_a = { a, a };
    channel_range range_b = { b, b };
    int largest_change = 0;
    for (int i = 0; i < 9; i++) {
        const kf_pixel near_a =
            get_clamped_pixel(pair->a, pair->size, x + i % 3 - 1, y + i / 3 - 1);
        const kf_pixel near_b =
            get_clamped_pixel(pair->b, pair->size, x + i % 3 - 1, y + i / 3 - 1);
        extend_range(&range_a, near_a);
        extend_range(&range_b, near_b);
        largest_change = MAX(largest_change, kf_get_pixel_delta(near_a, near_b));
    }
    const int contrast = MAX(kf_get_pixel_delta(range_a.low, range_a.high),
                             kf_get_pixel_delta(range_b.low, range_b.high));
    /* A delta as large as the edge contrast is not antialiasing. */
    if (contrast < MIN_CONTRAST || kf_get_pixel_delta(a, b) >= contrast)
        return false;
    /* Allow one level of rounding error, but only if the neighbourhood changed by more than that.
     */
    const int tolerance = largest_change >= MIN_CONTRAST ? KF_LEVEL_16BIT : 0;
    return (is_in_range(a, &range_b, tolerance) && is_in_range(b, &range_a, tolerance)) ||
           is_subpixel_shift(pair, x, y);
}

void kf_mark_antialiasing(const kf_image *a, const kf_image *b, kf_pixel_box box, int tolerance,
                          const kf_exclusion_map *map)
{
    const image_pair pair = { a, b, map->size };
    for (int y = box.y; y < box.y + box.height; y++) {
        if (kf_spans_identical(a, b, box.x, y, box.width))
            continue;
        for (int x = box.x; x < box.x + box.width; x++) {
            uint8_t *exclusion = kf_get_exclusion(map, x, y);
            const kf_pixel from = kf_get_pixel(a, x, y);
            const kf_pixel to = kf_get_pixel(b, x, y);
            if (*exclusion == KF_COMPARED &&
                kf_get_pixel_delta(from, to) > tolerance * KF_LEVEL_16BIT &&
                is_antialiased(&pair, x, y, from, to))
                *exclusion = KF_ANTIALIASED;
        }
    }
}
