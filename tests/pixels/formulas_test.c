/* Compares 16-bit frames and wipes with EXACT PIXELS in kfade-render(1). */
#include "shell.h"

#include <math.h>
#include <stdint.h>

enum { WIDTH = 37, HEIGHT = 23, PIXEL_COUNT = WIDTH * HEIGHT, FRAME_COUNT = 12 };

/* Samples range from 0 to 255 or to 65535, by bit depth. */
typedef struct rgba_image {
    uint16_t samples[PIXEL_COUNT][4];
} rgba_image;

static void save_image(const rgba_image *image, int max_value, const char *name)
{
    uint8_t bytes[PIXEL_COUNT * 4];
    for (int i = 0; i < PIXEL_COUNT * 4; i++)
        bytes[i] = (uint8_t)image->samples[i / 4][i % 4];
    CHECK(g_file_set_contents("in.raw",
                              max_value == 255 ? (const void *)bytes : (const void *)image,
                              max_value == 255 ? sizeof bytes : sizeof *image, nullptr));
    RUN("run_ffmpeg -f rawvideo -s %dx%d -pix_fmt %s -i in.raw %s", WIDTH, HEIGHT,
        max_value == 255 ? "rgba" : "rgba64le", name);
}

static rgba_image save_noise_image(int max_value, bool with_alpha, const char *name)
{
    rgba_image image;
    for (int i = 0; i < PIXEL_COUNT * 4; i++) {
        const int value = i % 4 < 3    ? random_in(0, max_value)
                          : with_alpha ? random_in(-max_value, 2 * max_value)
                                       : max_value;
        image.samples[i / 4][i % 4] = (uint16_t)CLAMP(value, 0, max_value);
    }
    save_image(&image, max_value, name);
    return image;
}

static rgba_image create_solid_image(int red, int green, int blue, int alpha)
{
    rgba_image image;
    for (int i = 0; i < PIXEL_COUNT; i++)
        memcpy(image.samples[i],
               (uint16_t[]){ (uint16_t)red, (uint16_t)green, (uint16_t)blue, (uint16_t)alpha }, 8);
    return image;
}

static void blend_pixels(const uint16_t from[4], const uint16_t to[4], int64_t a, int64_t max_value,
                         int64_t out[4])
{
    const bool is_opaque = from[3] == max_value && to[3] == max_value;
    out[3] = (from[3] * (max_value - a) + to[3] * a + max_value / 2) / max_value;
    const int64_t v = is_opaque ? a : max_value == 255 ? to[3] * a : (to[3] * a + 32767) / 65535;
    const int64_t u = is_opaque          ? max_value - a
                      : max_value == 255 ? from[3] * (255 - a)
                                         : out[3] - v;
    for (int c = 0; c < 3; c++)
        out[c] = out[3] ? (from[c] * u + to[c] * v + (u + v) / 2) / (u + v) : 0;
}

typedef struct fade_case {
    const rgba_image *from, *to;
    int max_value;
    bool is_fade_in;
    double opacity;         /* 0 selects the default, 1 */
    const rgba_image *wipe; /* the mask is the red channel */
} fade_case;

static int get_blend_level(const fade_case *fade, int frame, int pixel)
{
    const double opacity = fade->opacity > 0 ? fade->opacity : 1;
    const double progress =
        (double)(fade->is_fade_in ? FRAME_COUNT - 1 - frame : frame) / (FRAME_COUNT - 1);
    if (!fade->wipe)
        return (int)lround(fade->max_value * opacity * progress);
    const int gray = fade->wipe->samples[pixel][0];
    const int64_t wipe_level = 5 * lround(fade->max_value * progress) -
                               4 * (fade->is_fade_in ? fade->max_value - gray : gray);
    return (int)((CLAMP(wipe_level, 0, fade->max_value) * lround(fade->max_value * opacity) +
                  fade->max_value / 2) /
                 fade->max_value);
}

static void check_fade(const fade_case *fade, const char *driver, const char *job)
{
    const int depth = fade->max_value == 255 ? 8 : 16;
    RUN("rm -rf f; GALLIUM_DRIVER=%s kfade-render -q %s -s 1 --fps %d --bit-depth %d -o f/\n"
        "convert f/*.png -append -depth %d -endian LSB rgba:out.raw",
        driver, job, FRAME_COUNT, depth, depth);
    g_autofree uint8_t *actual = nullptr;
    size_t size = 0;
    if (!CHECK(g_file_get_contents("out.raw", (char **)&actual, &size, nullptr) &&
               size == (size_t)(FRAME_COUNT * PIXEL_COUNT * depth) / 2))
        return;
    int mismatch_count = 0;
    for (int i = 0; i < FRAME_COUNT * PIXEL_COUNT; i++) {
        int64_t expected[4];
        blend_pixels(fade->from->samples[i % PIXEL_COUNT], fade->to->samples[i % PIXEL_COUNT],
                     get_blend_level(fade, i / PIXEL_COUNT, i % PIXEL_COUNT), fade->max_value,
                     expected);
        for (int c = 0; c < 4; c++)
            mismatch_count += expected[c] !=
                              (depth == 8 ? actual[4 * i + c]
                                          : actual[8 * i + 2 * c] | actual[8 * i + 2 * c + 1] << 8);
    }
    CHECK_THAT(mismatch_count == 0, "%d mismatched samples at %d bits with %s on %s",
               mismatch_count, depth, job, driver);
}

