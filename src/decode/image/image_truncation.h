#pragma once

#include "format/image/image_format.h"

/* Detects truncation without decoding: some decoders accept partial data, and a crop may never read
 * the missing part. PNG, JPEG and TIFF are checked when their headers are read. */
bool kf_is_truncated(GBytes *file, kf_image_format image_format);

bool kf_jpeg_has_end_marker(GBytes *file);
int kf_gif_count_frames(GBytes *file);
