#pragma once

#include "job/job.h"

/* The output frame that a source is fitted into. */
typedef struct kf_canvas {
    kf_size size;
    kf_size padded_size;    /* `size`, plus at most one replicated edge pixel per dimension */
    kf_pixel_format format; /* of a source's frames, with 8 or 16 bits */
    kf_fit fit;
    kf_focus focus;
    kf_background background;
    bool keeps_chroma_siting; /* of a rotated clip, because the sink reverses the rotation */
    bool keeps_pixel_aspect; /* its pixels have the shape of the only clip's, which is not square */
} kf_canvas;

typedef struct kf_rect {
    int x, y;
    kf_size size;
} kf_rect;

/* The position of a source on a canvas. */
typedef struct kf_placement {
    kf_size scaled; /* the whole source, after fitting */
    kf_rect crop;   /* the visible part of `scaled` */
    kf_rect window; /* the destination of `crop` on the canvas */
} kf_placement;

/* Centres the crop on the focus as far as the edges allow. KF_FOCUS_AUTO is treated as the
 * centre. */
kf_placement kf_canvas_get_placement(const kf_canvas *canvas, kf_size source_size);

/* Maps a rectangle in a frame of another size to the canvas pixels that it touches. */
kf_rect kf_canvas_map_rect(const kf_canvas *canvas, kf_size frame, kf_rect rect);

/* Returns the part of the padded frame in which an overlay at `bounds` is prepared. It starts on a
 * chroma sample, and has a margin for the chroma filter. It is never empty. */
kf_rect kf_canvas_get_overlay_window(const kf_canvas *canvas, kf_rect bounds);

/* Whether a picture of this format has to be composited over the background. */
static inline bool kf_canvas_needs_compositing(const kf_canvas *canvas, kf_pixel_format picture)
{
    return picture.channel_count == KF_RGBA && (canvas->background.kind == KF_BACKGROUND_BLUR ||
                                                !kf_color_is_transparent(canvas->background.color));
}
