/* Reads tags from EXIF data and from TIFF files, which have the same structure. */
#pragma once

#include <glib.h>

typedef enum kf_exif_tag {
    KF_EXIF_DESCRIPTION = 0x010e,
    KF_EXIF_MAKE = 0x010f,
    KF_EXIF_MODEL = 0x0110,
    KF_EXIF_XMP = 0x02bc,
    KF_EXIF_DATE_TIME_ORIGINAL = 0x9003,
    KF_EXIF_DATE_TIME_DIGITIZED = 0x9004,
    KF_EXIF_OFFSET_TIME_ORIGINAL = 0x9011,
    KF_EXIF_OFFSET_TIME_DIGITIZED = 0x9012,
    KF_EXIF_SUBSEC_TIME_ORIGINAL = 0x9291,
} kf_exif_tag;

/* Returns the value of an ASCII or byte tag, or nullptr. `exif` may be nullptr. */
GBytes *kf_exif_get_bytes(GBytes *exif, kf_exif_tag tag);

/* Returns 1 to 8. */
int kf_exif_get_orientation(GBytes *exif);
