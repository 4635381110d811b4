/* Pixel values of decoded clips and image sequences, and seeking in the video reader. */
#include "pixels.h"

#include "decode/media/media_module.h"

#include <math.h>

static int get_fade_level(int frame, int frame_count)
{
    return (int)floor(255.0 * frame / (frame_count - 1) + 0.5);
}

static void test_sequences_and_lossless_clips_match_blend_formula(void)
{
    enum { WIDTH = 37, HEIGHT = 23, FRAME_COUNT = 7 };
    rgba_frames images[FRAME_COUNT];
    for (int i = 0; i < FRAME_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("in_%02d.png", i + 1);
        images[i] = create_noise_frame(WIDTH, HEIGHT, false);
        save_png(&images[i], name, i % 2);
    }
    RUN("run_ffmpeg -i in_%%02d.png -c:v ffv1 -pix_fmt bgr0 in.mkv; "
        "run_ffmpeg -i in_%%02d.png -c:v libx264rgb -qp 0 in.mp4");
    g_auto(rgba_frames) color = create_solid_frame(WIDTH, HEIGHT, 0x2060c0ff);
    const char *const inputs[] = { "in_%02d.png --fps 25", "in.mkv", "in.mp4" };
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autofree char *job = g_strconcat(
            "kfade-render ", inputs[i], " --fade out --fade-out 0.28 --color '#2060c0'", nullptr);
        g_auto(rgba_frames) actual = render_frames(job, WIDTH, HEIGHT, FRAME_COUNT);
        for (int n = 0; n < FRAME_COUNT; n++)
            CHECK_EQUAL(count_blend_mismatches(&actual, n, &images[n], &color,
                                               get_fade_level(n, FRAME_COUNT)),
                        0);
    }
    for (int i = 0; i < FRAME_COUNT; i++)
        release_frames(&images[i]);
}

static void test_clip_with_alpha_is_composited_over_background(void)
{
    g_auto(rgba_frames) image = create_solid_frame(16, 16, 0xff000080);
    save_png(&image, "in.png", true);
    const char *const clips[] = { "-c:v qtrle in.mov", "-c:v libvpx-vp9 -lossless 1 in.webm" };
    for (size_t i = 0; i < G_N_ELEMENTS(clips); i++) {
        RUN("run_ffmpeg -i in.png %s", clips[i]);
        g_autofree char *job = g_strconcat("kfade-render", strrchr(clips[i], ' '),
                                           " --fade none --background blue", nullptr);
        g_auto(rgba_frames) actual = render_frames(job, 16, 16, 1);
        CHECK_NEAR(get_frame_error(&actual, 0, 0x80007fff), 0, 2 * (double)i);
    }
}

static uint32_t pack_rgba(const double rgb[3])
{
    uint32_t pixel = 0;
    for (int c = 0; c < 3; c++)
        pixel = pixel << 8 | (uint32_t)lround(255 * CLAMP(rgb[c], 0, 1));
    return pixel << 8 | 0xff;
}

enum { Y = 120, U = 90, V = 170 };

static uint32_t convert_yuv_to_rgba(double red_weight, double blue_weight, bool is_full_range)
{
    const double y = is_full_range ? Y / 255.0 : (Y - 16) / 219.0;
    const double red = y + 2 * (1 - red_weight) * (V - 128) / (is_full_range ? 255.0 : 224.0);
    const double blue = y + 2 * (1 - blue_weight) * (U - 128) / (is_full_range ? 255.0 : 224.0);
    const double green =
        (y - red_weight * red - blue_weight * blue) / (1 - red_weight - blue_weight);
    return pack_rgba((double[]){ red, green, blue });
}

