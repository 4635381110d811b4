/* Checks difference metrics against a scalar reference, and antialiasing detection on shapes with
 * known coverage. */
#include "suite.h"

#include "compare/metric/antialiasing.h"
#include "compare/metric/ignore.h"

#include <math.h>

static kf_image create_image(kf_size size, int channels, int depth)
{
    kf_image image = { 0 };
    kf_error err;
    if (!kf_image_reserve(&image, size, kf_format_rgb(channels, depth), &err))
        abort();
    return image;
}

static kf_exclusion_map create_exclusion_map(kf_size size, const kf_pixel_box *boxes, guint count)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(kf_pixel_box));
    g_array_append_vals(list, boxes, count);
    kf_exclusion_map map = { 0 };
    kf_error err;
    if (!kf_ignore_build_map(list, size, &map, &err))
        abort();
    return map;
}

static int get_sample(const kf_image *image, int pixel, int channel)
{
    const int index = pixel * image->format.channel_count + channel;
    return image->format.depth > 8 ? ((const uint16_t *)(void *)image->planes[0])[index]
                                   : image->planes[0][index];
}

static bool is_inside(kf_pixel_box box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static kf_difference measure_reference_difference(const kf_image *a, const kf_image *b,
                                                  int tolerance, const kf_pixel_box ignored[2])
{
    const int level = a->format.depth > 8 ? 257 : 1;
    kf_difference result = { 0 };
    int left = INT_MAX, top = INT_MAX, right = -1, bottom = -1;
    double squared_error_sum = 0;
    for (int i = 0; i < a->size.width * a->size.height; i++) {
        const int x = i % a->size.width;
        const int y = i / a->size.width;
        if (is_inside(ignored[0], x, y) || is_inside(ignored[1], x, y))
            continue;
        int max_delta = 0;
        for (int c = 0; c < a->format.channel_count; c++) {
            const int delta = abs(get_sample(a, i, c) - get_sample(b, i, c));
            max_delta = MAX(max_delta, delta);
            squared_error_sum += pow((double)delta / level, 2);
        }
        result.compared_count++;
        result.largest_delta = MAX(result.largest_delta, max_delta);
        if (max_delta > tolerance * level) {
            result.pixels++;
            left = MIN(left, x), right = MAX(right, x), top = MIN(top, y), bottom = y;
        }
    }
    result.mean_squared_error =
        squared_error_sum / (double)MAX(result.compared_count * a->format.channel_count, 1);
    if (result.pixels)
        result.box = (kf_pixel_box){ left, top, right - left + 1, bottom - top + 1 };
    return result;
}

static void test_difference_metrics_match_reference(void)
{
    for (int iteration = 0; iteration < 300; iteration++) {
        const kf_size size = { random_in(1, 4500), random_in(1, 5) };
        kf_image a = create_image(size, random_in(KF_RGB, KF_RGBA), iteration % 3 ? 8 : 16);
        kf_image b = create_image(size, a.format.channel_count, a.format.depth);
        for (size_t i = 0; i < kf_image_get_data_size(&a); i++)
            a.planes[0][i] = b.planes[0][i] = (uint8_t)random_in(0, 255);
        for (int change_count = random_in(0, 6); change_count > 0; change_count--)
            b.planes[0][random_in(0, (int)kf_image_get_data_size(&b) - 1)] =
                (uint8_t)random_in(0, 255);
        kf_pixel_box ignored[2] = { 0 };
        for (int i = 0; iteration % 2 && i < 2; i++)
            ignored[i] = (kf_pixel_box){ random_in(0, 3000), random_in(0, 3), random_in(1, 3000),
                                         random_in(1, 4) };
        kf_exclusion_map map = create_exclusion_map(size, ignored, 2);
        const int tolerance = random_in(0, 1) * random_in(0, 100);
        const kf_difference actual =
            kf_measure_difference(&a, &b, size, tolerance, iteration % 2 ? &map : nullptr);
        const kf_difference expected = measure_reference_difference(&a, &b, tolerance, ignored);
        CHECK_EQUAL(actual.largest_delta, expected.largest_delta);
        CHECK_EQUAL(actual.pixels, expected.pixels);
        CHECK_EQUAL(actual.compared_count, expected.compared_count);
        CHECK(memcmp(&actual.box, &expected.box, sizeof actual.box) == 0);
        if (a.format.channel_count == KF_RGB)
            CHECK_NEAR(actual.mean_squared_error, expected.mean_squared_error, 1e-9);
        kf_buffer_release(&map.pixels);
        kf_image_release(&a);
        kf_image_release(&b);
    }
}

static const kf_size screen = { 64, 48 };

typedef struct test_scene {
    double x, y;         /* translation, in pixels */
    double radius_delta; /* added to the disc's radius */
    bool omit_line;
    int digit;
} test_scene;

/* Seven segments, each one pixel thick, in 5 by 7 pixels. */
static bool is_in_digit(int digit, double x, double y)
{
    static const uint8_t segment_masks[] = { 0x3f, 0x06, 0x5b, 0x4f, 0x66,
                                             0x6d, 0x7d, 0x07, 0x7f, 0x6f };
    static const kf_pixel_box segments[] = { { 0, 0, 5, 1 }, { 4, 0, 1, 4 }, { 4, 3, 1, 4 },
                                             { 0, 6, 5, 1 }, { 0, 3, 1, 4 }, { 0, 0, 1, 4 },
                                             { 0, 3, 5, 1 } };
    bool result = false;
    for (int i = 0; i < 7; i++)
        result |=
            (segment_masks[digit] >> i & 1) && is_inside(segments[i], (int)floor(x), (int)floor(y));
    return result;
}

static bool is_foreground(const test_scene *s, double x, double y)
{
    return hypot(x - 15, y - 15) < 9 + s->radius_delta || (x >= 34 && x < 56 && y >= 8 && y < 18) ||
           (!s->omit_line && x >= 6 && x < 40 && y >= 36 && y < 37) ||
           is_in_digit(s->digit, x - 48, y - 30);
}

static kf_image draw_scene(test_scene s)
{
    enum { SUBSAMPLE_COUNT = 8 };
    static const int background[] = { 240, 236, 220 }, foreground[] = { 20, 60, 200 };
    const kf_image image = create_image(screen, KF_RGB, 8);
    for (int i = 0; i < screen.width * screen.height; i++) {
        const int x = i % screen.width, y = i / screen.width;
        double coverage = 0;
        for (int sub_x = 0; sub_x < SUBSAMPLE_COUNT; sub_x++) {
            for (int sub_y = 0; sub_y < SUBSAMPLE_COUNT; sub_y++)
                coverage += is_foreground(&s, x + (sub_x + 0.5) / SUBSAMPLE_COUNT - s.x,
                                          y + (sub_y + 0.5) / SUBSAMPLE_COUNT - s.y);
        }
        for (int c = 0; c < KF_RGB; c++)
            kf_image_get_pixel(&image, x, y)[c] =
                (uint8_t)lround(background[c] + (foreground[c] - background[c]) * coverage /
                                                    (SUBSAMPLE_COUNT * SUBSAMPLE_COUNT));
    }
    return image;
}

/* Releases `a` and `b`. */
static int64_t count_non_antialiasing_pixels(kf_image a, kf_image b)
{
    kf_exclusion_map map = create_exclusion_map(screen, nullptr, 0);
    const kf_difference unfiltered = kf_measure_difference(&a, &b, screen, 0, nullptr);
    CHECK(unfiltered.pixels > 0);
    kf_mark_antialiasing(&a, &b, unfiltered.box, 0, &map);
    const int64_t remaining_count = kf_measure_difference(&a, &b, screen, 0, &map).pixels;
    kf_buffer_release(&map.pixels);
    kf_image_release(&a);
    kf_image_release(&b);
    return remaining_count;
}

static void test_subpixel_shift_is_classified_as_antialiasing(void)
{
    static const test_scene shifts[] = { { .x = 0.125 },          { .x = 0.5 },
                                         { .x = -0.75 },          { .y = 0.25 },
                                         { .y = 0.75 },           { .x = 0.5, .y = 0.5 },
                                         { .radius_delta = 0.5 }, { .x = -0.25, .y = 0.625 } };
    for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++) {
        const int64_t remaining_count =
            count_non_antialiasing_pixels(draw_scene((test_scene){ 0 }), draw_scene(shifts[i]));
        CHECK_THAT(remaining_count == 0, "shift %zu: %d pixels differ", i, (int)remaining_count);
    }
}

