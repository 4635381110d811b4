#include "format/h264/parameter_sets.h"

#include "format/h264/nal.h"
#include "format/h264/syntax.h"

#include <string.h>

static void visit_nal_header(kf_syntax *syntax, kf_h264_nal_type type)
{
    kf_visit_bits(syntax, 3, nullptr);
    kf_syntax_require(syntax, kf_visit_bits(syntax, 5, nullptr) == type);
}

static bool copy_flag(kf_syntax *syntax)
{
    return kf_visit_bits(syntax, 1, nullptr);
}

/* Signed and unsigned codes have the same lengths. */
static void copy_codes(kf_syntax *syntax, uint32_t code_count)
{
    while (code_count-- && !syntax->reader.has_error)
        kf_visit_ue(syntax, nullptr);
}

static void copy_scaling_list(kf_syntax *syntax, int size)
{
    for (uint32_t scale = 8; size > 0 && scale; size--)
        scale = (scale + (uint32_t)kf_visit_se(syntax, nullptr)) % 256;
}

static void visit_chroma_format(kf_syntax *syntax, kf_h264_sps *sps)
{
    const uint32_t chroma_format_idc = kf_visit_ue(syntax, &sps->chroma_format_idc);
    if (chroma_format_idc == 3)
        kf_visit_bits(syntax, 1, &sps->separate_colour_plane_flag);
    kf_visit_ue(syntax, &sps->bit_depth_luma_minus8);
    kf_visit_ue(syntax, &sps->bit_depth_chroma_minus8);
    kf_syntax_require(syntax, chroma_format_idc <= 3 && sps->bit_depth_luma_minus8 <= 6 &&
                                  sps->bit_depth_chroma_minus8 <= 6);
    copy_flag(syntax); /* qpprime_y_zero_transform_bypass_flag */
    const int list_count = !copy_flag(syntax) ? 0 : chroma_format_idc == 3 ? 12 : 8;
    for (int i = 0; i < list_count; i++) {
        if (copy_flag(syntax))
            copy_scaling_list(syntax, i < 6 ? 16 : 64);
    }
}

static void visit_extended_sar(kf_syntax *syntax, void *fields)
{
    kf_h264_sps *sps = fields;
    kf_visit_bits(syntax, 16, &sps->sar_width);
    kf_visit_bits(syntax, 16, &sps->sar_height);
}

static void visit_aspect_ratio(kf_syntax *syntax, void *fields)
{
    kf_h264_sps *sps = fields;
    const uint32_t input_idc = kf_visit_bits(syntax, 8, &sps->aspect_ratio_idc);
    kf_visit_section(syntax, input_idc == KF_H264_EXTENDED_SAR,
                     sps->aspect_ratio_idc == KF_H264_EXTENDED_SAR, visit_extended_sar, sps);
}

/* Returns the presence flag. */
static bool copy_hrd_parameters(kf_syntax *syntax)
{
    if (!copy_flag(syntax))
        return false;
    const uint32_t cpb_count = kf_visit_ue(syntax, nullptr) + 1;
    kf_visit_bits(syntax, 8, nullptr); /* two scales */
    for (uint32_t i = 0; i < cpb_count && kf_syntax_require(syntax, cpb_count <= 32); i++) {
        copy_codes(syntax, 2); /* bit rate and CPB size */
        copy_flag(syntax);     /* cbr_flag */
    }
    kf_visit_bits(syntax, 20, nullptr); /* four field lengths */
    return true;
}

static void visit_bitstream_restriction(kf_syntax *syntax, void *fields)
{
    kf_h264_sps *sps = fields;
    kf_visit_bits(syntax, 1, &sps->motion_vectors_over_pic_boundaries_flag);
    copy_codes(syntax, 2); /* max_bytes_per_pic_denom, max_bits_per_mb_denom */
    kf_visit_ue(syntax, &sps->log2_max_mv_length_horizontal);
    kf_visit_ue(syntax, &sps->log2_max_mv_length_vertical);
    kf_visit_ue(syntax, &sps->max_num_reorder_frames);
    kf_visit_ue(syntax, &sps->max_dec_frame_buffering);
}

static void visit_vui(kf_syntax *syntax, void *fields)
{
    kf_h264_sps *sps = fields;
    kf_visit_optional(syntax, &sps->aspect_ratio_info_present_flag, visit_aspect_ratio, sps);
    if (copy_flag(syntax)) /* overscan_info_present_flag */
        copy_flag(syntax);
    if (copy_flag(syntax)) { /* video_signal_type_present_flag */
        kf_visit_bits(syntax, 4, nullptr);
        if (copy_flag(syntax)) /* colour_description_present_flag */
            kf_visit_bits(syntax, 24, nullptr);
    }
    if (copy_flag(syntax)) /* chroma_loc_info_present_flag */
        copy_codes(syntax, 2);
    if (copy_flag(syntax)) { /* timing_info_present_flag */
        kf_visit_bits(syntax, 32, nullptr);
        kf_visit_bits(syntax, 32, nullptr);
        copy_flag(syntax);
    }
    const bool has_nal_hrd = copy_hrd_parameters(syntax);
    sps->has_hrd_parameters = copy_hrd_parameters(syntax) || has_nal_hrd;
    if (sps->has_hrd_parameters)
        copy_flag(syntax); /* low_delay_hrd_flag */
    copy_flag(syntax);     /* pic_struct_present_flag */
    kf_visit_optional(syntax, &sps->bitstream_restriction_flag, visit_bitstream_restriction, sps);
}

bool kf_h264_has_chroma_format(uint32_t profile_idc)
{
    static const uint8_t profiles[] = {
        44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244
    };
    return memchr(profiles, (int)profile_idc, sizeof profiles);
}

