/* Image decoding, colour conversion and fit modes, on generated images. */
#include "pixels.h"

#include <math.h>

#define RENDER_STILL "kfade-render --fade none --frames 0 "

static int encode_srgb(double linear)
{
    return (int)lround(
        255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* SMPTE ST 2084, with reference white at 203 nits. Tone mapping is the identity below half of that.
 */
static uint32_t convert_pq_to_rgba(double signal)
{
    const double root = pow(signal, 1 / 78.84375);
    const double nits =
        10000 * pow((root - 0.8359375) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
    return (uint32_t)encode_srgb(nits / 203) * 0x01010100 | 0xff;
}

static void check_rendered_color(uint32_t rgba, int tolerance)
{
    g_auto(rgba_frames) rendered = render_frames(RENDER_STILL "in.png", 4, 4, 1);
    CHECK_THAT(get_frame_error(&rendered, 0, rgba) <= tolerance,
               "actual %02x%02x%02x, expected %08x", rendered.data[0], rendered.data[1],
               rendered.data[2], rgba);
}

static void test_png_color_chunks_apply_in_precedence_order(void)
{
    const uint32_t as_linear = (uint32_t)encode_srgb(128 / 255.0) * 0x01010100 | 0xff;
    g_auto(rgba_frames) gray = create_solid_frame(4, 4, 0x808080ff);
    save_png(&gray, "in.png", false);
    png_add_chunk("in.png", "gAMA", &(guint32){ GUINT32_TO_BE(45000) }, 4);
    check_rendered_color(0x808080ff, 0);
    save_png(&gray, "in.png", false);
    png_add_chunk("in.png", "gAMA", &(guint32){ GUINT32_TO_BE(100000) }, 4);
    check_rendered_color(as_linear, 1);
    png_add_chunk("in.png", "sRGB", "", 1);
    check_rendered_color(0x808080ff, 0);
    png_add_chunk("in.png", "cICP", "\x01\x08\x00\x01", 4);
    check_rendered_color(as_linear, 1);
    png_add_chunk("in.png", "cICP", "\x09\x10\x00\x01", 4);
    check_rendered_color(convert_pq_to_rgba(128 / 255.0), 2);

    /* sRGB red in Display P3 coordinates. */
    g_auto(rgba_frames) red = create_solid_frame(4, 4, 0xea3323ff);
    save_png(&red, "in.png", false);
    png_add_chunk("in.png", "cICP", "\x0c\x0d\x00\x01", 4);
    check_rendered_color(0xff0000ff, 3);
}

static void test_icc_profile_is_applied_unless_srgb(void)
{
    g_auto(rgba_frames) noise = create_noise_frame(16, 16, false);
    save_png(&noise, "plain.png", false);
    RUN("vips pngsave plain.png tagged.png --profile srgb; grep -q iCCP tagged.png");
    g_auto(rgba_frames) tagged = render_frames(RENDER_STILL "tagged.png", 16, 16, 1);
    CHECK_EQUAL(count_blend_mismatches(&tagged, 0, &noise, &noise, 0), 0);

    g_auto(rgba_frames) solid = create_solid_frame(4, 4, 0xc85028ff);
    save_png(&solid, "flat.png", false);
    RUN("vips icc_transform flat.png wide.v p3 --input-profile srgb");
    static const char *const extensions[] = { "png", "tif", "jpg[Q=100]", "webp[lossless]" };
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        RUN("rm -f w.*; vips copy wide.v 'w.%s'; mv w.* in.png", extensions[i]);
        check_rendered_color(0xc85028ff, 3);
    }
}

static void test_png_exif_orientation_is_applied(void)
{
    static const char exif_rotate_90[] =
        "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0";
    g_auto(rgba_frames) noise = create_noise_frame(5, 3, false);
    save_png(&noise, "in.png", false);
    png_add_chunk("in.png", "eXIf", exif_rotate_90, sizeof exif_rotate_90);
    g_auto(rgba_frames) rendered = render_frames(RENDER_STILL "in.png", 3, 5, 1);
    for (int i = 0; i < 15; i++)
        CHECK(memcmp(get_pixel(&rendered, 0, 2 - i / 5, i % 5), get_pixel(&noise, 0, i % 5, i / 5),
                     4) == 0);
}

static void test_fit_modes_contain_cover_and_stretch(void)
{
    /* Blue, with a red quarter on the left. */
    g_auto(rgba_frames) wide = create_solid_frame(80, 40, 0x0000ffff);
    for (int i = 0; i < 20 * 40; i++)
        memcpy(get_pixel(&wide, 0, i % 20, i / 20), "\xff\0\0\xff", 4);
    save_png(&wide, "in.png", false);
    g_auto(rgba_frames) contained =
        render_frames(RENDER_STILL "in.png --size 40x40 --background lime", 40, 40, 1);
    g_auto(rgba_frames) covered =
        render_frames(RENDER_STILL "in.png --size 40x40 --fit cover", 40, 40, 1);
    g_auto(rgba_frames) stretched =
        render_frames(RENDER_STILL "in.png --size 160x160 --fit stretch", 160, 160, 1);
    CHECK_EQUAL(get_pixel_error(get_pixel(&contained, 0, 2, 9), 0x00ff00ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&contained, 0, 2, 10), 0xff0000ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&contained, 0, 39, 29), 0x0000ffff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&contained, 0, 39, 30), 0x00ff00ff), 0);
    CHECK_EQUAL(get_frame_error(&covered, 0, 0x0000ffff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&stretched, 0, 0, 0), 0xff0000ff), 0);
    CHECK_EQUAL(get_pixel_error(get_pixel(&stretched, 0, 159, 159), 0x0000ffff), 0);
}