static void test_color_matrix_comes_from_tags_then_frame_size(void)
{
    const uint32_t bt601 = convert_yuv_to_rgba(0.299, 0.114, false);
    const uint32_t bt709 = convert_yuv_to_rgba(0.2126, 0.0722, false);
    const struct {
        const char *size, *options;
        uint32_t expected;
    } cases[] = {
        { "720x576", "", bt601 },
        { "1280x16", "", bt709 },
        { "16x1280", "", bt709 },
        { "16x16", "-colorspace bt709", bt709 },
        { "1280x16", "-colorspace smpte170m", bt601 },
        { "16x16", "-colorspace bt709 -color_range pc", convert_yuv_to_rgba(0.2126, 0.0722, true) },
        { "17x15", "-c:v ffv1", bt601 },
        { "16x16", "-c:v ffv1 -pix_fmt yuv411p", bt601 },
        { "16x16", "-c:v rawvideo -pix_fmt uyvy422", bt601 },
        { "16x16", "-c:v ffv1 -pix_fmt yuv422p10", bt601 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RUN("run_ffmpeg -f lavfi -i nullsrc=%s,format=yuv420p,geq=%d:%d:%d -frames:v 1 -f rawvideo "
            "raw; "
            "run_ffmpeg -f rawvideo -s %s -i raw -qp 0 %s in.mkv",
            cases[i].size, Y, U, V, cases[i].size, cases[i].options);
        g_auto(rgba_frames) actual =
            render_frames("kfade-render in.mkv --fade none --size 8x8 --fit stretch", 8, 8, 1);
        CHECK_THAT(get_frame_error(&actual, 0, cases[i].expected) <= 1, "%s %s", cases[i].size,
                   cases[i].options);
    }
}

static void test_small_y4m_output_is_read_back_as_bt709(void)
{
    g_auto(rgba_frames) image = create_solid_frame(16, 16, 0xc84020ff);
    save_png(&image, "in.png", false);
    RUN("kfade-render in.png --fade none -s 1 --fps 1 -o - > in.y4m");
    g_auto(rgba_frames) actual = render_frames("kfade-render in.y4m --fade none", 16, 16, 1);
    CHECK_NEAR(get_frame_error(&actual, 0, 0xc84020ff), 0, 1);
}

/* The ITU-R BT.2100 EOTF, for an achromatic signal on a 1000-nit display. */
static double convert_signal_to_nits(double signal, bool is_hlg)
{
    if (is_hlg)
        return 1000 * pow(signal <= 0.5
                              ? signal * signal / 3
                              : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12,
                          1.2);
    const double root = pow(signal, 1 / 78.84375);
    return 10000 * pow((root - 0.8359375) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

static void test_tone_mapping_preserves_midtones_and_compresses_highlights(void)
{
    enum { STEP_COUNT = 12, FIRST_LUMA = 160, LUMA_STEP = 50 };
    for (int is_hlg = 0; is_hlg < 2; is_hlg++) {
        RUN("run_ffmpeg -f lavfi -i 'nullsrc=16x16:r=1:d=%d,format=yuv420p10,geq=%d+%d*N:512:512' "
            "-c:v ffv1 -colorspace bt2020nc -color_primaries bt2020 -color_trc %s in.mkv",
            STEP_COUNT, FIRST_LUMA, LUMA_STEP, is_hlg ? "arib-std-b67" : "smpte2084");
        g_auto(rgba_frames) actual =
            render_frames("kfade-render in.mkv --fade none --bit-depth 8", 16, 16, STEP_COUNT);
        for (int n = 1; n < STEP_COUNT; n++) {
            const double linear =
                convert_signal_to_nits((FIRST_LUMA + LUMA_STEP * n - 64) / 876.0, is_hlg) / 203;
            const double unmapped = 255 * (1.055 * pow(linear, 1 / 2.4) - 0.055);
            const int value = get_pixel(&actual, n, 8, 8)[1];
            CHECK(value > get_pixel(&actual, n - 1, 8, 8)[1] && value < 255);
            if (linear <= 0.5)
                CHECK_NEAR(value, unmapped, 1);
        }
    }
}

static uint32_t compute_checksum(const kf_video_frame *frame)
{
    uint32_t checksum = 0;
    for (int y = 0; y < frame->image.size.height; y++) {
        for (int x = 0; x < frame->image.size.width; x++)
            checksum = 31 * checksum + kf_image_get_row(&frame->image, 0, y)[x];
    }
    return checksum;
}

enum { SEEK_FRAMES = 300, SEEK_FPS = 25, SEEK_COUNT = 60 };

static void check_seeking(const kf_video_module *reader, kf_video_reader *video, const char *path)
{
    kf_error err;
    kf_video_frame frame = { 0 };
    uint32_t checksums[SEEK_FRAMES] = { 0 };
    for (int n = 0; n < SEEK_FRAMES && CHECK(reader->read(video, &frame, &err)); n++) {
        CHECK_THAT(frame.buffer && frame.time == n * KF_ONE / SEEK_FPS, "%s, frame %d", path, n);
        checksums[n] = compute_checksum(&frame);
    }
    CHECK(reader->read(video, &frame, &err) && !frame.buffer);
    for (int i = 0; i < SEEK_COUNT; i++) {
        const int milliseconds = random_in(0, SEEK_FRAMES * 1000 / SEEK_FPS - 1);
        CHECK_THAT(reader->seek(video, milliseconds * (KF_ONE / 1000), &err) &&
                       reader->read(video, &frame, &err) &&
                       compute_checksum(&frame) == checksums[milliseconds * SEEK_FPS / 1000],
                   "%s at %d ms", path, milliseconds);
    }
    reader->release_frame(&frame);
}

static void test_seek_returns_same_frame_as_sequential_read(void)
{
    const char *const clips[] = {
        "-g 20 a.mp4",
        "-x264-params keyint=20:open-gop=1:b-adapt=0 open.mkv",
        "-x264-params keyint=20:intra-refresh=1 refresh.mp4",
        "-g 20 -movflags frag_keyframe+empty_moov fragments.mp4",
        "-c:v libx264 -g 100 a.ts",
        "-c:v mpeg2video -g 12 -bf 2 a.mpg",
        "-c:v mpeg4 -g 12 -bf 2 a.avi",
        "-c:v libx265 -x265-params keyint=20:log-level=0 -preset ultrafast hevc.ts",
    };
    kf_error err;
    const kf_video_module *reader = kf_video_module_load(&err);
    for (size_t i = 0; CHECK(reader) && i < G_N_ELEMENTS(clips); i++) {
        const char *path = strrchr(clips[i], ' ') + 1;
        RUN("run_ffmpeg -f lavfi -i testsrc=64x48:r=%d,noise=alls=20:allf=t -frames:v %d -pix_fmt "
            "yuv420p "
            "-threads 1 %s",
            SEEK_FPS, SEEK_FRAMES, clips[i]);
        kf_video_info info;
        kf_video_reader *video = reader->probe(path, nullptr, &info, &err)
                                     ? reader->open(path, &info, 3, &err)
                                     : nullptr;
        if (CHECK_THAT(video, "%s", err.message)) {
            CHECK_EQUAL(kf_decimal_to_double(info.seconds), (double)SEEK_FRAMES / SEEK_FPS);
            check_seeking(reader, video, path);
        }
        reader->close(video);
    }
}

TESTS(TEST(test_sequences_and_lossless_clips_match_blend_formula),
      TEST(test_clip_with_alpha_is_composited_over_background),
      TEST(test_color_matrix_comes_from_tags_then_frame_size),
      TEST(test_small_y4m_output_is_read_back_as_bt709),
      TEST(test_tone_mapping_preserves_midtones_and_compresses_highlights),
      TEST(test_seek_returns_same_frame_as_sequential_read));
