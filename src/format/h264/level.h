/* The levels of Annex A, which state the decoder resources that a stream needs. */
#pragma once

#include "image/image.h"

#include <glib.h>

/* Few players support this level_idc and those above it. */
constexpr int KF_H264_FIRST_RARE_LEVEL = 60;
constexpr int KF_H264_MAX_LEVEL = 62;

/* Returns the lowest level_idc that allows the stream, or 0 if none does. `packet_sizes` has an int
 * for each packet in decoding order, and may be null. */
int kf_h264_find_level(kf_size size, kf_pixel_format format, double fps,
                       const GArray *packet_sizes);
