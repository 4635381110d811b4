/* Compares GIF, WebP and APNG output, decoded by libvips and ffmpeg, with PNG output. */
#include "pixels.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 101, HEIGHT = 67, MAX_FRAMES = 64 };

#define LOOP "kfade-render a.png b.png --loop -s 2 --fps 10 --crossfade 0.5"
enum { LOOP_FRAMES = 20, LOOP_FPS = 10, SECOND_SLIDE_FRAME = 11 };

/* The stored frames and their start times. The last start_ms entry is the total duration. */
typedef struct animation {
    rgba_frames frames;
    long start_ms[MAX_FRAMES + 1];
} animation;

static void animation_release(animation *decoded)
{
    release_frames(&decoded->frames);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(animation, animation_release)

static animation render_animation(const char *job, const char *path)
{
    RUN("rm -f %s; %s -o %s", path, job, path);
    const bool is_apng = g_str_has_suffix(path, ".apng");
    if (is_apng)
        RUN("ffprobe -v error -show_entries packet=duration_time -of csv=p=0 %s |"
            "awk '{ print $1 * 1000 }' >delays",
            path);
    else
        RUN("vipsheader -f delay %s >delays; vips copy '%s[n=-1]' pages.png", path, path);
    animation decoded = { 0 };
    int count = 0;
    char *text = run_shell("cat delays")->out;
    for (long delay; count < MAX_FRAMES && (delay = strtol(text, &text, 10)); count++)
        decoded.start_ms[count + 1] = decoded.start_ms[count] + delay;
    /* libvips stacks the frames vertically in one image. */
    decoded.frames = is_apng ? decode_frames("-i x.apng", WIDTH, HEIGHT, count)
                             : decode_frames("-i pages.png", WIDTH, HEIGHT * count, 1);
    decoded.frames.height = HEIGHT;
    decoded.frames.frame_count = count;
    return decoded;
}

static int find_stored_frame(const animation *decoded, int frame, double fps)
{
    int stored_index = 0;
    while (stored_index + 1 < decoded->frames.frame_count &&
           (double)decoded->start_ms[stored_index + 1] <= (frame + 0.5) * 1000 / fps)
        stored_index++;
    return stored_index;
}

typedef struct rectangle {
    int left, top, right, bottom; /* right and bottom are exclusive */
} rectangle;

static const rectangle full_frame = { 0, 0, WIDTH, HEIGHT };

static int get_max_error(const rgba_frames *a, int a_frame, const rgba_frames *b, int b_frame,
                         rectangle region)
{
    int max_error = 0;
    for (int y = region.top; y < region.bottom; y++) {
        for (int i = region.left * 4; i < region.right * 4; i++)
            max_error = MAX(max_error,
                            abs(get_pixel(a, a_frame, 0, y)[i] - get_pixel(b, b_frame, 0, y)[i]));
    }
    return max_error;
}

/* The RMSE of the RGB channels after a box filter of `side` by `side` pixels. */
static double get_blurred_rmse(const rgba_frames *a, int a_frame, const rgba_frames *b, int b_frame,
                               int side)
{
    double squared_error_sum = 0;
    int count = 0;
    for (int y = 0; y + side <= HEIGHT; y += side) {
        for (int x = 0; x + side <= WIDTH; x += side) {
            for (int c = 0; c < 3; c++, count++) {
                int sum = 0;
                for (int i = 0; i < side * side; i++)
                    sum += get_pixel(a, a_frame, x + i % side, y + i / side)[c] -
                           get_pixel(b, b_frame, x + i % side, y + i / side)[c];
                squared_error_sum += pow((double)sum / (side * side), 2);
            }
        }
    }
    return sqrt(squared_error_sum / count);
}

static void copy_region(const rgba_frames *to, const rgba_frames *from, rectangle region)
{
    for (int y = region.top; y < region.bottom; y++)
        memcpy(get_pixel(to, 0, region.left, y), get_pixel(from, 0, region.left, y),
               (size_t)(region.right - region.left) * 4);
}

/* Saves `first` as a.png, and as b.png with `regions` replaced from `other`. */
static void save_input_pair(const rgba_frames *first, const rgba_frames *other,
                            const rectangle *regions, int count)
{
    g_auto(rgba_frames) second = create_frame(WIDTH, HEIGHT);
    copy_region(&second, first, full_frame);
    for (int i = 0; i < count; i++)
        copy_region(&second, other, regions[i]);
    save_png(first, "a.png", true);
    save_png(&second, "b.png", true);
}

/* The gradient has about 6000 colours. */
static rgba_frames create_gradient_frame(void)
{
    const rgba_frames image = create_solid_frame(WIDTH, HEIGHT, 0x000000ff);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            memcpy(get_pixel(&image, 0, x, y),
                   (uint8_t[]){ (uint8_t)(20 + x), (uint8_t)(30 + y), (uint8_t)(90 + x / 2) }, 3);
    }
    return image;
}

