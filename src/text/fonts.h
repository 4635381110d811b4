/* Font lookup for Pango. Private to the pango module. */
#pragma once

#include "util/error.h"

#include <pango/pango.h>

/* Creates an empty layout. `font` is a name, a path, or nullptr for the system sans-serif. Layouts
 * share fonts, so only one thread at a time may use any layout. */
[[nodiscard]] PangoLayout *kf_create_text_layout(const char *font, kf_error *err);

/* Fails if a character in `layout` has no glyph. */
[[nodiscard]] bool kf_check_glyphs(PangoLayout *layout, const char *name, kf_error *err);

/* Appends a copy of the path of each font that `layout` uses, unless `paths` has it. */
void kf_list_layout_font_files(PangoLayout *layout, GPtrArray *paths);
