#include "job/overlay_options.h"

#include <glib.h>

char *kf_format_overlay_name(const kf_overlay_options *overlay)
{
    enum { MAX_CHARACTERS = 30 };
    if (overlay->kind == KF_OVERLAY_IMAGE)
        return g_strconcat("--overlay ", overlay->content, nullptr);
    const glong length = g_utf8_strlen(overlay->content, -1);
    g_autofree char *prefix = g_utf8_substring(overlay->content, 0, MIN(length, MAX_CHARACTERS));
    return g_strdup_printf("--%s '%s%s'", overlay->kind == KF_OVERLAY_TEXT ? "text" : "caption",
                           prefix, length > MAX_CHARACTERS ? "..." : "");
}

int kf_get_overlay_margin(kf_size frame)
{
    enum { MARGIN_PERCENT = 4 };
    return (int)kf_divide_rounded((kf_int128)MIN(frame.width, frame.height) * MARGIN_PERCENT, 100);
}

double kf_get_overlay_height(const kf_overlay_options *overlay, kf_size frame)
{
    const double amount = kf_decimal_to_double(overlay->height.amount);
    return overlay->height.is_percent ? amount * frame.height / 100 : amount;
}

/* An overlay that is too large for the margins is centred. */
static bool place_on_axis(bool is_center, kf_decimal fraction, int length, int frame_length,
                          int margin, int *offset)
{
    const int free_length = frame_length - length - 2 * margin;
    /* The end is positive for any visible overlay, so halves always round up. */
    const int64_t end =
        is_center
            ? kf_divide_rounded(2 * (kf_int128)fraction * frame_length + (kf_int128)length * KF_ONE,
                                2 * (kf_int128)KF_ONE)
        : free_length < 0 ? (frame_length + length) / 2
                          : margin + free_length * fraction / KF_ONE + length;
    if (end <= 0 || end - length >= frame_length)
        return false;
    *offset = (int)(end - length);
    return true;
}

bool kf_place_overlay(const kf_overlay_options *overlay, kf_size size, kf_size frame, int *x,
                      int *y, kf_error *err)
{
    const kf_position position = overlay->position;
    const int margin = kf_get_overlay_margin(frame);
    if (place_on_axis(position.is_center, position.x, size.width, frame.width, margin, x) &&
        place_on_axis(position.is_center, position.y, size.height, frame.height, margin, y))
        return true;
    g_autofree char *name = kf_format_overlay_name(overlay);
    return kf_fail(err, KF_ERR_USAGE,
                   "%s: is outside the frame at --position %.9g,%.9g; give fractions from 0 to 1",
                   name, kf_decimal_to_double(position.x), kf_decimal_to_double(position.y));
}
