/* Supplemental enhancement information, which H.264 (7.3.2.3) and HEVC (7.3.5) share. Only the
 * size of the NAL unit header differs. */
#pragma once

#include "util/span.h"

typedef enum kf_sei_type {
    KF_SEI_BUFFERING_PERIOD = 0,
    KF_SEI_PIC_TIMING = 1,
    KF_SEI_PAN_SCAN_RECT = 2,
    KF_SEI_USER_DATA_REGISTERED = 4,
    KF_SEI_USER_DATA_UNREGISTERED = 5,
    KF_SEI_RECOVERY_POINT = 6,
    KF_SEI_FILM_GRAIN_CHARACTERISTICS = 19,
    KF_SEI_FRAME_PACKING_ARRANGEMENT = 45,
    KF_SEI_DISPLAY_ORIENTATION = 47,
    KF_SEI_ACTIVE_PARAMETER_SETS = 129,
    KF_SEI_DECODED_PICTURE_HASH = 132,
    KF_SEI_MASTERING_DISPLAY_COLOUR_VOLUME = 137,
    KF_SEI_CONTENT_LIGHT_LEVEL_INFO = 144,
    KF_SEI_ALTERNATIVE_TRANSFER_CHARACTERISTICS = 147,
    KF_SEI_AMBIENT_VIEWING_ENVIRONMENT = 148,
    KF_SEI_EQUIRECTANGULAR_PROJECTION = 150,
    KF_SEI_CUBEMAP_PROJECTION = 151,
} kf_sei_type;

/* The ITU-T T.35 codes that start registered user data. */
#define KF_CAPTIONS_T35_PREFIX "\xb5\0\x31GA94"
#define KF_HDR10_PLUS_T35_PREFIX "\xb5\0\x3c\0\1\4"

/* Appends a message to the NAL unit *sei. If that is null, it is created with `header`. */
void kf_sei_append(GByteArray **sei, kf_span header, size_t type, kf_span payload);

/* Returns a new SEI NAL unit with only the messages that affect decoding or display, or null if
 * `nal` has none. Cameras store locations and serial numbers in the others. */
[[nodiscard]] GByteArray *kf_sei_filter(kf_span nal, size_t header_size);
/* Appends `nal` to an MP4 sample, after kf_sei_filter unless `keeps_all`. */
void kf_sei_copy_to_sample(GByteArray *sample, kf_span nal, size_t header_size, bool keeps_all);
/* Appends to *sei the messages of `nal` that describe the display of the whole stream. */
void kf_sei_collect_static(GByteArray **sei, kf_span nal, size_t header_size);
