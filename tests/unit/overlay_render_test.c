/* Checks the renderer's overlays, and the tracker's slots, against the integer formula. */
#include "render/overlay_atlas.h"
#include "render/renderer.h"
#include "suite.h"

#include <glib.h>

/* More overlays than slots, so that slots are reused. */
enum { LAYER_COUNT = 2, OVERLAY_COUNT = KF_MAX_SCENE_OVERLAYS + 4 };

typedef struct overlay_fixture {
    kf_render_settings settings;
    kf_image layers[LAYER_COUNT], colors[OVERLAY_COUNT], alphas[OVERLAY_COUNT], frame;
} overlay_fixture;

static unsigned get_sample(const kf_image *image, size_t index)
{
    const size_t sample_size = kf_format_get_sample_size(image->format);
    unsigned sample = 0;
    memcpy(&sample, image->buffer.data + index * sample_size, sample_size);
    return sample;
}

static int get_buffer_size(const kf_image *image)
{
    return image->block_size * image->block_count;
}

static bool make_blank(kf_image *image, kf_pixel_format format)
{
    kf_error err;
    if (!kf_image_reserve(image, (kf_size){ 250, 150 }, format, &err))
        return false;
    memset(image->buffer.data, 0, (size_t)get_buffer_size(image));
    return true;
}

/* Fills a whole image, or a random rectangle in each plane of a mask. */
static bool make_noise(kf_image *image, kf_pixel_format format, bool is_mask)
{
    if (!make_blank(image, format))
        return false;
    const size_t step = kf_image_get_pixel_step(image);
    const size_t sample_size = kf_format_get_sample_size(format);
    for (int plane = 0; plane < kf_format_get_plane_count(format); plane++) {
        const kf_size size = kf_image_get_plane_size(image, plane);
        const bool is_full_width = !is_mask || random_in(0, 3) == 0;
        const int left = is_full_width ? 0 : random_in(0, size.width);
        const int right = is_full_width ? size.width : random_in(left, size.width);
        const int top = is_mask ? random_in(0, size.height) : 0;
        const int bottom = is_mask && random_in(0, 3) ? random_in(top, size.height) : size.height;
        for (int y = top; y < bottom; y++) {
            uint8_t *row = kf_image_get_row(image, plane, y);
            /* A mask has one level for all of a pixel's samples. */
            for (size_t i = (size_t)left * step; i < (size_t)right * step; i++)
                row[i] = is_mask && i % step >= sample_size ? row[i - sample_size]
                                                            : (uint8_t)random_in(0, UINT8_MAX);
        }
    }
    return true;
}

static unsigned blend(uint64_t under, uint64_t over, uint64_t level, uint64_t full_level)
{
    return (unsigned)((under * (full_level - level) + over * level + full_level / 2) / full_level);
}

static unsigned apply_overlays(const overlay_fixture *fixture, const kf_scene *scene,
                               kf_attachment attachment, size_t index, unsigned sample)
{
    const unsigned full_level = (unsigned)fixture->settings.full_level;
    const unsigned max_sample = fixture->settings.input_format.depth > 8 ? UINT16_MAX : UINT8_MAX;
    for (int i = 0; i < scene->overlay_count; i++) {
        const kf_scene_overlay overlay = scene->overlays[i];
        if (overlay.attachment != attachment)
            continue;
        const unsigned level = blend(0, max_sample, overlay.level, full_level);
        const unsigned alpha =
            blend(0, get_sample(&fixture->alphas[overlay.index], index), level, max_sample);
        sample =
            blend(sample, get_sample(&fixture->colors[overlay.index], index), alpha, max_sample);
    }
    return sample;
}

static int count_wrong_samples(const overlay_fixture *fixture, const kf_scene *scene)
{
    const kf_image *frame = &fixture->frame;
    const bool is_narrowing = frame->format.depth < fixture->settings.input_format.depth;
    const size_t sample_count =
        (size_t)get_buffer_size(frame) / kf_format_get_sample_size(frame->format);
    int wrong_count = 0;
    /* The last sample is the renderer's canary. */
    for (size_t i = 0; i + 1 < sample_count; i++) {
        const unsigned from = apply_overlays(fixture, scene, KF_ATTACHMENT_FROM, i,
                                             get_sample(&fixture->layers[0], i));
        const unsigned to =
            apply_overlays(fixture, scene, KF_ATTACHMENT_TO, i, get_sample(&fixture->layers[1], i));
        const unsigned blended =
            blend(from, to, (unsigned)scene->level, (unsigned)fixture->settings.full_level);
        const int expected = (int)apply_overlays(fixture, scene, KF_ATTACHMENT_NONE, i, blended);
        const int actual = (int)get_sample(frame, i);
        /* Narrowing rounds to the nearest multiple of 256, with an error of up to 2 before it. */
        wrong_count += is_narrowing ? abs(actual * 256 - MIN(expected, 255 * 256)) > 128 + 2
                                    : actual != expected;
    }
    return wrong_count;
}

