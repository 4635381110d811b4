/* Image position under pan, zoom and focus, and the background around the image. */
#include "pixels.h"

#include <math.h>

#define RENDER_MOTION "kfade-render --fade none --fps 1 -s 5 "
#define RENDER_STILL "kfade-render --fade none --frames 0 "

enum { FRAME_COUNT = 5, WIDTH = 240, HEIGHT = 120 };

/* The red channel is x, and the green channel is 2 * y. */
static void save_gradient(void)
{
    g_auto(rgba_frames) gradient = create_solid_frame(WIDTH, HEIGHT, 0x000000ff);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        gradient.data[4 * i] = (uint8_t)(i % WIDTH);
        gradient.data[4 * i + 1] = (uint8_t)(i / WIDTH * 2);
    }
    save_png(&gradient, "in.png", false);
}

/* The visible region, in source pixels. */
typedef struct viewport {
    double x, y, width;
} viewport;

static void check_viewport(const rgba_frames *frames, int frame, viewport expected)
{
    const double step = expected.width / frames->width;
    double max_error = 0;
    for (int y = 0; y < frames->height; y++) {
        for (int x = 0; x < frames->width; x++) {
            const uint8_t *pixel = get_pixel(frames, frame, x, y);
            max_error = fmax(max_error, fabs(pixel[0] + 0.5 - expected.x - (x + 0.5) * step));
            max_error = fmax(max_error, fabs(pixel[1] / 2.0 + 0.5 - expected.y - (y + 0.5) * step));
        }
    }
    CHECK_THAT(max_error <= 1.25, "frame %d is offset by %.2f pixels", frame, max_error);
}

static void test_zoom_scales_linearly_about_focus(void)
{
    save_gradient();
    g_auto(rgba_frames) in = render_frames(
        RENDER_MOTION "in.png --size 96x48 --motion zoom-in --zoom 3", 96, 48, FRAME_COUNT);
    g_auto(rgba_frames) out =
        render_frames(RENDER_MOTION "in.png --size 96x48 --motion zoom-out --zoom 3 --focus 1,0",
                      96, 48, FRAME_COUNT);
    for (int i = 0; i < FRAME_COUNT; i++) {
        const double width = WIDTH / (1 + i / 2.0);
        check_viewport(&in, i, (viewport){ (WIDTH - width) / 2, (WIDTH - width) / 4, width });
        check_viewport(&out, FRAME_COUNT - 1 - i, (viewport){ WIDTH - width, 0, width });
    }
}

static void test_pan_moves_linearly_from_edge_to_edge(void)
{
    save_gradient();
    g_auto(rgba_frames) right =
        render_frames(RENDER_MOTION "in.png --size 48x48 --fit cover --motion pan-right --zoom 1.5",
                      48, 48, FRAME_COUNT);
    g_auto(rgba_frames) up = render_frames(
        RENDER_MOTION "in.png --size 96x48 --motion pan-up --zoom 2", 96, 48, FRAME_COUNT);
    for (int i = 0; i < FRAME_COUNT; i++) {
        check_viewport(&right, i, (viewport){ 40 * i, 20, 80 });
        check_viewport(&up, i, (viewport){ 60, 60 - 15 * i, 120 });
    }
}

static void test_crop_follows_focus_in_every_exif_orientation(void)
{
    static const char *const transforms[] = {
        "",           "-flop",       "-rotate 180", "-flip",
        "-transpose", "-rotate 270", "-transverse", "-rotate 90"
    };
    static const char *const tags[] = { "TopLeft", "TopRight", "BottomRight", "BottomLeft",
                                        "LeftTop", "RightTop", "RightBottom", "LeftBottom" };
    save_gradient();
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        RUN("convert in.png %s -orient %s %zu.tif", transforms[i], tags[i], i);
    g_auto(rgba_frames) crops =
        render_frames("kfade-render ?.tif --fade none --crossfade 0 --fps 1 -s 8 "
                      "--size 41x30 --fit none --focus 0.25,0.95",
                      41, 30, 8);
    for (int i = 0; i < 8; i++)
        CHECK_EQUAL(get_pixel_error(get_pixel(&crops, i, 0, 0), 39U << 24 | 180 << 16 | 0xff), 0);
}

static void test_auto_focus_centers_on_subject(void)
{
    RUN("convert -size 400x100 xc:gray60 -fill '#d96' -stroke black -draw 'circle 330,50 330,32' "
        "PNG24:in.png");
    g_auto(rgba_frames) crop =
        render_frames(RENDER_STILL "in.png --size 100x100 --fit cover --focus auto", 100, 100, 1);
    CHECK_EQUAL(get_pixel_error(get_pixel(&crop, 0, 50, 50), 0xdd9966ff), 0);
    g_auto(rgba_frames) moving =
        render_frames(RENDER_MOTION "in.png --size 40x100 --motion auto", 40, 100, FRAME_COUNT);
    CHECK_NEAR(get_pixel_error(get_pixel(&moving, 2, 20, 50), 0xdd9966ff), 0, 1);
}

