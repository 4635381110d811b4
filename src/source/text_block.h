/* A title, a caption or a --text, ready for the pango module. */
#pragma once

#include "source/source.h"
#include "text/text_params.h"

typedef struct kf_text_block {
    char *text; /* with its escapes and placeholders expanded; may be empty */
    char *name;
    kf_text_params params; /* without the frame size */
} kf_text_block;

/* Takes the placeholders from `input`. If `overlay` is nullptr, the text is that input's title. */
kf_text_block kf_text_block_create(const kf_job *job, const kf_input *input,
                                   const kf_overlay_options *overlay);
void kf_text_block_release(kf_text_block *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_text_block, kf_text_block_release)

/* Validates the glyphs and the position. A title needs no `frame`. */
[[nodiscard]] bool kf_text_block_check(const kf_text_block *block, kf_size frame, kf_error *err);

/* Lays the text out in `frame`, and renders it as kf_text_renderer.draw does. */
[[nodiscard]] bool kf_text_block_draw(const kf_text_block *block, kf_size frame,
                                      const kf_canvas *canvas, kf_image *rgba, kf_rect *window,
                                      kf_error *err);

/* Appends a copy of the path of each font that the text uses, unless `paths` has it. */
[[nodiscard]] bool kf_text_block_list_font_files(const kf_text_block *block, GPtrArray *paths,
                                                 kf_error *err);