static rectangle random_rectangle(void)
{
    const int left = random_in(0, WIDTH - 1);
    const int top = random_in(0, HEIGHT - 1);
    return (rectangle){ left, top, random_in(left + 1, MIN(left + 20, WIDTH)),
                        random_in(top + 1, MIN(top + 20, HEIGHT)) };
}

static void test_apng_and_lossless_webp_match_png_frames(void)
{
    static const char *const options[] = { "", "--compression small --wipe iris",
                                           "--color transparent --background transparent",
                                           "--color transparent --fade in-out" };
    for (size_t iteration = 0; iteration < G_N_ELEMENTS(options); iteration++) {
        g_auto(rgba_frames) first = create_noise_frame(WIDTH, HEIGHT, iteration == 2);
        g_auto(rgba_frames) other = create_noise_frame(WIDTH, HEIGHT, iteration == 2);
        save_input_pair(&first, &other,
                        (rectangle[]){ random_rectangle(), random_rectangle(), random_rectangle() },
                        3);
        g_autofree char *job = g_strdup_printf(LOOP " --quality high %s", options[iteration]);
        g_auto(rgba_frames) expected = render_frames(job, WIDTH, HEIGHT, LOOP_FRAMES);
        for (int is_webp = 0; is_webp < 2; is_webp++) {
            g_auto(animation) actual = render_animation(job, is_webp ? "x.webp" : "x.apng");
            for (int n = 0; n < LOOP_FRAMES; n++)
                CHECK_THAT(!get_max_error(&actual.frames, find_stored_frame(&actual, n, LOOP_FPS),
                                          &expected, n, full_frame),
                           "%s: is_webp %d, frame %d", job, is_webp, n);
        }
    }
}

static void test_frame_start_times_round_to_nearest_tick(void)
{
    static const struct {
        const char *path, *rate;
        double fps, tick_ms;
    } cases[] = { { "x.gif", "30", 30, 10 }, { "x.gif", "50", 50, 10 },
                  { "x.webp", "30", 30, 1 }, { "x.webp", "90", 90, 1 },
                  { "x.apng", "30", 30, 1 }, { "x.apng", "24000/1001", 24000 / 1001.0, 1 } };
    g_auto(rgba_frames) image = create_solid_frame(WIDTH, HEIGHT, 0xffffffff);
    save_png(&image, "a.png", false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *job =
            g_strdup_printf("kfade-render a.png -s 1 --frames 2-21 --fps %s", cases[i].rate);
        g_auto(animation) actual = render_animation(job, cases[i].path);
        CHECK_EQUAL(actual.frames.frame_count, 20);
        for (int n = 0; n <= actual.frames.frame_count; n++)
            CHECK_NEAR(actual.start_ms[n], n * 1000 / cases[i].fps, cases[i].tick_ms / 2 + 1e-6);
    }
}

static void test_delay_above_format_maximum_is_split_in_half(void)
{
    static const struct {
        const char *path;
        long ms;
    } cases[] = { { "x.gif", 655360 }, { "x.webp", 16777220 }, { "x.apng", 65540 } };
    g_auto(rgba_frames) image = create_gradient_frame();
    save_png(&image, "a.png", false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *job =
            g_strdup_printf("kfade-render a.png --fade none --fps 50 -s %ldms", cases[i].ms);
        g_auto(animation) actual = render_animation(job, cases[i].path);
        if (!CHECK_EQUAL(actual.frames.frame_count, 2))
            continue;
        CHECK_EQUAL(2 * actual.start_ms[1], cases[i].ms);
        CHECK_EQUAL(actual.start_ms[2], cases[i].ms);
        CHECK_EQUAL(get_max_error(&actual.frames, 0, &actual.frames, 1, full_frame), 0);
        CHECK(get_blurred_rmse(&actual.frames, 1, &image, 0, 1) < 3);
    }
}

