/* Finds the parts of an SVG that librsvg omits without reporting an error. */
#pragma once

#include <glib.h>

typedef struct kf_svg_resources {
    char *external_link; /* the first file or URL that affects the picture, or nullptr; owned */
    bool has_web_fonts;  /* and text */
    bool has_html_text;  /* in a foreignObject that has no alternative */
} kf_svg_resources;

/* Opens no file and no URL. Returns false if `file` is not XML. */
[[nodiscard]] bool kf_svg_scan_resources(GBytes *file, kf_svg_resources *resources);
