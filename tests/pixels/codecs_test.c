/* Applies the quality guarantees of H.264 output to the other encoders. */
#include "pixels.h"

static const struct {
    const char *options, *file;
} outputs[] = { { "--codec hevc", "x.mp4" },
                { "--bit-depth 10", "x.mp4" },
                { "--codec av1", "x.mp4" },
                { "--codec av1 --bit-depth 10", "x.webm" },
                { "", "x.webm" },
                { "--bit-depth 10", "x.webm" },
                { "", "x.mov" } };

static rgba_frames encode_and_decode(size_t output_index, const char *job, int width, int height,
                                     int frame_count)
{
    RUN("rm -f x.*; kfade-render %s %s -o %s", job, outputs[output_index].options,
        outputs[output_index].file);
    g_autofree char *input = g_strconcat("-i ", outputs[output_index].file, nullptr);
    return decode_frames(input, width, height, frame_count);
}

static void check_solid_frame(size_t output_index, const rgba_frames *frames, int frame_index,
                              uint32_t color, int tolerance)
{
    const int error = get_frame_error(frames, frame_index, color);
    CHECK_THAT(error <= tolerance, "%s %s, %dx%d: frame %d differs by %d from %08x",
               outputs[output_index].file, outputs[output_index].options, frames->width,
               frames->height, frame_index, error, color);
}

static void test_fully_faded_frame_has_no_ghosting(void)
{
    static const uint32_t fade_colors[] = { 0x000000ff, 0xffffffff };
    static const int faded_indices[] = { 0, 19, 20, 39 };
    g_auto(rgba_frames) noise = create_noise_frame(96, 64, false);
    save_png(&noise, "in.png", false);
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        for (size_t c = 0; c < G_N_ELEMENTS(fade_colors); c++) {
            g_autofree char *job =
                g_strdup_printf("in.png in.png -s 4 --fps 10 --dip 1 --color %06x --quality %s",
                                fade_colors[c] >> 8, c == 1 ? "draft" : "normal");
            g_auto(rgba_frames) frames = encode_and_decode(i, job, 96, 64, 40);
            for (size_t j = 0; j < G_N_ELEMENTS(faded_indices); j++)
                check_solid_frame(i, &frames, faded_indices[j], fade_colors[c], 0);
        }
    }
}

static void test_solid_slide_has_no_ghosting_from_adjacent_slides(void)
{
    const uint32_t color = 0x5078a0ff;
    g_auto(rgba_frames) solid = create_solid_frame(192, 108, color);
    save_png(&solid, "flat.png", false);
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_auto(rgba_frames) frames = encode_and_decode(
            i, "$DAWN flat.png $DAWN --size 192x108 -s 6 --fps 10 --crossfade 1", 192, 108, 60);
        for (int frame_index = 24; frame_index <= 35; frame_index++)
            check_solid_frame(i, &frames, frame_index, color, 3);
        const uint8_t *corner = get_pixel(&frames, 30, 0, 0);
        check_solid_frame(i, &frames, 30,
                          (uint32_t)corner[0] << 24 | (uint32_t)corner[1] << 16 |
                              (uint32_t)corner[2] << 8 | 0xff,
                          0);
    }
}

static void test_solid_colors_round_trip_at_odd_and_tiny_sizes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const int sizes[][2] = { { 1, 1 },
                                 { 2 * random_in(1, 6) + 1, 2 * random_in(8, 60) + 1 },
                                 { 2 * random_in(32, 90) + 1, 2 * random_in(32, 60) + 1 } };
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
            const uint32_t color = (uint32_t)random_in(0, 0xffffff) << 8 | 0xff;
            g_auto(rgba_frames) solid = create_solid_frame(sizes[s][0], sizes[s][1], color);
            save_png(&solid, "in.png", false);
            const bool fades_in = (i + s) % 2;
            g_auto(rgba_frames) frames =
                encode_and_decode(i, fades_in ? "in.png -s 1 --fade in" : "in.png -s 1 --fade out",
                                  solid.width + 1, solid.height + 1, 30);
            check_solid_frame(i, &frames, fades_in ? 29 : 0, color, 3);
        }
    }
}

static void test_every_frame_meets_minimum_psnr(void)
{
    const char *job = "kfade-render $SOURCE/samples/pictures --size 320x180 -s 4 --fps 15";
    RUN("%s -o frames/", job);
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *file = outputs[i].file;
        RUN("rm -f x.*; %s %s -o %s", job, outputs[i].options, file);
        const double min_psnr = run_and_parse_number(
            "ffmpeg -nostdin -i %s -framerate 15 -i frames/frame_%%06d.png -lavfi '[0]settb=1/15,"
            "setpts=N,scale=flags=accurate_rnd+full_chroma_int,format=gbrp[a];[1]format=gbrp[b];"
            "[a][b]psnr' -f null - 2>&1 | grep -oP 'min:\\K[0-9.]+'",
            file);
        CHECK_THAT(min_psnr > (g_str_has_suffix(file, "mov") ? 48 : 35), "%s %s: %g dB", file,
                   outputs[i].options, min_psnr);
    }
}

static void test_alpha_is_preserved_without_color_fringes(void)
{
    /* Two white bars, surrounded by transparent pixels with non-white RGB values. */
    for (int i = 0; i < 2; i++) {
        g_auto(rgba_frames) image = create_solid_frame(64, 48, i ? 0x00ff0000 : 0xff000000);
        for (int y = 9; y < 39; y++)
            memset(get_pixel(&image, 0, 7 + 20 * i, y), 255, 4 * 29);
        save_png(&image, i ? "b.png" : "a.png", true);
    }
    const char *job = "kfade-render a.png b.png -s 6 --fps 5 --crossfade 1 --color transparent";
    g_auto(rgba_frames) expected = render_frames(job, 64, 48, 30);
    RUN("%s -o x.mov; %s -o x.webm", job, job);
    for (int is_webm = 0; is_webm < 2; is_webm++) {
        g_auto(rgba_frames) frames =
            decode_frames(is_webm ? "-c:v libvpx-vp9 -i x.webm" : "-i x.mov", 64, 48, 30);
        int alpha_error = 0;
        int max_transparent_alpha = 0;
        int min_color_sample = 255;
        for (size_t i = 0; i < (size_t)64 * 48 * 30 * 4; i += 4) {
            alpha_error = MAX(alpha_error, abs(frames.data[i + 3] - expected.data[i + 3]));
            max_transparent_alpha =
                MAX(max_transparent_alpha, expected.data[i + 3] ? 0 : frames.data[i + 3]);
            for (size_t c = 0; c < 3 && expected.data[i + 3] > 32; c++)
                min_color_sample = MIN(min_color_sample, frames.data[i + c]);
        }
        CHECK_NEAR(alpha_error, 0, is_webm ? 0 : 1);
        CHECK_EQUAL(max_transparent_alpha, 0);
        CHECK_NEAR(min_color_sample, 255, is_webm ? 16 : 3);
    }
}

TESTS(TEST(test_fully_faded_frame_has_no_ghosting),
      TEST(test_solid_slide_has_no_ghosting_from_adjacent_slides),
      TEST(test_solid_colors_round_trip_at_odd_and_tiny_sizes),
      TEST(test_every_frame_meets_minimum_psnr),
      TEST(test_alpha_is_preserved_without_color_fringes));
