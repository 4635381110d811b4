#pragma once

#include <stdint.h>

/* An sRGB colour: either opaque, or transparent with all channels 0. */
typedef struct kf_color {
    uint8_t rgba[4];
} kf_color;

static inline bool kf_color_is_transparent(kf_color color)
{
    return color.rgba[3] == 0;
}

/* Parses #rgb, #rrggbb, rrggbb, 0xrrggbb, a CSS name or "transparent", case-insensitively. */
bool kf_parse_color(const char *text, kf_color *color);
