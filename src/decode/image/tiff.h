/* TIFF features that libvips lacks, implemented with libtiff. Private to the vips module. */
#pragma once

#include "decode/image/vips_open.h"

/* Sets the header's depth and pixel aspect. Rejects unsupported compression and truncation, even of
 * the last tag, which may be the ICC profile. */
[[nodiscard]] bool kf_tiff_probe(GBytes *file, const char *name, kf_picture_header *header,
                                 kf_error *err);

/* Decodes a tiled planar TIFF, which libvips cannot read. Returns nullptr for other files. */
VipsImage *kf_tiff_decode_tiled_planes(GBytes *file);

/* After some errors libtiff continues with invalid rows, so errors are counted per thread. */
void kf_tiff_install_error_handler(void);
unsigned kf_tiff_get_error_count(void);
