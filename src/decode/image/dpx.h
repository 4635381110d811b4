/* The DPX header, by SMPTE ST 268. */
#pragma once

#include "decode/image/picture_header.h"

[[nodiscard]] bool kf_dpx_read_header(GBytes *file, const char *name, kf_picture_header *header,
                                      kf_error *err);

/* Whether the header declares printing density or logarithmic samples. */
bool kf_dpx_is_logarithmic(GBytes *file);
