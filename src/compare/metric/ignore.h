/* --ignore: the regions of every frame that are not compared. */
#pragma once

#include "compare/metric/difference.h"

#include <glib.h>

/* Returns an array of kf_pixel_box. `values` is null or null-terminated. Appends an allocated copy
 * of each mask's path to `masks`. */
[[nodiscard]] GArray *kf_ignore_read(const char *const *values, GPtrArray *masks, kf_error *err);

/* Resets *map for a frame of `size`, with only `boxes` excluded. */
[[nodiscard]] bool kf_ignore_build_map(const GArray *boxes, kf_size size, kf_exclusion_map *map,
                                       kf_error *err);

/* Fails with a usage error if `boxes` cover every pixel of a frame of `size`. `name` identifies the
 * frame in the message. May overwrite *map. */
[[nodiscard]] bool kf_ignore_check_coverage(const GArray *boxes, kf_size size, const char *name,
                                            kf_exclusion_map *map, kf_error *err);
