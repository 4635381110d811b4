/* The leading syntax elements of HEVC NAL units (H.265 7.3). To rewrite a NAL unit, parse it,
 * change fields, and pass both to the rewrite function, which returns a new one or null. */
#pragma once

#include "util/span.h"

typedef enum kf_hevc_nal_type {
    KF_HEVC_NAL_TRAIL_N = 0,
    KF_HEVC_NAL_TRAIL_R = 1,
    KF_HEVC_NAL_RADL_N = 6,
    KF_HEVC_NAL_RASL_R = 9,
    KF_HEVC_NAL_BLA_W_LP = 16,
    KF_HEVC_NAL_BLA_N_LP = 18,
    KF_HEVC_NAL_IDR_W_RADL = 19,
    KF_HEVC_NAL_IDR_N_LP = 20,
    KF_HEVC_NAL_CRA = 21,
    KF_HEVC_NAL_VPS = 32,
    KF_HEVC_NAL_SPS = 33,
    KF_HEVC_NAL_PPS = 34,
    KF_HEVC_NAL_END_OF_SEQUENCE = 36,
    KF_HEVC_NAL_END_OF_BITSTREAM = 37,
    KF_HEVC_NAL_PREFIX_SEI = 39,
    KF_HEVC_NAL_SUFFIX_SEI = 40,
} kf_hevc_nal_type;

enum { KF_HEVC_NAL_HEADER_SIZE = 2, KF_HEVC_SPS_ID_COUNT = 16, KF_HEVC_PPS_ID_COUNT = 64 };

/* `nal` is not empty. */
static inline kf_hevc_nal_type kf_hevc_get_nal_type(kf_span nal)
{
    return nal.data[0] >> 1 & 0x3f;
}

static inline bool kf_hevc_is_irap(kf_hevc_nal_type type)
{
    return type >= KF_HEVC_NAL_BLA_W_LP && type <= KF_HEVC_NAL_CRA;
}

/* Excludes the reserved types, which decoders ignore. */
static inline bool kf_hevc_is_slice(kf_hevc_nal_type type)
{
    return type <= KF_HEVC_NAL_RASL_R || kf_hevc_is_irap(type);
}

static inline bool kf_hevc_is_parameter_set(kf_hevc_nal_type type)
{
    return type >= KF_HEVC_NAL_VPS && type <= KF_HEVC_NAL_PPS;
}

/* The general part of profile_tier_level. */
typedef struct kf_hevc_profile {
    uint32_t profile_space, tier_flag, profile_idc, compatibility_flags;
    uint32_t constraint_flags[2]; /* 24 bits each */
    uint32_t level_idc;
} kf_hevc_profile;

/* A VPS, SPS or PPS. An element that its type lacks is 0. */
typedef struct kf_hevc_parameter_set {
    uint32_t id;
    uint32_t parent_id;                                       /* an SPS's VPS, or a PPS's SPS */
    uint32_t max_sub_layers_minus1, temporal_id_nesting_flag; /* not rewritable */
    kf_hevc_profile profile;
    uint32_t chroma_format_idc, pic_width_in_luma_samples, pic_height_in_luma_samples;
    uint32_t bit_depth_luma_minus8, bit_depth_chroma_minus8, log2_max_pic_order_cnt_lsb_minus4;
    uint32_t log2_min_luma_coding_block_size_minus3, log2_diff_max_min_luma_coding_block_size;
    /* Parsed from the highest sub-layer, and written to all. */
    uint32_t max_dec_pic_buffering_minus1, max_num_reorder_pics, max_latency_increase_plus1;
    /* Any from scaling_list_enabled_flag to sps_temporal_mvp_enabled_flag. Not rewritable. */
    bool has_optional_tools;
} kf_hevc_parameter_set;

/* Fails for a stream with several layers. */
[[nodiscard]] bool kf_hevc_parse_parameter_set(kf_span nal, kf_hevc_parameter_set *set);
[[nodiscard]] GByteArray *kf_hevc_rewrite_parameter_set(kf_span nal, kf_hevc_parameter_set set);

typedef struct kf_hevc_slice_header {
    uint32_t nal_unit_type; /* rewritable between types that have the same syntax */
    uint32_t no_output_of_prior_pics_flag, slice_pic_parameter_set_id;
} kf_hevc_slice_header;

[[nodiscard]] bool kf_hevc_parse_slice_header(kf_span nal, kf_hevc_slice_header *header);
/* Slice data is byte-aligned, so this fails unless the length changes by a multiple of 8 bits. */
[[nodiscard]] GByteArray *kf_hevc_rewrite_slice_header(kf_span nal, kf_hevc_slice_header header);

/* MaxBR of Table A.9 for the Main profiles, in bits a second. 0 if the level is not listed. */
int64_t kf_hevc_get_max_bit_rate(const kf_hevc_profile *profile);
