/* Reads display tags from a PNG's ancillary chunks. */
#pragma once

#include "decode/image/picture_header.h"

/* Colour space priority: cICP, iCCP, sRGB, then gAMA and cHRM. Decodes no pixels, but detects
 * truncation. */
[[nodiscard]] bool kf_png_read_metadata(GBytes *file, const char *name, kf_picture_header *header,
                                        kf_error *err);
