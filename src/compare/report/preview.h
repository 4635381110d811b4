/* Draws RGB previews for the report. Each function fills *preview, reusing its memory, with
 * `region` downscaled by the factor `downscale`. */
#pragma once

#include "compare/report/changed_regions.h"

/* The smallest downscale factor that keeps a preview within the size limit. */
int kf_preview_get_downscale(kf_size size);

/* Uses a box filter, and composites transparency over a checkerboard. */
[[nodiscard]] bool kf_preview_draw_image(const kf_image *image, kf_pixel_box region, int downscale,
                                         kf_image *preview, kf_error *err);

/* Two normalised images, which may differ in size. */
typedef struct kf_difference_preview {
    const kf_image *a, *b;
    kf_size common;                     /* the intersection of both sizes */
    const kf_exclusion_map *exclusions; /* may be null */
    int tolerance, largest_delta;       /* in 16 bits */
    kf_region_grid *region_grid;        /* receives the changed pixels; may be null */
} kf_difference_preview;

/* Each block shows its largest delta, so that one differing pixel stays visible: black if equal,
 * else red to yellow by delta. Magenta is outside one image, blue is ignored, and green is
 * antialiasing. */
[[nodiscard]] bool kf_preview_draw_difference(const kf_difference_preview *difference,
                                              kf_pixel_box region, int downscale, kf_image *preview,
                                              kf_error *err);
/* Downscales a whole difference preview, with the same rule for each block. */
[[nodiscard]] bool kf_preview_downscale_difference(const kf_image *source, int downscale,
                                                   kf_image *preview, kf_error *err);