/* The second image fits one palette, but shares pixels with a first image that was quantized. */
static void test_static_frame_with_at_most_256_colors_is_lossless(void)
{
    for (int color_count = 255; color_count <= 256; color_count++) {
        g_auto(rgba_frames) noise = create_noise_frame(WIDTH, HEIGHT, false);
        g_auto(rgba_frames) paletted = create_frame(WIDTH, HEIGHT);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            memcpy(paletted.data + (ptrdiff_t)i * 4, noise.data + (ptrdiff_t)(i % color_count) * 4,
                   4);
        g_auto(rgba_frames) first = create_frame(WIDTH, HEIGHT);
        copy_region(&first, &paletted, full_frame);
        copy_region(&first, &noise, (rectangle){ 0, 30, 40, HEIGHT });
        save_input_pair(&first, &paletted, &full_frame, 1);
        for (int is_webp = 0; is_webp < 2; is_webp++) {
            g_auto(animation) actual = render_animation(LOOP, is_webp ? "x.webp" : "x.gif");
            CHECK(get_max_error(&actual.frames, 0, &first, 0, (rectangle){ 50, 0, WIDTH, 20 }) > 0);
            CHECK_EQUAL(get_max_error(&actual.frames,
                                      find_stored_frame(&actual, SECOND_SLIDE_FRAME, LOOP_FPS),
                                      &paletted, 0, full_frame),
                        0);
        }
    }
}

static void test_partial_update_of_256_color_gif_is_lossless(void)
{
    g_auto(rgba_frames) first = create_solid_frame(WIDTH, HEIGHT, 0x000000ff);
    g_auto(rgba_frames) second = create_solid_frame(WIDTH, HEIGHT, 0x000000ff);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        first.data[(ptrdiff_t)i * 4] = (uint8_t)i;
        second.data[(ptrdiff_t)i * 4] = (uint8_t)(i % 3 ? i + 7 : i);
    }
    save_input_pair(&first, &second, &full_frame, 1);
    g_auto(animation) actual =
        render_animation("kfade-render a.png b.png --loop -s 2 --crossfade 0", "x.gif");
    if (CHECK_EQUAL(actual.frames.frame_count, 2))
        CHECK_EQUAL(get_max_error(&actual.frames, 1, &second, 0, full_frame), 0);
}

static void test_fully_faded_frames_equal_fade_color(void)
{
    g_auto(rgba_frames) image = create_noise_frame(WIDTH, HEIGHT, false);
    save_png(&image, "a.png", false);
    for (int is_webp = 0; is_webp < 2; is_webp++) {
        g_auto(animation) actual = render_animation(
            "kfade-render a.png -s 0.5 --fade in-out --color 00c001", is_webp ? "x.webp" : "x.gif");
        CHECK_EQUAL(get_frame_error(&actual.frames, 0, 0x00c001ff), 0);
        CHECK_EQUAL(get_frame_error(&actual.frames, actual.frames.frame_count - 1, 0x00c001ff), 0);
    }
}

static void test_unchanged_regions_are_stable_and_stored_once(void)
{
    static const char *const paths[] = { "x.gif", "x.webp", "x.apng" };
    g_auto(rgba_frames) first = create_noise_frame(WIDTH, HEIGHT, false);
    g_auto(rgba_frames) other = create_gradient_frame();
    save_input_pair(&first, &other, (rectangle[]){ { 0, 0, 8, 8 }, { 96, 64, WIDTH, HEIGHT } }, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_auto(animation) actual = render_animation(LOOP, paths[i]);
        CHECK(actual.frames.frame_count >= 8);
        for (int stored_index = 1; stored_index < actual.frames.frame_count; stored_index++)
            CHECK_EQUAL(get_max_error(&actual.frames, stored_index, &actual.frames, 0,
                                      (rectangle){ 16, 0, 96, HEIGHT }),
                        0);
        const double total_size = run_and_parse_number("stat -c %%s %s", paths[i]);
        const double single_frame_size = run_and_parse_number(
            LOOP " --frames 0 -o single-%s; stat -c %%s single-%s", paths[i], paths[i]);
        CHECK_THAT(total_size < 3 * single_frame_size, "%s: %.0f bytes, and %.0f for a frame",
                   paths[i], total_size, single_frame_size);
    }
}

