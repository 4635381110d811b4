#pragma once

#include "image/image.h"

/* Extends the colour of visible edge pixels a few pixels into transparent black. Lossy coding and
 * chroma subsampling would otherwise darken the edges. */
void kf_bleed_edges(const kf_image *rgba);
