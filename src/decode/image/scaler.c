#include "decode/image/scaler.h"

#include "image/composite.h"

#include <glib.h>

/* `composed` must already contain the background. */
static void composite_centered(const kf_canvas *canvas, const kf_image *source,
                               const kf_image *composed)
{
    const kf_size size = canvas->size;
    const kf_image window =
        kf_image_get_view(composed, (size.width - source->size.width) / 2,
                          (size.height - source->size.height) / 2, source->size);
    kf_composite(&window, source, kf_canvas_needs_compositing(canvas, source->format));
    kf_image_replicate_edges(composed, size);
}

bool kf_canvas_place(const kf_canvas *canvas, kf_image *image, kf_error *err)
{
    /* Renderers often write alpha that is all opaque. */
    if (canvas->format.channel_count == KF_RGB)
        kf_image_normalize(image);
    if (!kf_canvas_needs_compositing(canvas, image->format) &&
        image->format.channel_count == canvas->format.channel_count &&
        kf_size_equal(image->size, canvas->size) && kf_size_equal(image->size, canvas->padded_size))
        return true;
    kf_image composed = { 0 };
    kf_background_renderer background_renderer = { 0 };
    const bool ok = kf_image_reserve(&composed, canvas->padded_size,
                                     kf_canvas_get_interleaved_format(canvas), err) &&
                    kf_background_draw(&background_renderer, canvas->background, image, image->size,
                                       &composed, err);
    if (ok)
        composite_centered(canvas, image, &composed);
    kf_background_renderer_release(&background_renderer);
    kf_image_release(image);
    *image = composed;
    return ok;
}

bool kf_scaler_draw_layer(kf_scaler *scaler, const kf_canvas *canvas, const kf_image *background,
                          const kf_image *frame, kf_error *err)
{
    if (!kf_image_copy(&scaler->composed, background, err))
        return false;
    composite_centered(canvas, &scaler->layer, &scaler->composed);
    return kf_convert(&scaler->converter, &scaler->composed, nullptr, frame, err);
}

static kf_rect make_rect(int left, int top, int right, int bottom)
{
    return (kf_rect){ left, top, { right - left, bottom - top } };
}

/* `rect` is in samples of that plane. */
static void average_samples(const kf_image *frame, const kf_image *background, int plane,
                            kf_rect rect)
{
    for (int y = rect.y; y < rect.y + rect.size.height; y++) {
        uint8_t *dst = kf_image_get_row(frame, plane, y);
        const uint8_t *src = kf_image_get_row(background, plane, y);
        for (int x = rect.x; x < rect.x + rect.size.width; x++) {
            if (frame->format.depth > 8)
                ((uint16_t *)dst)[x] =
                    (uint16_t)((((uint16_t *)dst)[x] + ((const uint16_t *)src)[x] + 1) / 2);
            else
                dst[x] = (uint8_t)((dst[x] + src[x] + 1) / 2);
        }
    }
}

static void copy_samples(const kf_image *frame, const kf_image *background, int plane, kf_rect rect)
{
    const size_t step = kf_image_get_pixel_step(frame);
    const size_t offset = (size_t)rect.x * step;
    for (int y = rect.y; rect.size.width && y < rect.y + rect.size.height; y++)
        memcpy(kf_image_get_row(frame, plane, y) + offset,
               kf_image_get_row(background, plane, y) + offset, (size_t)rect.size.width * step);
}

/* Converts `window` to plane samples, rounding outwards if `includes_partial`, else inwards. */
static kf_rect scale_window(kf_rect window, kf_size subsampling, bool includes_partial)
{
    const int width = subsampling.width;
    const int height = subsampling.height;
    return make_rect((window.x + (includes_partial ? 0 : width - 1)) / width,
                     (window.y + (includes_partial ? 0 : height - 1)) / height,
                     (window.x + window.size.width + (includes_partial ? width - 1 : 0)) / width,
                     (window.y + window.size.height + (includes_partial ? height - 1 : 0)) /
                         height);
}

static kf_size get_subsampling(kf_pixel_format format, int plane)
{
    const bool is_chroma = plane == 1 || plane == 2;
    return (kf_size){ is_chroma && format.layout >= KF_YUV422 ? 2 : 1,
                      is_chroma && format.layout == KF_YUV420 ? 2 : 1 };
}

/* Applies `draw` to the four strips between two rectangles. The corners are in two strips each. */
static void draw_border(const kf_image *frame, const kf_image *background, int plane, kf_rect outer,
                        kf_rect inner, typeof(copy_samples) *draw)
{
    const int right = outer.x + outer.size.width;
    const int bottom = outer.y + outer.size.height;
    const kf_rect strips[] = { make_rect(outer.x, outer.y, right, inner.y),
                               make_rect(outer.x, outer.y, inner.x, bottom),
                               make_rect(inner.x + inner.size.width, outer.y, right, bottom),
                               make_rect(outer.x, inner.y + inner.size.height, right, bottom) };
    for (size_t i = 0; i < G_N_ELEMENTS(strips); i++)
        draw(frame, background, plane, strips[i]);
}

