#include "text/pango_module.h"

#include "text/fonts.h"
#include "text/text_layout.h"
#include "util/limits.h"
#include "util/module.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <pthread.h>

static pthread_mutex_t pango_lock = PTHREAD_MUTEX_INITIALIZER;

static PangoLayout *create_layout(const kf_text_params *text, kf_error *err)
{
    constexpr int INITIAL_FONT_SIZE = 16; /* Pango needs a size to scale emoji bitmaps */
    if (strlen(text->text) > KF_MAX_TEXT_BYTES) {
        kf_fail(err, KF_ERR_INPUT, "%s: exceeds %d bytes; shorten it", text->name,
                KF_MAX_TEXT_BYTES);
        return nullptr;
    }
    g_autoptr(PangoLayout) layout = kf_create_text_layout(text->font, err);
    if (!layout)
        return nullptr;
    pango_layout_set_text(layout, text->text, -1);
    kf_set_font_size(layout, INITIAL_FONT_SIZE);
    return kf_check_glyphs(layout, text->name, err) ? g_steal_pointer(&layout) : nullptr;
}

static void add_box_path(cairo_t *cairo, const kf_text_geometry *geometry)
{
    const double radius = geometry->font_size * 0.3;
    const double left = geometry->box_x + radius;
    const double right = geometry->box_x + geometry->box_width - radius;
    const double top = geometry->box_y + radius;
    const double bottom = geometry->box_y + geometry->box_height - radius;
    cairo_arc(cairo, right, bottom, radius, 0, G_PI_2);
    cairo_arc(cairo, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(cairo, left, top, radius, G_PI, 3 * G_PI_2);
    cairo_arc(cairo, right, top, radius, 3 * G_PI_2, 2 * G_PI);
}

static kf_color make_gray(int level)
{
    return (kf_color){ { (uint8_t)level, (uint8_t)level, (uint8_t)level, UINT8_MAX } };
}

/* WCAG 2's relative luminance, plus the flare that its contrast ratio adds. */
static double get_luminance(kf_color color)
{
    static const double weights[KF_RGB] = { 0.2126, 0.7152, 0.0722 };
    double luminance = 0.05;
    for (int c = 0; c < KF_RGB; c++) {
        const double value = color.rgba[c] / 255.0;
        luminance +=
            weights[c] * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    return luminance;
}

static double get_contrast(kf_color a, kf_color b)
{
    const double ratio = get_luminance(a) / get_luminance(b);
    return fmax(ratio, 1 / ratio);
}

/* Returns black or white, just opaque enough for WCAG's 4.5:1 contrast over any image. */
static kf_color choose_box_color(kf_color text_color, int min_alpha)
{
    constexpr double min_contrast = 4.5;
    const bool is_black =
        get_contrast(text_color, make_gray(0)) > get_contrast(text_color, make_gray(UINT8_MAX));
    int alpha = min_alpha;
    while (alpha < UINT8_MAX &&
           get_contrast(text_color, make_gray(is_black ? UINT8_MAX - alpha : alpha)) < min_contrast)
        alpha++;
    kf_color color = make_gray(is_black ? 0 : UINT8_MAX);
    color.rgba[3] = (uint8_t)alpha;
    return color;
}

static kf_color choose_text_color(const kf_text_params *text)
{
    const uint8_t *background = text->background.rgba;
    const bool is_light =
        0.2126 * background[0] + 0.7152 * background[1] + 0.0722 * background[2] > 128;
    return kf_color_is_transparent(text->color) ? make_gray(is_light ? 0 : UINT8_MAX) : text->color;
}

static void set_source_color(cairo_t *cairo, kf_color color)
{
    const uint8_t *rgba = color.rgba;
    cairo_set_source_rgba(cairo, rgba[0] / 255.0, rgba[1] / 255.0, rgba[2] / 255.0,
                          rgba[3] / 255.0);
}

static void paint_text(cairo_t *cairo, PangoLayout *layout, const kf_text_params *text,
                       const kf_text_geometry *geometry)
{
    constexpr double min_title_contrast = 2;
    const bool has_background = !kf_color_is_transparent(text->background);
    const kf_color color = choose_text_color(text);
    set_source_color(cairo, text->background);
    if (has_background)
        cairo_paint(cairo);
    /* A --text may cover other text, such as a presentation's, so its box hides more. */
    enum { MIN_ALPHA = 153, MIN_TEXT_ALPHA = 217 };
    const bool is_text = text->overlay && text->overlay->kind == KF_OVERLAY_TEXT;
    set_source_color(cairo, choose_box_color(color, is_text ? MIN_TEXT_ALPHA : MIN_ALPHA));
    if (text->overlay || (has_background && !kf_color_is_transparent(text->color) &&
                          get_contrast(color, text->background) < min_title_contrast)) {
        add_box_path(cairo, geometry);
        cairo_fill(cairo);
    }
    cairo_translate(cairo, geometry->x, geometry->y);
    if (!text->overlay && !has_background) {
        /* Outline the text, because it may be composited over any colour. */
        pango_cairo_layout_path(cairo, layout);
        cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
        cairo_set_line_width(cairo, geometry->font_size * 0.1);
        cairo_stroke(cairo);
    }
    set_source_color(cairo, color);
    cairo_move_to(cairo, 0, 0);
    pango_cairo_show_layout(cairo, layout);
}

/* Cairo's pixels are premultiplied BGRA. */
static void unpremultiply_bgra(const kf_image *rgba)
{
    for (uint8_t *pixel = rgba->planes[0], *end = pixel + kf_image_get_data_size(rgba); pixel < end;
         pixel += KF_RGBA) {
        const unsigned alpha = pixel[3];
        const unsigned premultiplied[KF_RGB] = { pixel[2], pixel[1], pixel[0] };
        for (int c = 0; alpha && c < KF_RGB; c++)
            pixel[c] =
                (uint8_t)(alpha == UINT8_MAX ? premultiplied[c]
                                             : (premultiplied[c] * UINT8_MAX + alpha / 2) / alpha);
    }
}

/* Stacked diacritics and decorative fonts may draw outside the box. */
static kf_rect get_text_bounds(PangoLayout *layout, const kf_text_geometry *geometry)
{
    PangoRectangle ink;
    pango_layout_get_pixel_extents(layout, &ink, nullptr);
    ink.x += geometry->x;
    ink.y += geometry->y;
    const int left = MIN(ink.x, (int)floor(geometry->box_x));
    const int top = MIN(ink.y, (int)floor(geometry->box_y));
    const int right = MAX(ink.x + ink.width, (int)ceil(geometry->box_x + geometry->box_width));
    const int bottom = MAX(ink.y + ink.height, (int)ceil(geometry->box_y + geometry->box_height));
    return (kf_rect){ left, top, { right - left, bottom - top } };
}

static bool rasterize_layout(PangoLayout *layout, const kf_text_params *text,
                             const kf_text_geometry *geometry, const kf_canvas *canvas,
                             kf_image *rgba, kf_rect *window, kf_error *err)
{
    const kf_rect bounds =
        kf_canvas_map_rect(canvas, text->frame, get_text_bounds(layout, geometry));
    *window = text->overlay ? kf_canvas_get_overlay_window(canvas, bounds)
                            : (kf_rect){ .size = canvas->padded_size };
    if (!kf_image_reserve(rgba, window->size, kf_format_rgb(KF_RGBA, 8), err))
        return false;
    memset(rgba->planes[0], 0, kf_image_get_data_size(rgba));
    if (!*text->text && kf_color_is_transparent(text->background))
        return true;
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(rgba->planes[0], CAIRO_FORMAT_ARGB32, rgba->size.width,
                                            rgba->size.height, rgba->strides[0]);
    cairo_t *cairo = cairo_create(surface);
    cairo_translate(cairo, -window->x, -window->y);
    cairo_scale(cairo, (double)canvas->size.width / text->frame.width,
                (double)canvas->size.height / text->frame.height);
    paint_text(cairo, layout, text, geometry);
    const cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    unpremultiply_bgra(rgba);
    if (status == CAIRO_STATUS_NO_MEMORY)
        return kf_fail_memory(err);
    return status == CAIRO_STATUS_SUCCESS ||
           kf_fail(err, KF_ERR_OUTPUT, "%s: cannot be drawn (%s); try another --font", text->name,
                   cairo_status_to_string(status));
}

static bool draw_text(const kf_text_params *text, const kf_canvas *canvas, kf_image *rgba,
                      kf_rect *window, kf_error *err)
{
    pthread_mutex_lock(&pango_lock);
    PangoLayout *layout = create_layout(text, err);
    /* Only a centre can be outside the frame. */
    const bool needs_geometry = canvas || (text->overlay && text->overlay->position.is_center);
    kf_text_geometry geometry = {};
    const bool ok =
        layout && (!needs_geometry || kf_lay_out_text(layout, text, &geometry, err)) &&
        (!canvas || rasterize_layout(layout, text, &geometry, canvas, rgba, window, err));
    g_clear_object(&layout);
    pthread_mutex_unlock(&pango_lock);
    return ok;
}

static bool list_font_files(const kf_text_params *text, GPtrArray *paths, kf_error *err)
{
    pthread_mutex_lock(&pango_lock);
    PangoLayout *layout = create_layout(text, err);
    const bool ok = layout;
    if (ok)
        kf_list_layout_font_files(layout, paths);
    g_clear_object(&layout);
    pthread_mutex_unlock(&pango_lock);
    return ok;
}

KF_MODULE_EXPORT const kf_text_renderer kf_module_pango = { .draw = draw_text,
                                                            .list_font_files = list_font_files };
