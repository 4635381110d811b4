/* Sizes, wraps and positions text. Private to the pango module. */
#pragma once

#include "text/text_params.h"
#include "util/error.h"

#include <pango/pango.h>

typedef struct kf_text_geometry {
    double font_size;                           /* in pixels */
    int x, y;                                   /* the layout's origin in the frame */
    double box_x, box_y, box_width, box_height; /* the text with its padding */
} kf_text_geometry;

void kf_set_font_size(PangoLayout *layout, double pixels);

/* Sets the layout's font size, width and alignment. Fails if the text is outside the frame. */
[[nodiscard]] bool kf_lay_out_text(PangoLayout *layout, const kf_text_params *text,
                                   kf_text_geometry *geometry, kf_error *err);