static kf_scene make_random_scene(int overlay_count, int full_level)
{
    kf_scene scene = { .to.item_index = 1,
                       .level = random_in(1, full_level - 1),
                       .wipe = KF_NO_WIPE,
                       .overlay_count = overlay_count };
    const int first_index = random_in(0, OVERLAY_COUNT - 1);
    for (int i = 0; i < overlay_count; i++)
        scene.overlays[i] =
            (kf_scene_overlay){ .index = (first_index + i) % OVERLAY_COUNT,
                                .level = (uint16_t)random_in(1, full_level),
                                .attachment = (kf_attachment)random_in(0, KF_ATTACHMENT_TO) };
    return scene;
}

static void check_format(kf_renderer *renderer, kf_pixel_format format,
                         kf_pixel_format input_format, int full_level)
{
    static const int overlay_counts[] = { 1, 3, KF_MAX_SCENE_OVERLAYS, 5, 0 };
    overlay_fixture fixture = { .settings = { .format = format,
                                              .input_format = input_format,
                                              .color.rgba = { 0, 0, 0, 255 },
                                              .full_level = full_level,
                                              .max_level = full_level } };
    kf_error err;
    bool ok = kf_renderer_begin(renderer, &fixture.settings, &err) &&
              make_noise(&fixture.frame, format, false);
    for (int i = 0; i < LAYER_COUNT; i++)
        ok = ok && make_noise(&fixture.layers[i], input_format, false);
    for (int i = 0; i < OVERLAY_COUNT; i++)
        ok = ok && make_noise(&fixture.colors[i], input_format, false) &&
             make_noise(&fixture.alphas[i], input_format, true);
    kf_texture_tracker tracker = kf_texture_tracker_create();
    for (size_t i = 0; ok && i < G_N_ELEMENTS(overlay_counts); i++) {
        const kf_scene scene = make_random_scene(overlay_counts[i], full_level);
        for (kf_texture_request request;
             ok && kf_texture_tracker_next_request(&tracker, scene, &request);) {
            const kf_image *image =
                request.kind == KF_TEXTURE_LAYER ? &fixture.layers[request.layer.item_index]
                : request.kind == KF_TEXTURE_OVERLAY_ALPHA ? &fixture.alphas[request.index]
                                                           : &fixture.colors[request.index];
            ok = kf_renderer_load(renderer, request, image, &err);
        }
        ok = ok && kf_renderer_draw(renderer, scene, &fixture.frame, &err);
        const int wrong_count = count_wrong_samples(&fixture, &scene);
        CHECK_THAT(wrong_count == 0, "%d wrong samples with %d overlays, from %d to %d bits",
                   wrong_count, scene.overlay_count, input_format.depth, format.depth);
    }
    CHECK(ok);
    kf_image_release(&fixture.frame);
    for (int i = 0; i < LAYER_COUNT; i++)
        kf_image_release(&fixture.layers[i]);
    for (int i = 0; i < OVERLAY_COUNT; i++) {
        kf_image_release(&fixture.colors[i]);
        kf_image_release(&fixture.alphas[i]);
    }
}

static void overlays_match_the_integer_formula(void)
{
    kf_error err;
    kf_renderer *renderer = kf_renderer_create(&err);
    if (!CHECK(renderer))
        return;
    const kf_pixel_format yuv8 = kf_format_yuv(KF_YUV420, 8);
    check_format(renderer, kf_format_rgb(KF_RGB, 8), kf_format_rgb(KF_RGB, 8), UINT8_MAX);
    check_format(renderer, kf_format_rgb(KF_RGB, 16), kf_format_rgb(KF_RGB, 16), UINT16_MAX);
    check_format(renderer, yuv8, yuv8, UINT16_MAX);
    check_format(renderer, yuv8, kf_format_yuv(KF_YUV420, 16), UINT16_MAX);
    kf_renderer_destroy(renderer);
}

static bool load_image(kf_renderer *renderer, kf_texture_kind kind, const kf_image *image)
{
    kf_error err;
    return kf_renderer_load(renderer, (kf_texture_request){ .kind = kind }, image, &err);
}

