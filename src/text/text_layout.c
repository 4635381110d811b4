#include "text/text_layout.h"

#include <math.h>

/* The padding on each side of the text, in font sizes. */
constexpr double PADDING_X = 0.5;
constexpr double PADDING_Y = 0.2;

/* In pixels. */
typedef struct text_limits {
    double font_size, width, height;
    bool includes_padding;
} text_limits;

void kf_set_font_size(PangoLayout *layout, double pixels)
{
    g_autoptr(PangoFontDescription) size = pango_font_description_new();
    pango_font_description_set_absolute_size(size, pixels * PANGO_SCALE);
    pango_layout_set_font_description(layout, size);
}

/* Returns the line height of the main font, in font sizes. An empty line has no fallback font. */
static double measure_line_height(PangoLayout *layout)
{
    constexpr double FONT_SIZE = 256;
    g_autoptr(PangoLayout) empty = pango_layout_new(pango_layout_get_context(layout));
    kf_set_font_size(empty, FONT_SIZE);
    int height = 0;
    pango_layout_get_size(empty, nullptr, &height);
    return fmax(pango_units_to_double(height) / FONT_SIZE, 0.5);
}

/* Returns the length that fits between the margins. Around a centre that is close to an edge, a
 * narrow column would be illegible, so there the text may cross the margin. */
static double get_available_length(bool is_center, kf_decimal fraction, int frame_length,
                                   int margin)
{
    const double center = is_center ? kf_decimal_to_double(fraction) : 0.5;
    return fmax(2 * (fmin(center, 1 - center) * frame_length - margin), frame_length / 4.0);
}

static text_limits get_limits(PangoLayout *layout, const kf_text_params *text)
{
    const kf_size frame = text->frame;
    const double shorter_side = MIN(frame.width, frame.height);
    if (!text->overlay)
        return (text_limits){ shorter_side * (1.0 / 9), frame.width * 0.8, frame.height * 0.8,
                              false };
    if (text->overlay->kind == KF_OVERLAY_CAPTION)
        return (text_limits){ shorter_side * (1.0 / 22), frame.width * 0.84, frame.height * 0.3,
                              false };
    const kf_position position = text->overlay->position;
    const int margin = kf_get_overlay_margin(frame);
    return (text_limits){
        fmin(kf_get_overlay_height(text->overlay, frame), frame.height) /
            measure_line_height(layout),
        get_available_length(position.is_center, position.x, frame.width, margin),
        get_available_length(position.is_center, position.y, frame.height, margin), true
    };
}

/* Shrinks the text until it fits, and returns the font size in pixels. Breaks a word only if it is
 * still too long at half the default size. */
static double fit_text(PangoLayout *layout, text_limits limits)
{
    constexpr double shrink_factor = 0.92;
    constexpr double min_font_size = 1;
    double font_size = MAX(limits.font_size, min_font_size);
    for (;;) {
        /* The padded size is rounded up to whole pixels. */
        const double width =
            limits.width - (limits.includes_padding ? 2 * PADDING_X * font_size + 3 : 0);
        const double height =
            limits.height - (limits.includes_padding ? 2 * PADDING_Y * font_size + 1 : 0);
        kf_set_font_size(layout, font_size);
        pango_layout_set_width(layout, (int)(fmax(width, 0) * PANGO_SCALE));
        pango_layout_set_wrap(layout, font_size > limits.font_size / 2 ? PANGO_WRAP_WORD
                                                                       : PANGO_WRAP_WORD_CHAR);
        kf_size size;
        pango_layout_get_pixel_size(layout, &size.width, &size.height);
        if ((size.width <= width + 1 && size.height <= height) ||
            font_size * shrink_factor < min_font_size)
            return font_size;
        font_size *= shrink_factor;
    }
}

/* Finds the narrowest width with the same line count, so that the last line is not a single word.
 */
static void balance_lines(PangoLayout *layout)
{
    const int line_count = pango_layout_get_line_count(layout);
    int sufficient_width = pango_layout_get_width(layout);
    if (!pango_layout_is_wrapped(layout) || pango_layout_get_wrap(layout) != PANGO_WRAP_WORD)
        return;
    for (int insufficient_width = 0; sufficient_width - insufficient_width > PANGO_SCALE;) {
        const int width = (sufficient_width + insufficient_width) / 2;
        pango_layout_set_width(layout, width);
        int used_width = 0;
        pango_layout_get_size(layout, &used_width, nullptr);
        const bool fits = used_width <= width && pango_layout_get_line_count(layout) == line_count;
        *(fits ? &sufficient_width : &insufficient_width) = width;
    }
    pango_layout_set_width(layout, sufficient_width);
}

/* Pango swaps left and right in a right-to-left paragraph. */
static PangoAlignment choose_alignment(PangoLayout *layout, kf_position position)
{
    if (position.is_center || position.x == KF_ONE / 2)
        return PANGO_ALIGN_CENTER;
    const bool is_right_to_left =
        pango_layout_get_line_readonly(layout, 0)->resolved_dir == PANGO_DIRECTION_RTL;
    return is_right_to_left || position.x == 0 ? PANGO_ALIGN_LEFT : PANGO_ALIGN_RIGHT;
}

static bool place_text(PangoLayout *layout, const kf_text_params *text, kf_text_geometry *geometry,
                       kf_error *err)
{
    const kf_position position = text->overlay->position;
    balance_lines(layout);
    pango_layout_set_alignment(layout, choose_alignment(layout, position));
    PangoRectangle extents;
    pango_layout_get_pixel_extents(layout, nullptr, &extents);
    const int padding_x = (int)(PADDING_X * geometry->font_size);
    const int padding_y = (int)(PADDING_Y * geometry->font_size);
    const kf_size size = { extents.width + 2 * padding_x, extents.height + 2 * padding_y };
    int x = 0;
    int y = 0;
    if (!kf_place_overlay(text->overlay, size, text->frame, &x, &y, err))
        return false;
    *geometry = (kf_text_geometry){
        geometry->font_size, x + padding_x - extents.x, y + padding_y, x, y, size.width, size.height
    };
    return true;
}

bool kf_lay_out_text(PangoLayout *layout, const kf_text_params *text, kf_text_geometry *geometry,
                     kf_error *err)
{
    constexpr double caption_bottom_margin = 0.07;
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    const double font_size = geometry->font_size = fit_text(layout, get_limits(layout, text));
    if (text->overlay && text->overlay->kind == KF_OVERLAY_TEXT)
        return place_text(layout, text, geometry, err);
    PangoRectangle extents;
    pango_layout_get_pixel_extents(layout, nullptr, &extents);
    const int left = (text->frame.width - extents.width) / 2;
    const int top = text->overlay
                        ? (int)(text->frame.height * (1 - caption_bottom_margin)) - extents.height
                        : (text->frame.height - extents.height) / 2;
    *geometry = (kf_text_geometry){ .font_size = font_size,
                                    .x = left - extents.x,
                                    .y = top,
                                    .box_x = left - PADDING_X * font_size,
                                    .box_y = top - PADDING_Y * font_size,
                                    .box_width = extents.width + 2 * PADDING_X * font_size,
                                    .box_height = extents.height + 2 * PADDING_Y * font_size };
    return true;
}
