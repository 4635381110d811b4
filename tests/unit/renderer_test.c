/* 8-bit frames blended from 16-bit inputs go only to lossy encoders, so they are checked at the
 * renderer. */
#include "render/renderer.h"
#include "suite.h"

#include <math.h>

enum { MAX_LEVEL = UINT16_MAX, FROM = 0, TO = 1, MASK = 2 };

static uint16_t *get_row_16(const kf_image *image, int plane, int y)
{
    return (void *)kf_image_get_row(image, plane, y);
}

/* A quarter of the samples are MAX_LEVEL, to expose overflow. */
static void fill_with_noise(const kf_image *image)
{
    memset(image->buffer.data, 0, (size_t)image->block_size * (size_t)image->block_count);
    for (int plane = 0; plane < kf_format_get_plane_count(image->format); plane++) {
        const kf_size size = kf_image_get_plane_size(image, plane);
        for (int i = 0; i < size.width * size.height; i++)
            get_row_16(image, plane, i / size.width)[i % size.width] =
                (uint16_t)(random_in(0, 3) ? random_in(0, MAX_LEVEL) : MAX_LEVEL);
    }
}

/* Returns an unrounded 8-bit value. The fade colour is black, and a wipe's edge spans a quarter of
 * the mask's range. */
static double get_expected_sample(const kf_image *inputs, kf_scene scene, int plane, int x, int y)
{
    const double from = get_row_16(&inputs[FROM], plane, y)[x] / 256.0;
    const double black = plane ? 128 : 16;
    const double to =
        kf_scene_is_crossfade(scene) ? get_row_16(&inputs[TO], plane, y)[x] / 256.0 : black;
    const int wipe_level = 5 * scene.level - 4 * get_row_16(&inputs[MASK], plane, y)[x];
    const int level = scene.wipe == KF_NO_WIPE ? scene.level : CLAMP(wipe_level, 0, MAX_LEVEL);
    return fmin(from + (to - from) * level / MAX_LEVEL, 255);
}

static double get_max_error(const kf_image *frame, const kf_image *inputs, kf_scene scene)
{
    double max_error = 0;
    for (int plane = 0; plane < kf_format_get_plane_count(frame->format); plane++) {
        const kf_size size = kf_image_get_plane_size(frame, plane);
        for (int y = 0; y < size.height; y++) {
            for (int x = 0; x < size.width; x++)
                max_error = fmax(max_error, fabs(kf_image_get_row(frame, plane, y)[x] -
                                                 get_expected_sample(inputs, scene, plane, x, y)));
        }
    }
    return max_error;
}

static void check_size(kf_renderer *renderer, kf_size size)
{
    static const kf_texture_request requests[] = {
        [FROM] = { .kind = KF_TEXTURE_LAYER },
        [TO] = { KF_TEXTURE_LAYER, { .item_index = TO }, .slot = 1 },
        [MASK] = { .kind = KF_TEXTURE_WIPE }
    };
    const kf_render_settings settings = { kf_format_yuv(KF_YUV420, 8), kf_format_yuv(KF_YUV420, 16),
                                          .color.rgba = { 0, 0, 0, 255 }, MAX_LEVEL, MAX_LEVEL };
    kf_error err;
    kf_image inputs[G_N_ELEMENTS(requests)] = { 0 };
    kf_image frame = { 0 };
    bool ok = kf_renderer_begin(renderer, &settings, &err) &&
              kf_image_reserve(&frame, size, settings.format, &err);
    for (size_t i = 0; ok && i < G_N_ELEMENTS(requests); i++) {
        ok = kf_image_reserve(&inputs[i], size, settings.input_format, &err);
        if (ok)
            fill_with_noise(&inputs[i]);
        ok = ok && kf_renderer_load(renderer, requests[i], &inputs[i], &err);
    }
    for (int iteration = 0; ok && iteration < 12; iteration++) {
        const kf_scene scene = { .to.item_index = iteration % 2 ? TO : KF_COLOR_LAYER,
                                 .level = iteration < 2 ? iteration * MAX_LEVEL
                                                        : random_in(0, MAX_LEVEL),
                                 .wipe = iteration < 8 ? KF_NO_WIPE : 0 };
        ok = kf_renderer_draw(renderer, scene, &frame, &err);
        const double max_error = get_max_error(&frame, inputs, scene);
        CHECK_THAT(max_error <= 0.5 + 1.0 / 256, "%dx%d has an error of %g in iteration %d",
                   size.width, size.height, max_error, iteration);
    }
    CHECK(ok);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        kf_image_release(&inputs[i]);
    kf_image_release(&frame);
}

static void test_16_bit_inputs_are_rounded_once(void)
{
    kf_error err;
    kf_renderer *renderer = kf_renderer_create(&err);
    if (!CHECK(renderer))
        return;
    for (int iteration = 0; iteration < 6; iteration++)
        check_size(renderer, (kf_size){ 2 * random_in(1, 200), 2 * random_in(1, 100) });
    kf_renderer_destroy(renderer);
}

TESTS(TEST(test_16_bit_inputs_are_rounded_once));
