#pragma once

#include <glib.h>

/* Returns a copy of a JPEG or PNG file without the Exif, XMP, IPTC and text blocks, which can hold
 * a location or a serial number. Any other file is copied unchanged. */
[[nodiscard]] GByteArray *kf_strip_private_metadata(GBytes *file);