static void visit_poc_lsb_size(kf_syntax *syntax, void *fields)
{
    kf_visit_ue(syntax, &((kf_h264_sps *)fields)->log2_max_pic_order_cnt_lsb_minus4);
}

static void visit_sps(kf_syntax *syntax, void *fields)
{
    kf_h264_sps *sps = fields;
    visit_nal_header(syntax, KF_H264_NAL_SPS);
    const bool has_chroma_format =
        kf_h264_has_chroma_format(kf_visit_bits(syntax, 8, &sps->profile_idc));
    kf_syntax_require(syntax, has_chroma_format == kf_h264_has_chroma_format(sps->profile_idc));
    kf_visit_bits(syntax, 8, &sps->constraint_flags);
    kf_visit_bits(syntax, 8, &sps->level_idc);
    kf_visit_ue(syntax, &sps->seq_parameter_set_id);
    if (has_chroma_format)
        visit_chroma_format(syntax, sps);
    kf_visit_ue(syntax, &sps->log2_max_frame_num_minus4);
    const uint32_t input_poc_type = kf_visit_ue(syntax, &sps->pic_order_cnt_type);
    kf_visit_section(syntax, input_poc_type == 0, sps->pic_order_cnt_type == 0, visit_poc_lsb_size,
                     sps);
    if (kf_syntax_require(syntax, (input_poc_type == 1) == (sps->pic_order_cnt_type == 1)) &&
        input_poc_type == 1) {
        copy_flag(syntax);     /* delta_pic_order_always_zero_flag */
        copy_codes(syntax, 2); /* two offsets, and then offset_for_ref_frame[] */
        copy_codes(syntax, kf_visit_ue(syntax, nullptr));
    }
    kf_visit_ue(syntax, &sps->max_num_ref_frames);
    copy_flag(syntax); /* gaps_in_frame_num_value_allowed_flag */
    kf_visit_ue(syntax, &sps->pic_width_in_mbs_minus1);
    kf_visit_ue(syntax, &sps->pic_height_in_map_units_minus1);
    sps->frame_mbs_only_flag = copy_flag(syntax);
    if (!sps->frame_mbs_only_flag)
        copy_flag(syntax); /* mb_adaptive_frame_field_flag */
    kf_visit_bits(syntax, 1, &sps->direct_8x8_inference_flag);
    if (copy_flag(syntax)) /* frame_cropping_flag */
        copy_codes(syntax, 4);
    kf_visit_optional(syntax, &sps->vui_parameters_present_flag, visit_vui, sps);
    kf_syntax_require(syntax,
                      sps->seq_parameter_set_id < KF_H264_SPS_ID_COUNT &&
                          sps->log2_max_frame_num_minus4 <= 12 && sps->pic_order_cnt_type <= 2 &&
                          sps->log2_max_pic_order_cnt_lsb_minus4 <= 12 &&
                          sps->max_num_ref_frames <= 16 && sps->max_num_reorder_frames <= 16);
}

bool kf_h264_parse_sps(kf_span nal, kf_h264_sps *sps)
{
    /* The values that absent elements imply. */
    *sps = (kf_h264_sps){ .chroma_format_idc = 1,
                          .motion_vectors_over_pic_boundaries_flag = 1,
                          .log2_max_mv_length_horizontal = 15,
                          .log2_max_mv_length_vertical = 15 };
    return kf_syntax_parse(nal, visit_sps, sps);
}

GByteArray *kf_h264_rewrite_sps(kf_span nal, kf_h264_sps sps)
{
    return kf_syntax_rewrite(nal, visit_sps, &sps);
}

static void visit_pps(kf_syntax *syntax, void *fields)
{
    kf_h264_pps *pps = fields;
    visit_nal_header(syntax, KF_H264_NAL_PPS);
    kf_visit_ue(syntax, &pps->pic_parameter_set_id);
    kf_visit_ue(syntax, &pps->seq_parameter_set_id);
    kf_visit_bits(syntax, 1, &pps->entropy_coding_mode_flag);
    kf_visit_bits(syntax, 1, &pps->bottom_field_pic_order_in_frame_present_flag);
    const uint32_t num_slice_groups_minus1 = kf_visit_ue(syntax, nullptr);
    kf_visit_ue(syntax, &pps->num_ref_idx_l0_default_active_minus1);
    kf_visit_ue(syntax, &pps->num_ref_idx_l1_default_active_minus1);
    kf_visit_bits(syntax, 1, &pps->weighted_pred_flag);
    kf_visit_bits(syntax, 2, &pps->weighted_bipred_idc);
    kf_visit_se(syntax, &pps->pic_init_qp_minus26);
    kf_visit_se(syntax, &pps->pic_init_qs_minus26);
    kf_visit_se(syntax, &pps->chroma_qp_index_offset);
    kf_visit_bits(syntax, 1, &pps->deblocking_filter_control_present_flag);
    kf_visit_bits(syntax, 1, &pps->constrained_intra_pred_flag);
    kf_visit_bits(syntax, 1, &pps->redundant_pic_cnt_present_flag);
    kf_syntax_require(syntax, !num_slice_groups_minus1 && pps->pic_parameter_set_id <= UINT8_MAX &&
                                  pps->seq_parameter_set_id < KF_H264_SPS_ID_COUNT);
}

bool kf_h264_parse_pps(kf_span nal, kf_h264_pps *pps)
{
    *pps = (kf_h264_pps){};
    return kf_syntax_parse(nal, visit_pps, pps);
}

GByteArray *kf_h264_rewrite_pps(kf_span nal, kf_h264_pps pps)
{
    return kf_syntax_rewrite(nal, visit_pps, &pps);
}
