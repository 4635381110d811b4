/* SPS and PPS (H.264 7.3.2). Fields have the specification's names. To rewrite a NAL unit, parse
 * it, change fields, and pass both to the rewrite function, which returns a new one or null. */
#pragma once

#include "util/span.h"

enum { KF_H264_SPS_ID_COUNT = 32, KF_H264_EXTENDED_SAR = 255 };

typedef struct kf_h264_sps {
    uint32_t profile_idc, constraint_flags, level_idc, seq_parameter_set_id;
    uint32_t chroma_format_idc, separate_colour_plane_flag;
    uint32_t bit_depth_luma_minus8, bit_depth_chroma_minus8;
    uint32_t log2_max_frame_num_minus4;
    uint32_t pic_order_cnt_type; /* rewritable between 0 and 2 */
    uint32_t log2_max_pic_order_cnt_lsb_minus4;
    uint32_t max_num_ref_frames;
    uint32_t pic_width_in_mbs_minus1, pic_height_in_map_units_minus1;
    uint32_t frame_mbs_only_flag; /* not rewritable */
    uint32_t direct_8x8_inference_flag;

    uint32_t vui_parameters_present_flag;
    uint32_t aspect_ratio_info_present_flag, aspect_ratio_idc, sar_width, sar_height;
    uint32_t has_hrd_parameters; /* NAL or VCL; not rewritable */
    uint32_t bitstream_restriction_flag, motion_vectors_over_pic_boundaries_flag;
    uint32_t log2_max_mv_length_horizontal, log2_max_mv_length_vertical;
    uint32_t max_num_reorder_frames, max_dec_frame_buffering;
} kf_h264_sps;

[[nodiscard]] bool kf_h264_parse_sps(kf_span nal, kf_h264_sps *sps);
/* Fails if profile_idc changes between a profile that codes chroma_format_idc and one that does
 * not.
 */
[[nodiscard]] GByteArray *kf_h264_rewrite_sps(kf_span nal, kf_h264_sps sps);
/* Whether an SPS of this profile codes chroma_format_idc and the bit depths. */
bool kf_h264_has_chroma_format(uint32_t profile_idc);

typedef struct kf_h264_pps {
    uint32_t pic_parameter_set_id, seq_parameter_set_id;
    uint32_t entropy_coding_mode_flag, bottom_field_pic_order_in_frame_present_flag;
    uint32_t num_ref_idx_l0_default_active_minus1, num_ref_idx_l1_default_active_minus1;
    uint32_t weighted_pred_flag, weighted_bipred_idc;
    int32_t pic_init_qp_minus26, pic_init_qs_minus26, chroma_qp_index_offset;
    uint32_t deblocking_filter_control_present_flag, constrained_intra_pred_flag;
    uint32_t redundant_pic_cnt_present_flag;
} kf_h264_pps;

/* Fails for a PPS with slice groups. */
[[nodiscard]] bool kf_h264_parse_pps(kf_span nal, kf_h264_pps *pps);
[[nodiscard]] GByteArray *kf_h264_rewrite_pps(kf_span nal, kf_h264_pps pps);