static void test_resizing_is_sharp_without_aliasing_or_fringes(void)
{
    g_auto(rgba_frames) stripes = create_solid_frame(600, 60, 0x000000ff);
    g_auto(rgba_frames) edge = create_solid_frame(600, 60, 0xff000000);
    for (int i = 0; i < 600 * 60; i++) {
        if (i % 2)
            memset(stripes.data + 4 * (size_t)i, 255, 4);
        if (i % 600 >= 300)
            memset(edge.data + 4 * (size_t)i, 255, 4);
    }
    save_png(&stripes, "stripes.png", false);
    save_png(&edge, "edge.png", true);
    g_auto(rgba_frames) gray = render_frames(RENDER_STILL "stripes.png --size 170x17", 170, 17, 1);
    for (int x = 4; x < 166; x++)
        CHECK_NEAR(get_pixel_error(get_pixel(&gray, 0, x, 8), 0x808080ff), 0, 4);
    g_auto(rgba_frames) sharp = render_frames(RENDER_STILL "edge.png --size 100x10", 100, 10, 1);
    CHECK(get_pixel(&sharp, 0, 49, 5)[1] < 32 && get_pixel(&sharp, 0, 50, 5)[1] > 223);
    g_auto(rgba_frames) white = render_frames(
        RENDER_STILL "edge.png --size 171x60 --fit stretch --color white", 171, 60, 1);
    CHECK_EQUAL(get_frame_error(&white, 0, 0xffffffff), 0);
}

static void test_hdr_is_detected_from_container_or_bitstream(void)
{
    /* Without a colr box, only the bitstream signals HDR. */
    RUN("convert -size 64x64 xc:'gray(40%%)' -depth 16 PNG48:grey.png\n"
        "run_ffmpeg -i grey.png -pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 "
        "-colorspace bt2020nc -cpu-used 8 -crf 1 boxed.avif\n"
        "LC_ALL=C sed s/colrnclx/freenclx/ boxed.avif > bare.avif\n"
        "heif-enc -q 100 -p x265:transfer=16 grey.png -o bare.heic\n"
        "LC_ALL=C sed -i s/colrnclx/freenclx/ bare.heic; grep -q colr boxed.avif");
    static const char *const jobs[] = { RENDER_STILL "boxed.avif", RENDER_STILL "bare.avif",
                                        RENDER_STILL "bare.heic" };
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_auto(rgba_frames) rendered = render_frames(jobs[i], 64, 64, 1);
        CHECK_NEAR(get_frame_error(&rendered, 0, convert_pq_to_rgba(0.4)), 0, 2);
    }
}

static void test_lab_uses_d50_white_point(void)
{
    /* 8-bit and 16-bit Lab samples, and their sRGB values from lcms with optimization disabled. */
    static const struct {
        const char *samples, *format;
        uint32_t rgba;
    } cases[] = { { "82 28 185", "uchar", 0x2140bfff },
                  { "255 0 0", "uchar", 0xffffffff },
                  { "21074 7168 47360", "ushort", 0x2140bfff } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        /* The samples are written as RGB, and then the photometric tag is changed. */
        RUN("vips black b.v 4 4; vips linear b.v f.v 1 '%s'; vips cast f.v c.v %s\n"
            "vips copy c.v rgb.tif --interpretation %s\n"
            "LC_ALL=C sed 's/\\(\\x06\\x01\\x03\\x00\\x01\\x00\\x00\\x00\\)\\x02/\\1\\x08/' "
            "rgb.tif > in.png",
            cases[i].samples, cases[i].format, i < 2 ? "srgb" : "rgb16");
        check_rendered_color(cases[i].rgba, cases[i].rgba != 0xffffffff);
    }
}

static void test_premultiplied_alpha_is_converted_to_straight(void)
{
    g_auto(rgba_frames) premultiplied = create_solid_frame(64, 64, 0x64321980);
    save_png(&premultiplied, "in.png", true);
    RUN("heif-enc -L -p chroma=444 --matrix_coefficients=0 --premultiplied-alpha in.png -o "
        "in.avif");
    g_auto(rgba_frames) rendered =
        render_frames(RENDER_STILL "in.avif --color transparent", 64, 64, 1);
    CHECK_NEAR(get_frame_error(&rendered, 0, 0xc8643280), 0, 1);
}

