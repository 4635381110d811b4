#include "pixels.h"

#include <math.h>

static void test_fully_faded_frame_has_no_ghosting(void)
{
    g_auto(rgba_frames) noise = create_noise_frame(96, 64, false);
    save_png(&noise, "in.png", false);
    RUN("run_ffmpeg -r 30 -loop 1 -i in.png -t 2 -vf scroll=0.02 -c:v ffv1 -pix_fmt yuv420p "
        "in.mkv");
    static const struct {
        const char *input, *options;
        uint32_t color;
        int tolerance;
    } cases[] = { { "in.png", "", 0x000000ff, 0 },
                  { "in.png", "--quality draft --ease smooth", 0x000000ff, 0 },
                  { "in.png", "--quality high", 0x000000ff, 0 },
                  { "in.png", "--color white", 0xffffffff, 0 },
                  { "in.png", "--color 3366cc", 0x3366ccff, 3 },
                  { "in.png", "--color lime", 0x00ff00ff, 3 },
                  { "in.png", "--motion auto --quality draft --ease smooth", 0x000000ff, 0 },
                  { "in.png", "--wipe left --color white", 0xffffffff, 0 },
                  { "in.png", "--motion auto --color 3366cc", 0x3366ccff, 3 },
                  { "in.mkv", "--quality draft --ease smooth", 0x000000ff, 0 },
                  { "in.mkv", "--color white", 0xffffffff, 0 },
                  { "in.mkv", "--color 3366cc", 0x3366ccff, 3 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RUN("rm -f x.mp4; kfade-render %s %s -s 4 --dip 1 %s -o x.mp4", cases[i].input,
            cases[i].input, cases[i].options);
        g_auto(rgba_frames) frames = decode_frames("-i x.mp4", 96, 64, 120);
        static const int faded_indices[] = { 0, 59, 60, 119 };
        for (size_t j = 0; j < G_N_ELEMENTS(faded_indices); j++) {
            const int error = get_frame_error(&frames, faded_indices[j], cases[i].color);
            CHECK_THAT(error <= cases[i].tolerance, "%s %s: frame %d differs by %d", cases[i].input,
                       cases[i].options, faded_indices[j], error);
        }
    }
}

static void test_solid_colors_round_trip_at_odd_sizes(void)
{
    for (int round = 0; round < 16; round++) {
        const uint32_t color =
            round == 0 ? 0xff0000ff : (uint32_t)random_in(0, 0xffffff) << 8 | 0xff;
        const int width = round == 1 ? 1 : 2 * random_in(1, 90) + 1;
        const int height = round == 1 ? 1 : 2 * random_in(1, 60) + 1;
        g_auto(rgba_frames) solid = create_solid_frame(width, height, color);
        save_png(&solid, "in.png", false);
        RUN("kfade-render in.png -s 2 --fade %s -o x.mp4", round % 2 ? "in" : "out");
        g_auto(rgba_frames) frames = decode_frames("-i x.mp4", width + 1, height + 1, 60);
        const int error = get_frame_error(&frames, round % 2 ? 59 : 0, color);
        CHECK_THAT(error <= 3, "%08x differs by %d", color, error);
    }
}

static void test_solid_patches_are_accurate_after_fade_in(void)
{
    enum { GRID_SIZE = 8, PATCH_SIZE = 60, WIDTH = GRID_SIZE * PATCH_SIZE };
    g_auto(rgba_frames) colors = create_noise_frame(GRID_SIZE, GRID_SIZE, false);
    save_png(&colors, "small.png", false);
    RUN("run_ffmpeg -i small.png -vf scale=480:480:flags=neighbor+full_chroma_int+full_chroma_inp "
        "big.png\n"
        "kfade-render big.png -o x.mp4");
    g_auto(rgba_frames) last = decode_frames("-ss 4.96 -i x.mp4", WIDTH, WIDTH, 1);
    for (int i = 0; i < GRID_SIZE * GRID_SIZE * 3; i++) {
        const int x = i / 3 % GRID_SIZE;
        const int y = i / 3 / GRID_SIZE;
        const uint8_t *center =
            get_pixel(&last, 0, x * PATCH_SIZE + PATCH_SIZE / 2, y * PATCH_SIZE + PATCH_SIZE / 2);
        CHECK_NEAR(center[i % 3], get_pixel(&colors, 0, x, y)[i % 3], 3);
    }
}

static void test_y4m_is_within_one_level_of_blend_formula(void)
{
    /* BT.709 in limited range: red is 63, 102, 240 and white 235, 128, 128. */
    static const double from[3] = { 62.6, 102.3, 240 };
    static const double to[3] = { 235, 128, 128 };
    RUN("run_ffmpeg -f lavfi -i color=red:2x2,format=rgb24,lutrgb=255:0:0 -frames 1 in.png\n"
        "kfade-render in.png --color white --fade out -s 1 --fps 256 -o - | run_ffmpeg -i - -f "
        "rawvideo "
        "x.yuv");
    g_autofree char *data = nullptr;
    size_t size = 0;
    if (!CHECK(g_file_get_contents("x.yuv", &data, &size, nullptr) && size == 256 * 6))
        return;
    for (int level = 0; level < 256; level++) {
        for (int plane = 0; plane < 3; plane++)
            CHECK_NEAR((uint8_t)data[level * 6 + 3 + plane],
                       round(from[plane] + (to[plane] - from[plane]) * level / 255), 1);
    }
}

static void test_yuv_planes_are_blended_exactly_on_every_driver(void)
{
    enum { WIDTH = 130, HEIGHT = 100, FRAME_SIZE = WIDTH * HEIGHT * 3 / 2 };
    static const char *const jobs[] = { "a.png --fade out --color 01c8ff",
                                        "a.png b.png --fade none --crossfade 1" };
    for (int i = 0; i < 2; i++) {
        g_auto(rgba_frames) noise = create_noise_frame(WIDTH, HEIGHT, false);
        save_png(&noise, i ? "b.png" : "a.png", false);
    }
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(jobs); i++) {
        RUN("GALLIUM_DRIVER=%s kfade-render %s -s 1 --fps 256 -o - | run_ffmpeg -i - -f rawvideo "
            "x.yuv",
            i % 2 ? "softpipe" : "llvmpipe", jobs[i / 2]);
        g_autofree char *data = nullptr;
        size_t size = 0;
        if (!CHECK(g_file_get_contents("x.yuv", &data, &size, nullptr) && size == 256 * FRAME_SIZE))
            return;
        uint8_t (*frames)[FRAME_SIZE] = (void *)data;
        int mismatch_count = 0;
        for (int offset = 0; offset < 256 * FRAME_SIZE; offset++) {
            const int level = offset / FRAME_SIZE;
            const int sample = offset % FRAME_SIZE;
            mismatch_count +=
                frames[level][sample] !=
                (frames[0][sample] * (255 - level) + frames[255][sample] * level + 127) / 255;
        }
        CHECK_THAT(mismatch_count == 0 && memcmp(frames[0], frames[255], FRAME_SIZE) != 0,
                   "%d mismatched samples in iteration %zu", mismatch_count, i);
    }
}

TESTS(TEST(test_fully_faded_frame_has_no_ghosting), TEST(test_solid_colors_round_trip_at_odd_sizes),
      TEST(test_solid_patches_are_accurate_after_fade_in),
      TEST(test_y4m_is_within_one_level_of_blend_formula),
      TEST(test_yuv_planes_are_blended_exactly_on_every_driver));
