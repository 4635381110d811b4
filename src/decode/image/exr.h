/* The OpenEXR header, by "OpenEXR File Layout". */
#pragma once

#include "decode/image/picture_header.h"

/* Also detects truncation, which libavcodec ignores. */
[[nodiscard]] bool kf_exr_read_header(GBytes *file, const char *name, kf_picture_header *header,
                                      kf_error *err);