static void draw_bars(const kf_image *frame, const kf_image *background, kf_rect window)
{
    for (int plane = 0; plane < kf_format_get_plane_count(frame->format); plane++) {
        const kf_size subsampling = get_subsampling(frame->format, plane);
        const kf_rect plane_rect = { .size = kf_image_get_plane_size(frame, plane) };
        const kf_rect touched = scale_window(window, subsampling, true);
        const kf_rect covered = scale_window(window, subsampling, false);
        draw_border(frame, background, plane, plane_rect, touched, copy_samples);
        draw_border(frame, background, plane, touched, covered, average_samples);
    }
}

bool kf_scaler_draw_region(kf_scaler *scaler, const kf_canvas *canvas, const kf_image *source,
                           kf_region region, kf_rect window, const kf_image *background,
                           const kf_image *frame, kf_error *err)
{
    /* Extend the window over adjacent padding, then align it to whole chroma samples. */
    const int right = window.x + window.size.width;
    const int bottom = window.y + window.size.height;
    const kf_rect padded =
        make_rect(window.x, window.y, right == canvas->size.width ? frame->size.width : right,
                  bottom == canvas->size.height ? frame->size.height : bottom);
    const kf_size subsampling = get_subsampling(frame->format, 1);
    const kf_rect chroma = scale_window(padded, subsampling, true);
    const kf_rect drawn = { chroma.x * subsampling.width,
                            chroma.y * subsampling.height,
                            { chroma.size.width * subsampling.width,
                              chroma.size.height * subsampling.height } };
    const double scale_x = region.width / window.size.width;
    const double scale_y = region.height / window.size.height;
    region.x += scale_x * (drawn.x - window.x);
    region.y += scale_y * (drawn.y - window.y);
    region.width += scale_x * (drawn.size.width - window.size.width);
    region.height += scale_y * (drawn.size.height - window.size.height);
    const kf_image view = kf_image_get_view(frame, drawn.x, drawn.y, drawn.size);
    if (!kf_convert(&scaler->converter, source, &region, &view, err))
        return false;
    if (!kf_size_equal(padded.size, frame->size))
        draw_bars(frame, background, padded);
    return true;
}

static bool draw_background(kf_scaler *scaler, const kf_canvas *canvas, const kf_image *source,
                            kf_size display_size, kf_pixel_format format, kf_error *err)
{
    if (canvas->background.kind != KF_BACKGROUND_BLUR &&
        kf_format_equal(scaler->background.format, format))
        return true;
    return kf_image_reserve(&scaler->background, canvas->padded_size, format, err) &&
           kf_background_draw(&scaler->background_renderer, canvas->background, source,
                              display_size, &scaler->background, err);
}

bool kf_scaler_fit(kf_scaler *scaler, const kf_canvas *canvas, const kf_image *source,
                   kf_size display_size, const kf_image *frame, kf_error *err)
{
    const kf_placement placement = kf_canvas_get_placement(canvas, display_size);
    const double width = source->size.width;
    const double height = source->size.height;
    const kf_region region = { width * placement.crop.x / placement.scaled.width,
                               height * placement.crop.y / placement.scaled.height,
                               width * placement.crop.size.width / placement.scaled.width,
                               height * placement.crop.size.height / placement.scaled.height };
    if (!kf_canvas_needs_compositing(canvas, source->format))
        return (kf_size_equal(placement.window.size, canvas->size) ||
                draw_background(scaler, canvas, source, display_size, frame->format, err)) &&
               kf_scaler_draw_region(scaler, canvas, source, region, placement.window,
                                     &scaler->background, frame, err);
    kf_image *layer = &scaler->layer;
    return kf_image_reserve(layer, placement.window.size,
                            kf_format_rgb(KF_RGBA, canvas->format.depth), err) &&
           kf_convert(&scaler->layer_converter, source, &region, layer, err) &&
           draw_background(scaler, canvas, layer, layer->size,
                           kf_canvas_get_interleaved_format(canvas), err) &&
           kf_scaler_draw_layer(scaler, canvas, &scaler->background, frame, err);
}

void kf_scaler_release(kf_scaler *scaler)
{
    kf_converter_release(&scaler->converter);
    kf_converter_release(&scaler->layer_converter);
    kf_background_renderer_release(&scaler->background_renderer);
    kf_image_release(&scaler->background);
    kf_image_release(&scaler->layer);
    kf_image_release(&scaler->composed);
}