static void test_blurred_background_is_dimmed_smooth_and_static(void)
{
    /* Stripes of white and black on the left, and blue on the right. */
    g_auto(rgba_frames) image = create_solid_frame(120, 40, 0x0000ffff);
    for (int i = 0; i < 60 * 40; i++)
        memset(get_pixel(&image, 0, i % 60, i / 60), i % 2 ? 255 : 0, 3);
    save_png(&image, "in.png", false);
    g_auto(rgba_frames) still =
        render_frames(RENDER_STILL "in.png --size 120x80 --background blur", 120, 80, 1);
    g_auto(rgba_frames) moving =
        render_frames(RENDER_MOTION "in.png --size 120x80 --background blur --motion zoom-in", 120,
                      80, FRAME_COUNT);
    for (int x = 15; x < 40; x++) {
        CHECK_NEAR(get_pixel_error(get_pixel(&still, 0, x, 19), 0x4d4d4dff), 0, 3);
        CHECK_NEAR(get_pixel_error(get_pixel(&moving, 0, x, 19), 0x4d4d4dff), 0, 3);
    }
    CHECK_EQUAL(get_pixel_error(get_pixel(&still, 0, 110, 60), 0x000099ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&still, 0, 110, 59), 0x0000ffff), 0);
    for (int i = 1; i < FRAME_COUNT; i++) {
        CHECK(memcmp(get_pixel(&moving, 0, 0, 0), get_pixel(&moving, i, 0, 0), 120 * 20 * 4) == 0);
        CHECK_EQUAL(get_pixel_error(get_pixel(&moving, i, 119, 20), 0x0000ffff), 0);
    }
}

static void test_moving_alpha_edge_has_no_color_fringe(void)
{
    g_auto(rgba_frames) edge = create_solid_frame(64, 32, 0xff000000);
    for (int i = 0; i < 32 * 32; i++)
        memset(get_pixel(&edge, 0, 32 + i % 32, i / 32), 255, 4);
    save_png(&edge, "in.png", true);
    g_auto(rgba_frames) transparent = render_frames(
        RENDER_MOTION "in.png --motion pan-left --color transparent", 64, 32, FRAME_COUNT);
    g_auto(rgba_frames) white =
        render_frames(RENDER_MOTION "in.png --motion pan-left --color white", 64, 32, FRAME_COUNT);
    for (int i = 0; i < FRAME_COUNT; i++) {
        CHECK_EQUAL(get_frame_error(&white, i, 0xffffffff), 0);
        CHECK(get_pixel(&transparent, i, 20, 9)[3] == 0 &&
              get_pixel(&transparent, i, 44, 9)[3] == 255);
        for (int x = 0; x < 64; x++) {
            const uint8_t *pixel = get_pixel(&transparent, i, x, 9);
            CHECK(pixel[3] == 0 || (pixel[0] == 255 && pixel[1] == 255));
        }
    }
}

static void test_video_has_correct_pillarbox_and_padding(void)
{
    RUN("convert -size 50x50 xc:white PNG24:in.png\n" RENDER_MOTION
        "in.png --size 71x33 --motion zoom-in --background gray -o - > x.y4m");
    g_auto(rgba_frames) frames = decode_frames("-i x.y4m", 72, 34, FRAME_COUNT);
    for (int x = 0; x < 72; x++)
        CHECK_NEAR(get_pixel_error(get_pixel(&frames, 2, x, 33),
                                   x < 19 || x >= 52 ? 0x808080ff : 0xffffffff),
                   0, 1);
}

/* Checks the 4:2:0 planes of a 16x16 frame that has a red rectangle on a blue background. */
static void check_window_planes(const char *job, int left, int top, int right, int bottom)
{
    enum { SIDE = 16 };
    static const double red[] = { 62.6, 102.3, 240 }; /* BT.709, limited range */
    static const double blue[] = { 31.8, 240, 117.7 };
    RUN("kfade-render %s --size 16x16 --fade none --background blue --frames 0 -o - | tail -c 384 "
        "> planes",
        job);
    g_autofree char *planes = nullptr;
    CHECK(g_file_get_contents("planes", &planes, nullptr, nullptr));
    const uint8_t *sample = (const uint8_t *)planes;
    for (int plane = 0; plane < 3; plane++) {
        const int step = plane ? 2 : 1;
        for (int y = 0; y < SIDE; y += step) {
            for (int x = 0; x < SIDE; x += step) {
                const double coverage = MAX(MIN(x + step, right) - MAX(x, left), 0) *
                                        MAX(MIN(y + step, bottom) - MAX(y, top), 0) /
                                        (double)(step * step);
                CHECK_NEAR(*sample++, blue[plane] + coverage * (red[plane] - blue[plane]), 2);
            }
        }
    }
}

