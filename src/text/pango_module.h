/* The "pango" module, which renders text. Thread-safe. */
#pragma once

#include "image/image.h"
#include "job/canvas.h"
#include "text/text_params.h"

#include <glib.h>

typedef struct kf_text_renderer {
    /* Renders into 8-bit RGBA, scaled from the text's frame to the canvas. The image covers
     * *window: the padded frame for a title, else the text's part of it. If `canvas` is nullptr,
     * only checks that the fonts have every glyph, and that the text is in the frame. */
    bool (*draw)(const kf_text_params *text, const kf_canvas *canvas, kf_image *rgba,
                 kf_rect *window, kf_error *err);
    /* Appends a copy of the path of each font that the text uses, unless `paths` has it. */
    bool (*list_font_files)(const kf_text_params *text, GPtrArray *paths, kf_error *err);
} kf_text_renderer;
