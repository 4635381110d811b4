/* The parameter sets of a track, and the hvcC record that stores them (ISO/IEC 14496-15). */
#pragma once

#include "format/hevc/hevc_syntax.h"

typedef enum kf_hevc_set_kind {
    KF_HEVC_VPS,
    KF_HEVC_SPS,
    KF_HEVC_PPS,
    KF_HEVC_SET_KIND_COUNT
} kf_hevc_set_kind;

/* Starts zeroed, and owns its NAL units. */
typedef struct kf_hvcc {
    GByteArray *sets[KF_HEVC_SET_KIND_COUNT][KF_HEVC_PPS_ID_COUNT]; /* by ID, or null; all parse */
    GByteArray *sei;      /* the allowed messages of the parsed record's SEI, or null */
    unsigned length_size; /* of the parsed record's packets */
} kf_hvcc;

void kf_hvcc_release(kf_hvcc *hvcc);

/* `record` may also be an Annex B header. Release *hvcc even after a failure. */
[[nodiscard]] bool kf_hvcc_parse(kf_span record, kf_hvcc *hvcc);
/* Returns a new record for KF_NAL_LENGTH_SIZE that states the properties of `sps`, or null. */
[[nodiscard]] GByteArray *kf_hvcc_write(const kf_hvcc *hvcc, const kf_hevc_parameter_set *sps);

/* Copies a parameter set. False if it is invalid, or if a different one has its ID. */
[[nodiscard]] bool kf_hvcc_add(kf_hvcc *hvcc, kf_span nal);
bool kf_hvcc_contains(const kf_hvcc *hvcc, kf_span nal);
/* False if there is none with that ID. */
[[nodiscard]] bool kf_hvcc_get_set(const kf_hvcc *hvcc, kf_hevc_set_kind kind, uint32_t id,
                                   kf_hevc_parameter_set *set);