static void test_odd_width_letterbox_is_exact_in_subsampled_video(void)
{
    RUN("convert -size 10x6 xc:red PNG24:in.png; convert -size 20x32 xc:red PNG24:tall.png\n"
        "run_ffmpeg -i in.png -c:v ffv1 in.mkv");
    check_window_planes("in.mkv --fit none", 3, 5, 13, 11);
    check_window_planes("in.mkv", 0, 3, 16, 13);
    check_window_planes("tall.png --motion zoom-in", 3, 0, 13, 16);
}

static void test_zoom_with_fit_none_grows_to_frame_bounds(void)
{
    static const char *const backgrounds[] = { "black", "transparent", "blur" };
    RUN("convert -size 40x20 xc:white PNG24:in.png");
    for (size_t i = 0; i < G_N_ELEMENTS(backgrounds); i++) {
        g_autofree char *job = g_strconcat(
            RENDER_MOTION "in.png --size 100x70 --fit none --motion zoom-in --zoom 3 --background ",
            backgrounds[i], nullptr);
        g_auto(rgba_frames) frames = render_frames(job, 100, 70, FRAME_COUNT);
        for (int frame = 0; frame < FRAME_COUNT; frame++) {
            const double scale = 1 + frame / 2.0;
            int mismatch_count = 0;
            for (int y = 0; y < 70; y++) {
                for (int x = 0; x < 100; x++) {
                    /* Signed distance to the image's edge in source pixels; negative inside. */
                    const double distance =
                        fmax(fabs(x - 49.5) / scale - 20, fabs(y - 34.5) / scale - 10);
                    const bool is_white =
                        get_pixel_error(get_pixel(&frames, frame, x, y), 0xffffffff) < 64;
                    mismatch_count += fabs(distance) > 0.45 && is_white != (distance < 0);
                }
            }
            CHECK_THAT(mismatch_count == 0, "%s: frame %d: %d pixels mismatch", backgrounds[i],
                       frame, mismatch_count);
        }
    }
}

static void test_frames_are_independent_of_cpu_and_frame_range(void)
{
    g_auto(rgba_frames) opaque = create_noise_frame(150, 90, false);
    g_auto(rgba_frames) transparent = create_noise_frame(70, 90, true);
    save_png(&opaque, "1.png", false);
    save_png(&transparent, "2.png", true);
    for (int depth = 8; depth <= 16; depth += 8)
        RUN("rm -rf all plain part\n"
            "job=(kfade-render -q ?.png --size 97x71 --motion auto --background blur --fps 6 -s 3 "
            "--bit-depth %d)\n"
            "\"${job[@]}\" -o all/\n"
            "LD_PRELOAD=$BUILD/lib/libplain_zimg.so GALLIUM_DRIVER=softpipe \\\n"
            "  taskset -c \"$(grep -oP 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status)\" "
            "\"${job[@]}\" -o plain/\n"
            "\"${job[@]}\" --frames 7-11 -o part/\n"
            "diff -r all plain; for f in part/*; do cmp $f all/${f#*/}; done\n"
            "[ $(md5sum all/* | cut -c-32 | sort -u | wc -l) -ge 17 ]",
            depth);
}

static void test_pan_has_low_jitter_and_constant_sharpness(void)
{
    /* At 1:1 scale, sharpness is most sensitive to the subpixel phase. */
    RUN("convert -seed 1 -size 200x96 xc: +noise Random -channel R -separate +channel -blur 0x0.7 "
        "-strip "
        "PNG24:in.png\n"
        "luma='-vf scale=out_range=tv,format=yuv444p16le,extractplanes=y -f rawvideo'\n"
        "run_ffmpeg -i in.png $luma in.y\n"
        "kfade-render in.png --size 192x96 --fit cover --motion pan-right --zoom 1 --fade none -s "
        "1 -o - |\n"
        "  run_ffmpeg -i - $luma - | motion-psnr in.y 200x96 192x96 1,0,0 1,8,0 30 0 > metrics");
    CHECK(run_and_parse_number("cut -d' ' -f2 metrics") > 36);
    CHECK(run_and_parse_number("cut -d' ' -f3 metrics") < 20);
    CHECK(run_and_parse_number("cut -d' ' -f4 metrics") < 1.5);
}

TESTS(TEST(test_zoom_scales_linearly_about_focus), TEST(test_pan_moves_linearly_from_edge_to_edge),
      TEST(test_crop_follows_focus_in_every_exif_orientation),
      TEST(test_auto_focus_centers_on_subject),
      TEST(test_blurred_background_is_dimmed_smooth_and_static),
      TEST(test_moving_alpha_edge_has_no_color_fringe),
      TEST(test_video_has_correct_pillarbox_and_padding),
      TEST(test_odd_width_letterbox_is_exact_in_subsampled_video),
      TEST(test_zoom_with_fit_none_grows_to_frame_bounds),
      TEST(test_frames_are_independent_of_cpu_and_frame_range),
      TEST(test_pan_has_low_jitter_and_constant_sharpness));
