/* --antialiasing: distinguishes edge antialiasing from other differences. */
#pragma once

#include "compare/metric/difference.h"

/* Marks in *map each pixel of `box` that is more than `tolerance` 8-bit levels apart only because
 * an edge or a thin stroke moved by less than a pixel. */
void kf_mark_antialiasing(const kf_image *a, const kf_image *b, kf_pixel_box box, int tolerance,
                          const kf_exclusion_map *map);