static const char *const drivers[] = { "llvmpipe", "softpipe" };
#define CROSSFADE "a.png b.png --fade none --crossfade 1"

static void test_16_bit_frames_are_exact_on_both_drivers(void)
{
    const rgba_image a = save_noise_image(65535, false, "a.png");
    const rgba_image b = save_noise_image(65535, false, "b.png");
    const rgba_image color = create_solid_image(0x0101, 0xc8c8, 0xffff, 65535);
    rgba_image widened = save_noise_image(255, false, "8bit.png");
    for (int i = 0; i < PIXEL_COUNT * 4; i++)
        widened.samples[i / 4][i % 4] *= 257;
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        check_fade(&(fade_case){ &a, &color, .max_value = 65535, .opacity = 0.8 }, drivers[i],
                   "a.png --fade out --color 01c8ff --opacity 0.8");
        check_fade(&(fade_case){ &widened, &color, .max_value = 65535, .is_fade_in = true },
                   drivers[i], "8bit.png --color 01c8ff");
        check_fade(&(fade_case){ &a, &b, .max_value = 65535 }, drivers[i], CROSSFADE);
    }
}

static void test_16_bit_alpha_is_exact_on_both_drivers(void)
{
    const rgba_image a = save_noise_image(65535, true, "a.png");
    const rgba_image b = save_noise_image(65535, true, "b.png");
    const rgba_image transparent = create_solid_image(0, 0, 0, 0);
    const rgba_image red = create_solid_image(65535, 0, 0, 65535);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        check_fade(&(fade_case){ &a, &b, .max_value = 65535 }, drivers[i],
                   CROSSFADE " --color transparent");
        check_fade(&(fade_case){ &a, &transparent, .max_value = 65535, .is_fade_in = true },
                   drivers[i], "a.png --color transparent");
        check_fade(&(fade_case){ &a, &red, .max_value = 65535, .is_fade_in = true }, drivers[i],
                   "a.png --color red --background transparent");
    }
}

static void test_wipe_follows_mask_image_exactly(void)
{
    for (int iteration = 0; iteration < 4; iteration++) {
        const int max_value = iteration % 2 ? 65535 : 255;
        const bool alpha = iteration >= 2;
        const char *driver = drivers[iteration == 1 || iteration == 2];
        const rgba_image a = save_noise_image(max_value, alpha, "a.png");
        const rgba_image b = save_noise_image(max_value, alpha, "b.png");
        const rgba_image color = alpha ? create_solid_image(0, 0, 0, 0)
                                       : create_solid_image(max_value, max_value, 0, max_value);
        rgba_image mask = create_solid_image(0, 0, 0, max_value);
        for (int i = 0; i < PIXEL_COUNT; i++)
            mask.samples[i][0] = mask.samples[i][1] = mask.samples[i][2] =
                (uint16_t)random_in(0, max_value);
        save_image(&mask, max_value, "m.png");
        const fade_case cases[] = { { &a, &b, max_value, false, 0, &mask },
                                    { &a, &color, max_value, true, 0, &mask },
                                    { &a, &color, max_value, false, 0.6, &mask } };
        const char *const jobs[] = { CROSSFADE, "a.png", "a.png --fade out --opacity 0.6" };
        for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
            g_autofree char *job = g_strconcat(jobs[i], " --wipe m.png --color ",
                                               alpha ? "transparent" : "yellow", nullptr);
            check_fade(&cases[i], driver, job);
        }
    }
}

static void test_named_wipe_moves_in_named_direction(void)
{
    static const char *const names[] = { "right", "left", "down", "up", "iris" };
    const rgba_image a = save_noise_image(255, false, "a.png");
    const rgba_image black = create_solid_image(0, 0, 0, 255);
    for (size_t direction = 0; direction < G_N_ELEMENTS(names); direction++) {
        rgba_image mask;
        for (int i = 0; i < PIXEL_COUNT; i++) {
            const int row = i / WIDTH;
            const double x = i % WIDTH / (WIDTH - 1.0);
            const double y = row / (HEIGHT - 1.0);
            const double mask_values[] = { x, 1 - x, y, 1 - y,
                                           hypot((2 * x - 1) * (WIDTH - 1),
                                                 (2 * y - 1) * (HEIGHT - 1)) /
                                               hypot(WIDTH - 1, HEIGHT - 1) };
            mask.samples[i][0] =
                (uint16_t)lround((double)lround(65535 * mask_values[direction] + 1e-6) / 257);
        }
        g_autofree char *job = g_strconcat("a.png --wipe ", names[direction], nullptr);
        check_fade(&(fade_case){ &a, &black, .max_value = 255, .is_fade_in = true, .wipe = &mask },
                   "llvmpipe", job);
    }
}

TESTS(TEST(test_16_bit_frames_are_exact_on_both_drivers),
      TEST(test_16_bit_alpha_is_exact_on_both_drivers), TEST(test_wipe_follows_mask_image_exactly),
      TEST(test_named_wipe_moves_in_named_direction));
