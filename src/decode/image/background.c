/* Blurring a thumbnail is cheap enough for every frame of a clip. */
#include "decode/image/background.h"

#include "image/composite.h"
#include "job/geometry.h"

#include <glib.h>

enum { THUMBNAIL_SIDE = 96, BLUR_RADIUS = 2, BLUR_PASSES = 3, BRIGHTNESS_PERCENT = 60 };

/* Three box blurs approximate a Gaussian. */
static void blur_line(uint16_t *samples, int count, ptrdiff_t step)
{
    enum { TAPS = 2 * BLUR_RADIUS + 1 };
    uint16_t previous_pass[THUMBNAIL_SIDE];
    for (int pass = 0; pass < BLUR_PASSES; pass++) {
        for (int i = 0; i < count; i++)
            previous_pass[i] = samples[i * step];
        for (int i = 0; i < count; i++) {
            unsigned sum = 0;
            for (int tap = i - BLUR_RADIUS; tap <= i + BLUR_RADIUS; tap++)
                sum += previous_pass[CLAMP(tap, 0, count - 1)];
            samples[i * step] = (uint16_t)((sum + TAPS / 2) / TAPS);
        }
    }
}

static void blur_and_dim(const kf_image *thumbnail)
{
    const kf_size size = thumbnail->size;
    for (int plane = 0; plane < KF_RGB; plane++) {
        uint16_t *samples = (uint16_t *)thumbnail->planes[plane];
        const ptrdiff_t stride = thumbnail->strides[plane] / (ptrdiff_t)sizeof *samples;
        for (int x = 0; x < size.width; x++)
            blur_line(samples + x, size.height, stride);
        for (int y = 0; y < size.height; y++) {
            uint16_t *row = samples + y * stride;
            blur_line(row, size.width, 1);
            for (int x = 0; x < size.width; x++)
                row[x] = (uint16_t)kf_blend_samples(0, row[x], BRIGHTNESS_PERCENT, 100);
        }
    }
}

/* Returns the centre crop that has the frame's aspect ratio. */
static kf_region get_cover_region(kf_size stored_size, kf_size display_size, kf_size frame)
{
    const double ratio =
        (double)frame.width * display_size.height / ((double)frame.height * display_size.width);
    const double width = stored_size.width * MIN(ratio, 1);
    const double height = stored_size.height * MIN(1 / ratio, 1);
    return (kf_region){ (stored_size.width - width) / 2, (stored_size.height - height) / 2, width,
                        height };
}

bool kf_background_draw(kf_background_renderer *renderer, kf_background background,
                        const kf_image *source, kf_size display_size, const kf_image *dst,
                        kf_error *err)
{
    if (background.kind != KF_BACKGROUND_BLUR)
        return kf_image_fill(dst, background.color.rgba, err);
    if (source->format.channel_count == KF_RGBA) {
        if (!kf_flatten(&renderer->flattened, source, background.color.rgba, err))
            return false;
        source = &renderer->flattened;
    }
    kf_pixel_format format = kf_format_rgb(KF_RGB, 16);
    format.layout = KF_PLANAR_RGB;
    format.tags.primaries = dst->format.tags.primaries;
    format.tags.transfer = dst->format.tags.transfer;
    const kf_size size =
        kf_fit_size(dst->size, (kf_size){ THUMBNAIL_SIDE, THUMBNAIL_SIDE }, KF_FIT_CONTAIN);
    const kf_region region = get_cover_region(source->size, display_size, dst->size);
    if (!kf_image_reserve(&renderer->thumbnail, size, format, err) ||
        !kf_convert(&renderer->downscaler, source, &region, &renderer->thumbnail, err))
        return false;
    blur_and_dim(&renderer->thumbnail);
    return kf_convert(&renderer->upscaler, &renderer->thumbnail, nullptr, dst, err);
}

void kf_background_renderer_release(kf_background_renderer *renderer)
{
    kf_converter_release(&renderer->downscaler);
    kf_converter_release(&renderer->upscaler);
    kf_image_release(&renderer->flattened);
    kf_image_release(&renderer->thumbnail);
}
