/* The parameter sets of a track, and the avcC record that stores them (ISO/IEC 14496-15). */
#pragma once

#include "format/h264/parameter_sets.h"

/* Starts zeroed. Owns its NAL units, all of which parse. Each is indexed by its ID, or null. */
typedef struct kf_avcc {
    GByteArray *sps[KF_H264_SPS_ID_COUNT], *pps[UINT8_MAX + 1];
    unsigned length_size; /* of the parsed record's packets */
} kf_avcc;

void kf_avcc_release(kf_avcc *avcc);

/* `record` may also be an Annex B header. Release *avcc even after a failure. */
[[nodiscard]] bool kf_avcc_parse(kf_span record, kf_avcc *avcc);
/* Returns a new record for KF_NAL_LENGTH_SIZE, with the profile and level of the first SPS. Null if
 * there is no SPS or no PPS, or too many. */
[[nodiscard]] GByteArray *kf_avcc_write(const kf_avcc *avcc);

/* Copies an SPS or a PPS. False if it is invalid, or if a different one has its ID. */
[[nodiscard]] bool kf_avcc_add(kf_avcc *avcc, kf_span nal);
bool kf_avcc_contains(const kf_avcc *avcc, kf_span nal);
/* An ID that no SPS and no PPS has, or -1. */
int kf_avcc_find_free_id(const kf_avcc *avcc);

/* False if there is no SPS with that ID. */
[[nodiscard]] bool kf_avcc_get_sps(const kf_avcc *avcc, uint32_t id, kf_h264_sps *sps);
/* The SPS that a slice's NAL unit refers to, through its PPS. */
[[nodiscard]] bool kf_avcc_get_slice_sps(const kf_avcc *avcc, kf_span slice, kf_h264_sps *sps);