/* Porter and Duff's "over", with straight alpha. At 16 bits the weights are rounded first. */
static int count_wrong_rgba_pixels(const overlay_fixture *fixture, unsigned level)
{
    const uint64_t full = (uint64_t)fixture->settings.full_level;
    int wrong_count = 0;
    for (size_t i = 0; i < kf_size_get_area(fixture->frame.size) * KF_RGBA; i += KF_RGBA) {
        const uint64_t coverage = blend(0, get_sample(fixture->alphas, i), level, full);
        const uint64_t under_alpha = get_sample(fixture->layers, i + KF_RGB);
        const uint64_t alpha = blend(under_alpha, full, coverage, full);
        const uint64_t over_weight = full > UINT8_MAX ? coverage : coverage * full;
        const uint64_t weight =
            full > UINT8_MAX ? alpha : over_weight + under_alpha * (full - coverage);
        bool is_wrong = get_sample(&fixture->frame, i + KF_RGB) != alpha;
        for (size_t c = i; c < i + KF_RGB; c++)
            is_wrong |= get_sample(&fixture->frame, c) !=
                        (alpha ? blend(get_sample(fixture->layers, c),
                                       get_sample(fixture->colors, c), over_weight, weight)
                               : 0);
        wrong_count += is_wrong;
    }
    return wrong_count;
}

static void check_transparent_frame(kf_renderer *renderer, int depth)
{
    const kf_pixel_format format = kf_format_rgb(KF_RGBA, depth);
    const int full_level = (1 << depth) - 1;
    overlay_fixture fixture = { .settings = { format, format, {}, full_level, full_level } };
    kf_error err;
    bool ok = kf_renderer_begin(renderer, &fixture.settings, &err) &&
              make_blank(&fixture.frame, format) && make_noise(fixture.layers, format, false) &&
              make_noise(fixture.colors, format, false);
    const size_t step = kf_image_get_pixel_step(&fixture.frame);
    for (size_t i = 0; ok && i < kf_image_get_data_size(&fixture.frame); i += step) {
        memset(fixture.colors->planes[0] + i + step / KF_RGBA * KF_RGB, UINT8_MAX, step / KF_RGBA);
        if (random_in(0, 3) == 0)
            memset(fixture.layers->planes[0] + i, 0, step);
    }
    for (int i = 0; ok && i < 6; i++) {
        const unsigned level = (unsigned)(i < 2 ? full_level : random_in(1, full_level));
        const kf_scene scene = {
            .to.item_index = KF_COLOR_LAYER,
            .wipe = KF_NO_WIPE,
            .overlay_count = 1,
            .overlays = { { 0, (uint16_t)level, i % 2 ? KF_ATTACHMENT_FROM : KF_ATTACHMENT_NONE } }
        };
        ok = make_noise(fixture.alphas, format, true) &&
             load_image(renderer, KF_TEXTURE_LAYER, fixture.layers) &&
             load_image(renderer, KF_TEXTURE_OVERLAY_ALPHA, fixture.alphas) &&
             load_image(renderer, KF_TEXTURE_OVERLAY_COLOR, fixture.colors) &&
             kf_renderer_draw(renderer, scene, &fixture.frame, &err);
        const int wrong_count = ok ? count_wrong_rgba_pixels(&fixture, level) : 0;
        CHECK_THAT(wrong_count == 0, "%d wrong pixels at level %u of %d", wrong_count, level,
                   full_level);
    }
    CHECK(ok);
    kf_image_release(&fixture.frame);
    kf_image_release(fixture.layers);
    kf_image_release(fixture.colors);
    kf_image_release(fixture.alphas);
}

static void overlays_composite_over_transparency(void)
{
    kf_error err;
    kf_renderer *renderer = kf_renderer_create(&err);
    if (!CHECK(renderer))
        return;
    check_transparent_frame(renderer, 8);
    check_transparent_frame(renderer, 16);
    kf_renderer_destroy(renderer);
}

static void texture_has_the_size_of_the_overlay(void)
{
    kf_image mask = {};
    if (!CHECK(make_blank(&mask, kf_format_rgb(KF_RGBA, 8))))
        return;
    *kf_image_get_pixel(&mask, 101, 20) = *kf_image_get_pixel(&mask, 140, 49) = 1;
    const kf_overlay_atlas atlas = kf_overlay_atlas_from_mask(&mask);
    CHECK_EQUAL(atlas.size.width, 11); /* 40 pixels at 4 to a texel, and one texel for alignment */
    CHECK_EQUAL(atlas.size.height, 30);
    kf_image_release(&mask);
}

TESTS(TEST(overlays_match_the_integer_formula), TEST(overlays_composite_over_transparency),
      TEST(texture_has_the_size_of_the_overlay));
