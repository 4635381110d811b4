/* NAL unit framing and emulation prevention, which H.264 and HEVC share. A "NAL unit" includes its
 * header and its emulation prevention bytes. An "RBSP" here includes the header too. */
#pragma once

#include "util/span.h"

/* Values of `length_size`: start codes, and the length prefix that we write to MP4. */
enum { KF_NAL_ANNEX_B = 0, KF_NAL_LENGTH_SIZE = 4 };

typedef struct kf_nal_reader {
    kf_span rest;
    unsigned length_size; /* from 1 to 4, or KF_NAL_ANNEX_B */
    bool has_error;       /* a length exceeded the remaining data */
} kf_nal_reader;

/* Skips empty NAL units, and padding too short to hold one. False at the end, or on an error. */
[[nodiscard]] bool kf_nal_read(kf_nal_reader *reader, kf_span *nal);
/* Appends a length prefix or a start code, and then `nal`. */
void kf_nal_append(GByteArray *packet, unsigned length_size, kf_span nal);
/* Appends a start code and `nal`, and frees it. Returns false if `nal` is null. */
bool kf_nal_append_owned(GByteArray *packet, GByteArray *nal);

/* Whether a stream's header is in Annex B form, as in MPEG-TS, and not a record. */
bool kf_nal_has_start_code(kf_span data);
/* A remux from Annex B can leave zero bytes after a NAL unit. */
kf_span kf_nal_trim_padding(kf_span nal);

/* Both return a new array. */
GByteArray *kf_nal_unescape(kf_span nal);
GByteArray *kf_nal_escape(kf_span rbsp);

typedef enum kf_h264_nal_type {
    KF_H264_NAL_SLICE = 1,
    KF_H264_NAL_IDR = 5,
    KF_H264_NAL_SEI = 6,
    KF_H264_NAL_SPS = 7,
    KF_H264_NAL_PPS = 8,
} kf_h264_nal_type;

static inline kf_h264_nal_type kf_h264_get_nal_type(kf_span nal)
{
    return nal.size ? nal.data[0] & 0x1f : 0;
}

/* Includes the data partitions, types 2 to 4. */
static inline bool kf_h264_is_slice(kf_span nal)
{
    const kf_h264_nal_type type = kf_h264_get_nal_type(nal);
    return type >= KF_H264_NAL_SLICE && type <= KF_H264_NAL_IDR;
}

static inline bool kf_h264_is_parameter_set(kf_span nal)
{
    const kf_h264_nal_type type = kf_h264_get_nal_type(nal);
    return type == KF_H264_NAL_SPS || type == KF_H264_NAL_PPS;
}
