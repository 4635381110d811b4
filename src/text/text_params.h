#pragma once

#include "job/color.h"
#include "job/overlay_options.h"

/* A text and its style. */
typedef struct kf_text_params {
    const char *text;                  /* plain UTF-8, never markup */
    const char *font;                  /* a name, a path, or nullptr */
    const char *name;                  /* used in error messages */
    const kf_overlay_options *overlay; /* nullptr for a title */
    kf_size frame;
    kf_color color;      /* if transparent, black or white, whichever suits the background */
    kf_color background; /* of the whole frame */
} kf_text_params;
