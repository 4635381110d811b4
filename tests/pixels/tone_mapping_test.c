/* The peak of the tone curve follows the static HDR10 metadata. */
#include "pixels.h"

#include <math.h>

/* SMPTE ST 2084. */
static double convert_pq_to_nits(double signal)
{
    const double root = pow(signal, 1 / 78.84375);
    return 10000 * pow((root - 0.8359375) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

/* The Mobius curve that leaves the identity at 0.5 with slope 1, and reaches 1 at the peak. */
static double get_expected_level(double nits, double peak_nits)
{
    const double excess = nits / 203 - 0.5;
    const double curvature = 1 / 0.5 - 1 / (peak_nits / 203 - 0.5);
    const double mapped = fmin(0.5 + excess / (1 + curvature * excess), 1);
    return 255 * (1.055 * pow(mapped, 1 / 2.4) - 0.055);
}

static void check_level(const char *input, double signal, double peak_nits)
{
    g_autofree char *job =
        g_strconcat("kfade-render --fade none --frames 0 --bit-depth 8 ", input, nullptr);
    g_auto(rgba_frames) actual = render_frames(job, 64, 64, 1);
    const int level = get_pixel(&actual, 0, 8, 8)[1];
    const double expected = get_expected_level(convert_pq_to_nits(signal), peak_nits);
    CHECK_THAT(fabs(level - expected) <= 1, "%s: actual %d, expected %.1f", input, level, expected);
}

#define MASTER_4000                                                                                \
    "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(40000000,50)"

static void test_clip_peak_is_max_cll_or_else_mastering_peak(void)
{
    /* About 1000 nits: level 255 under a peak of 1000, 253 under 1500, and 250 under 4000. */
    enum { LUMA = 720 };
    static const struct {
        const char *metadata;
        double peak_nits;
    } cases[] = { { MASTER_4000 ":max-cll=1500,300", 1500 },
                  { MASTER_4000, 4000 },
                  { MASTER_4000 ":max-cll=65535,300", 4000 },
                  { MASTER_4000 ":max-cll=600,300", 1000 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RUN("run_ffmpeg -f lavfi -i 'nullsrc=64x64:r=1:d=1,format=yuv420p10,geq=%d:512:512' "
            "-c:v libx265 -preset ultrafast -x265-params 'log-level=none:lossless=1:%s' "
            "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 %zu.mp4",
            LUMA, cases[i].metadata, i);
        g_autofree char *name = g_strdup_printf("%zu.mp4", i);
        check_level(name, (LUMA - 64) / 876.0, cases[i].peak_nits);
    }
}

static void test_image_peak_is_max_cll_or_else_mastering_peak(void)
{
    const double signal = 0xbf / 255.0;
    g_auto(rgba_frames) grey = create_solid_frame(64, 64, 0xbfbfbfff);
    save_png(&grey, "in.png", false);
    /* The pixi box, which is optional for libheif, becomes a clli box of 1500 and 300 nits. */
    RUN("run_ffmpeg -i in.png -pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 "
        "-colorspace bt2020nc -cpu-used 8 -crf 1 in.avif\n"
        "LC_ALL=C sed -i 's/pixi\\x00\\x00\\x00\\x00/clli\\x05\\xdc\\x01\\x2c/' in.avif");
    check_level("in.avif", signal, 1500);
    png_add_chunk("in.png", "cICP", (uint8_t[]){ 9, 16, 0, 1 }, 4);
    check_level("in.png", signal, 1000);
    png_add_chunk("in.png", "mDCV", (uint32_t[6]){ [4] = GUINT32_TO_BE(40000000) }, 24);
    check_level("in.png", signal, 4000);
    png_add_chunk("in.png", "cLLI", (uint32_t[2]){ GUINT32_TO_BE(15000000) }, 8);
    check_level("in.png", signal, 1500);
}

TESTS(TEST(test_clip_peak_is_max_cll_or_else_mastering_peak),
      TEST(test_image_peak_is_max_cll_or_else_mastering_peak));