/* Writes a 3x2 BMP whose top-left pixel is `pixel`. The other pixels are 0. */
static void save_bmp(uint32_t bits, const uint32_t masks[4], uint32_t pixel, bool is_top_down)
{
    enum { HEADER_WORDS = 17, PIXEL_OFFSET = 2 + 4 * HEADER_WORDS };
    const uint32_t stride = bits == 16 ? 8 : 12;
    const uint32_t header[HEADER_WORDS] = { PIXEL_OFFSET + 2 * stride,
                                            0,
                                            PIXEL_OFFSET,
                                            56,
                                            3,
                                            is_top_down ? (uint32_t)-2 : 2,
                                            1 | bits << 16,
                                            3,
                                            [13] = masks[0],
                                            masks[1],
                                            masks[2],
                                            masks[3] };
    char file[PIXEL_OFFSET + 2 * 12] = "BM";
    memcpy(file + 2, header, sizeof header);
    memcpy(file + PIXEL_OFFSET + (is_top_down ? 0 : stride), &pixel, bits / 8);
    g_file_set_contents("in.bmp", file, header[0], nullptr);
}

static void test_bmp_supports_arbitrary_channel_masks(void)
{
    static const struct {
        uint32_t bits, masks[4], pixel, rgba;
    } cases[] = {
        { 32, { 0xff000000, 0xff00, 0xff, 0xff0000 }, 0x11ff2233, 0x112233ff },
        { 32, { 0x3ff00000, 0xffc00, 0x3ff, 0 }, 0x3ff00155, 0xff0055ff },
        { 16, { 0xf00, 0xf0, 0xf, 0xf000 }, 0x8123, 0x11223388 },
        { 16, { 0x1f, 0x7e0, 0xf800, 0 }, 0x001f, 0xff0000ff },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        save_bmp(cases[i].bits, cases[i].masks, cases[i].pixel, i % 2);
        g_auto(rgba_frames) rendered =
            render_frames(RENDER_STILL "in.bmp --color transparent", 3, 2, 1);
        CHECK_EQUAL(get_pixel_error(get_pixel(&rendered, 0, 0, 0), cases[i].rgba), 0);
        CHECK_EQUAL(get_pixel_error(get_pixel(&rendered, 0, 2, 1), cases[i].masks[3] ? 0 : 0xff),
                    0);
    }
}

static void test_lossless_formats_are_detected_by_content(void)
{
    g_auto(rgba_frames) noise = create_noise_frame(33, 21, false);
    save_png(&noise, "in.png", false);
    RUN("run_ffmpeg -i in.png in.bmp in.tga in.tif -lossless 1 in.webp");
    static const char *const extensions[] = { "bmp", "tga", "tif", "webp" };
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *job = g_strdup_printf(
            "cp in.%s 'wrong[0].jpg'; " RENDER_STILL "'wrong[0].jpg'", extensions[i]);
        g_auto(rgba_frames) rendered = render_frames(job, 33, 21, 1);
        CHECK_EQUAL(count_blend_mismatches(&rendered, 0, &noise, &noise, 0), 0);
    }
}

static void test_directory_plays_in_natural_sort_order(void)
{
    static const char *const names[] = { "p/2.png", "p/10.PNG", "p/b" };
    static const uint32_t colors[] = { 0xff0000ff, 0x00ff00ff, 0x0000ffff };
    RUN("mkdir p");
    for (int i = 0; i < 3; i++) {
        g_auto(rgba_frames) solid = create_solid_frame(8, 8, colors[i]);
        save_png(&solid, names[i], false);
    }
    g_auto(rgba_frames) frames = render_frames(
        "kfade-render p --fps 1 --durations 1,2,1 --fade none --crossfade 0", 8, 8, 4);
    CHECK_EQUAL(get_frame_error(&frames, 0, colors[0]), 0);
    CHECK_EQUAL(get_frame_error(&frames, 2, colors[1]), 0);
    CHECK_EQUAL(get_frame_error(&frames, 3, colors[2]), 0);
}

TESTS(TEST(test_png_color_chunks_apply_in_precedence_order),
      TEST(test_icc_profile_is_applied_unless_srgb), TEST(test_png_exif_orientation_is_applied),
      TEST(test_fit_modes_contain_cover_and_stretch),
      TEST(test_resizing_is_sharp_without_aliasing_or_fringes),
      TEST(test_hdr_is_detected_from_container_or_bitstream), TEST(test_lab_uses_d50_white_point),
      TEST(test_premultiplied_alpha_is_converted_to_straight),
      TEST(test_bmp_supports_arbitrary_channel_masks),
      TEST(test_lossless_formats_are_detected_by_content),
      TEST(test_directory_plays_in_natural_sort_order));
