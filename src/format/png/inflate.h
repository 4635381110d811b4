#pragma once

#include "image/image.h"

#include <glib.h>

/* Fast path for non-interlaced 8-bit RGB and RGBA, using ISA-L: several times faster than libpng
 * with zlib. `image` must have the file's size and channel count. Returns false on any
 * irregularity; the caller then falls back to libpng. */
bool kf_png_inflate(GBytes *file, kf_image *image);
