/* Groups the changed pixels of an image into regions. */
#pragma once

#include "compare/metric/difference.h"

#include <glib.h>

typedef struct kf_changed_region {
    kf_pixel_box box;
    int peak_weight, peak_x, peak_y; /* the pixel with the largest weight; 0 if there is none */
} kf_changed_region;

/* The changed pixels in each square cell of an image. */
typedef struct kf_region_grid {
    int column_count, row_count;
    kf_changed_region *cells;
} kf_region_grid;

kf_region_grid kf_region_grid_create(kf_size image_size);
/* `weight` must be positive. */
void kf_region_grid_add_pixel(kf_region_grid *grid, int x, int y, int weight);
/* Frees the grid. Returns at most `max_count` kf_changed_region, top first, that together contain
 * every added pixel. */
GArray *kf_region_grid_finish(kf_region_grid *grid, guint max_count);