static void test_gif_preserves_solid_areas_and_dithers_gradients(void)
{
    const rectangle bar = { 0, 0, WIDTH, 4 };
    g_auto(rgba_frames) image = create_gradient_frame();
    g_auto(rgba_frames) solid = create_solid_frame(WIDTH, HEIGHT, 0x41235dff);
    copy_region(&image, &solid, bar);
    save_png(&image, "a.png", false);
    const char *job = "kfade-render a.png -s 1 --fps 10 --color 805020";
    g_auto(rgba_frames) expected = render_frames(job, WIDTH, HEIGHT, 10);
    g_auto(animation) actual = render_animation(job, "x.gif");
    for (int n = 0; n < 10; n++) {
        const int stored_index = find_stored_frame(&actual, n, 10);
        const double error = get_blurred_rmse(&actual.frames, stored_index, &expected, n, 1);
        const double banding = get_blurred_rmse(&actual.frames, stored_index, &expected, n, 2);
        CHECK_EQUAL(get_max_error(&actual.frames, stored_index, &expected, n, bar), 0);
        CHECK_THAT(error < 2.5 && banding <= 0.6 * error, "frame %d: %.2f, and %.2f when blurred",
                   n, error, banding);
    }
}

static void test_lossy_webp_has_no_edge_artifacts_or_ghosting(void)
{
    g_auto(rgba_frames) first = create_gradient_frame();
    g_auto(rgba_frames) other = create_gradient_frame();
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        first.data[i * 4 + 2] = 250;
        other.data[i * 4 + 2] = 250;
        other.data[i * 4 + 1] += 8;
    }
    save_input_pair(&first, &other, (rectangle[]){ { 0, 0, 32, 32 }, { 80, 48, WIDTH, HEIGHT } },
                    2);
    g_auto(rgba_frames) expected = render_frames(LOOP, WIDTH, HEIGHT, LOOP_FRAMES);
    g_auto(animation) actual = render_animation(LOOP, "x.webp");
    for (int n = 0; n < LOOP_FRAMES; n++) {
        const int stored_index = find_stored_frame(&actual, n, LOOP_FPS);
        CHECK_NEAR(get_max_error(&actual.frames, stored_index, &expected, n, full_frame), 0, 10);
        CHECK_NEAR(get_blurred_rmse(&actual.frames, stored_index, &expected, n, 4), 0, 1.5);
    }
}

static void test_lossy_webp_has_lossless_alpha(void)
{
    g_auto(rgba_frames) image = create_noise_frame(WIDTH, HEIGHT, true);
    save_png(&image, "a.png", true);
    const char *job = "kfade-render a.png -s 1 --fps 5 --fade out --color transparent";
    g_auto(rgba_frames) expected = render_frames(job, WIDTH, HEIGHT, 5);
    g_auto(animation) actual = render_animation(job, "x.webp");
    if (!CHECK_EQUAL(actual.frames.frame_count, 5))
        return;
    int mismatch_count = 0;
    for (int i = 0; i < 5 * WIDTH * HEIGHT; i++)
        mismatch_count += actual.frames.data[i * 4 + 3] != expected.data[i * 4 + 3];
    CHECK_EQUAL(mismatch_count, 0);
}

TESTS(TEST(test_apng_and_lossless_webp_match_png_frames),
      TEST(test_frame_start_times_round_to_nearest_tick),
      TEST(test_delay_above_format_maximum_is_split_in_half),
      TEST(test_static_frame_with_at_most_256_colors_is_lossless),
      TEST(test_partial_update_of_256_color_gif_is_lossless),
      TEST(test_fully_faded_frames_equal_fade_color),
      TEST(test_unchanged_regions_are_stable_and_stored_once),
      TEST(test_gif_preserves_solid_areas_and_dithers_gradients),
      TEST(test_lossy_webp_has_no_edge_artifacts_or_ghosting),
      TEST(test_lossy_webp_has_lossless_alpha));
