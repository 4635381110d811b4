#include "job/canvas.h"

#include "job/geometry.h"

#include <glib.h>
#include <math.h>

static int get_crop_offset(int scaled, int visible, kf_decimal focus)
{
    const int64_t centered = (int64_t)((2 * (kf_int128)focus * scaled / KF_ONE - visible) / 2);
    return (int)CLAMP(centered, 0, scaled - visible);
}

kf_placement kf_canvas_get_placement(const kf_canvas *canvas, kf_size source_size)
{
    const kf_size frame = canvas->size;
    const kf_size scaled = kf_fit_size(source_size, frame, canvas->fit);
    const kf_size visible = { MIN(scaled.width, frame.width), MIN(scaled.height, frame.height) };
    const bool is_point = canvas->focus.kind == KF_FOCUS_POINT;
    return (kf_placement){
        .scaled = scaled,
        .crop = { get_crop_offset(scaled.width, visible.width,
                                  is_point ? canvas->focus.x : KF_ONE / 2),
                  get_crop_offset(scaled.height, visible.height,
                                  is_point ? canvas->focus.y : KF_ONE / 2),
                  visible },
        .window = { (frame.width - visible.width) / 2, (frame.height - visible.height) / 2,
                    visible },
    };
}

static void scale_interval(int *start, int *length, int numerator, int denominator)
{
    const int end = (int)ceil((double)(*start + *length) * numerator / denominator);
    *start = (int)floor((double)*start * numerator / denominator);
    *length = end - *start;
}

kf_rect kf_canvas_map_rect(const kf_canvas *canvas, kf_size frame, kf_rect rect)
{
    scale_interval(&rect.x, &rect.size.width, canvas->size.width, frame.width);
    scale_interval(&rect.y, &rect.size.height, canvas->size.height, frame.height);
    return rect;
}

static void expand_interval(int *start, int *length, int frame_length)
{
    enum { MARGIN = 8 };
    const int end = *start + *length;
    *start = CLAMP(*start - MARGIN, 0, frame_length - 1) / 2 * 2;
    *length = MIN((MAX(end, *start) + MARGIN + 1) / 2 * 2, frame_length) - *start;
}

kf_rect kf_canvas_get_overlay_window(const kf_canvas *canvas, kf_rect bounds)
{
    expand_interval(&bounds.x, &bounds.size.width, canvas->padded_size.width);
    expand_interval(&bounds.y, &bounds.size.height, canvas->padded_size.height);
    return bounds;
}
