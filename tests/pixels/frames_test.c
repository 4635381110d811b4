/* Bit-exact checks of lossless 8-bit frames. */
#include "pixels.h"

static void test_every_value_at_every_level_is_exact_on_every_driver(void)
{
    static const char *const drivers[] = { "",
                                           "LP_NUM_THREADS=0",
                                           "LP_NUM_THREADS=5",
                                           "taskset -c 0",
                                           "LP_NATIVE_VECTOR_WIDTH=128",
                                           "GALLIUM_DRIVER=softpipe" };
    g_auto(rgba_frames) image = create_noise_frame(257, 77, false);
    g_auto(rgba_frames) color = create_solid_frame(257, 77, 0x01c8ffff);
    for (int x = 0; x < 256; x++)
        memset(get_pixel(&image, 0, x, 0), x, 3);
    save_png(&image, "in.png", false);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        g_autofree char *job = g_strdup_printf(
            "env %s kfade-render in.png --fade out --color 01c8ff -s 1 --fps 256", drivers[i]);
        g_auto(rgba_frames) frames = render_frames(job, 257, 77, 256);
        int mismatch_count = 0;
        for (int level = 0; level < 256; level++)
            mismatch_count += count_blend_mismatches(&frames, level, &image, &color, level);
        CHECK_THAT(mismatch_count == 0, "%d mismatched pixels with %s", mismatch_count, job);
    }
}

static void test_crossfades_and_alpha_are_exact(void)
{
    for (int iteration = 0; iteration < 4; iteration++) {
        const bool has_alpha = iteration % 2;
        g_auto(rgba_frames) a = create_noise_frame(61, 47, has_alpha);
        g_auto(rgba_frames) b = create_noise_frame(61, 47, has_alpha);
        save_png(&a, "a.png", has_alpha);
        save_png(&b, "b.png", has_alpha);
        g_autofree char *job = g_strdup_printf("GALLIUM_DRIVER=%s kfade-render a.png b.png --fade "
                                               "none --crossfade 1 -s 1 --fps 256 %s",
                                               iteration < 2 ? "llvmpipe" : "softpipe",
                                               has_alpha ? "--color transparent" : "");
        g_auto(rgba_frames) frames = render_frames(job, 61, 47, 256);
        int mismatch_count = 0;
        for (int level = 0; level < 256; level++)
            mismatch_count += count_blend_mismatches(&frames, level, &a, &b, level);
        CHECK_THAT(mismatch_count == 0, "%d mismatched pixels with %s", mismatch_count, job);
    }
}

static void test_fades_to_and_from_transparency_are_exact(void)
{
    g_auto(rgba_frames) image = create_noise_frame(40, 30, true);
    save_png(&image, "in.png", true);
    g_auto(rgba_frames) transparent = create_solid_frame(40, 30, 0);
    g_auto(rgba_frames) red = create_solid_frame(40, 30, 0xff0000ff);
    g_auto(rgba_frames) from_transparent =
        render_frames("kfade-render in.png --color transparent -s 1 --fps 256", 40, 30, 256);
    g_auto(rgba_frames) from_red = render_frames(
        "kfade-render in.png --color red --background transparent -s 1 --fps 256", 40, 30, 256);
    for (int i = 0; i < 256; i++) {
        CHECK_EQUAL(count_blend_mismatches(&from_transparent, i, &image, &transparent, 255 - i), 0);
        CHECK_EQUAL(count_blend_mismatches(&from_red, i, &image, &red, 255 - i), 0);
    }
}

static void test_alpha_is_composited_over_background(void)
{
    g_auto(rgba_frames) image = create_solid_frame(3, 1, 0xff00ff00);
    get_pixel(&image, 0, 1, 0)[3] = 51;
    get_pixel(&image, 0, 2, 0)[3] = 255;
    save_png(&image, "in.png", true);
    g_auto(rgba_frames) on_color =
        render_frames("kfade-render in.png --frames last --color '#0a0'", 3, 1, 1);
    g_auto(rgba_frames) on_white =
        render_frames("kfade-render in.png --frames last --background white", 3, 1, 1);
    CHECK_EQUAL(get_pixel_error(get_pixel(&on_color, 0, 0, 0), 0x00aa00ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&on_color, 0, 1, 0), 0x338833ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&on_color, 0, 2, 0), 0xff00ffff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&on_white, 0, 0, 0), 0xffffffff), 0);
}

TESTS(TEST(test_every_value_at_every_level_is_exact_on_every_driver),
      TEST(test_crossfades_and_alpha_are_exact),
      TEST(test_fades_to_and_from_transparency_are_exact),
      TEST(test_alpha_is_composited_over_background));