static void test_content_changes_are_not_classified_as_antialiasing(void)
{
    for (int has_half_pixel_offset = 0; has_half_pixel_offset < 2; has_half_pixel_offset++) {
        const test_scene baseline = { .x = has_half_pixel_offset * 0.5,
                                      .y = has_half_pixel_offset * 0.5 };
        test_scene changed = baseline;
        changed.omit_line = true;
        CHECK(count_non_antialiasing_pixels(draw_scene(baseline), draw_scene(changed)) >= 30);
        changed = baseline;
        changed.x += 1.25;
        CHECK(count_non_antialiasing_pixels(draw_scene(baseline), draw_scene(changed)) > 0);
        kf_image digits[10];
        for (changed = baseline; changed.digit < 10; changed.digit++)
            digits[changed.digit] = draw_scene(changed);
        for (int i = 0; i < 100; i++) {
            if (i / 10 < i % 10)
                CHECK_THAT(count_non_antialiasing_pixels(
                               kf_image_get_view(&digits[i / 10], 0, 0, screen),
                               kf_image_get_view(&digits[i % 10], 0, 0, screen)) > 0,
                           "digits %d and %d compare equal", i / 10, i % 10);
        }
        for (int i = 0; i < 10; i++)
            kf_image_release(&digits[i]);
    }
}

static void test_one_level_offset_is_detected_in_noise(void)
{
    for (int is_noise = 0; is_noise < 2; is_noise++) {
        const kf_image a = draw_scene((test_scene){ 0 });
        const kf_image b = create_image(screen, KF_RGB, 8);
        for (size_t i = 0; i < kf_image_get_data_size(&a); i++) {
            a.planes[0][i] = is_noise ? (uint8_t)random_in(1, 255) : a.planes[0][i];
            b.planes[0][i] = (uint8_t)(a.planes[0][i] - 1);
        }
        CHECK(count_non_antialiasing_pixels(a, b) > screen.width * screen.height / 4);
    }
}

TESTS(TEST(test_difference_metrics_match_reference),
      TEST(test_subpixel_shift_is_classified_as_antialiasing),
      TEST(test_content_changes_are_not_classified_as_antialiasing),
      TEST(test_one_level_offset_is_detected_in_noise));
