/* HEIF features that libheif lacks, or lacked until recently. */
#pragma once

#include "image/light_levels.h"

#include <glib.h>

/* Since iOS 18, a photo's metadata, mattes and thumbnail reference both it and its HDR version,
 * which libheif before 1.18 rejects. Returns the file with one target per reference. */
GBytes *kf_heif_patch_references(GBytes *file);

/* Returns the first property of `type`, for any item, or nullptr. */
GBytes *kf_heif_find_property(GBytes *file, const char type[4]);

/* Returns the first extent of the item at `index` in the iloc box, or nullptr. */
GBytes *kf_heif_get_item_data(GBytes *file, int index);

kf_light_levels kf_heif_get_light_levels(GBytes *file);

/* Returns pixel width / height after rotation, or 0 if unspecified. */
double kf_heif_get_pixel_aspect(GBytes *file);
