#include "format/hevc/hevc_syntax.h"

#include "format/h264/syntax.h"

/* Returns nal_unit_type. */
static uint32_t visit_nal_header(kf_syntax *syntax, uint32_t *type_field)
{
    kf_visit_bits(syntax, 1, nullptr); /* forbidden_zero_bit */
    const uint32_t type = kf_visit_bits(syntax, 6, type_field);
    kf_syntax_require(syntax, kf_visit_bits(syntax, 6, nullptr) == 0); /* nuh_layer_id */
    kf_visit_bits(syntax, 3, nullptr);                                 /* nuh_temporal_id_plus1 */
    return type;
}

static void visit_sub_layer_count(kf_syntax *syntax, kf_hevc_parameter_set *set)
{
    kf_syntax_require(syntax, kf_visit_bits(syntax, 3, &set->max_sub_layers_minus1) < 7);
    kf_visit_bits(syntax, 1, &set->temporal_id_nesting_flag);
}

static void visit_profile_tier_level(kf_syntax *syntax, kf_hevc_parameter_set *set)
{
    kf_hevc_profile *profile = &set->profile;
    kf_visit_bits(syntax, 2, &profile->profile_space);
    kf_visit_bits(syntax, 1, &profile->tier_flag);
    kf_visit_bits(syntax, 5, &profile->profile_idc);
    kf_visit_bits(syntax, 32, &profile->compatibility_flags);
    kf_visit_bits(syntax, 24, &profile->constraint_flags[0]);
    kf_visit_bits(syntax, 24, &profile->constraint_flags[1]);
    kf_visit_bits(syntax, 8, &profile->level_idc);
    /* A sub-layer may have an 11-byte profile and a 1-byte level. Their flags are padded to 8. */
    unsigned sub_layer_size = 0;
    for (uint32_t i = 0; set->max_sub_layers_minus1 && i < 8; i++) {
        const uint32_t flags = kf_visit_bits(syntax, 2, nullptr);
        if (i < set->max_sub_layers_minus1)
            sub_layer_size += 11 * (flags >> 1) + (flags & 1);
    }
    while (sub_layer_size--)
        kf_visit_bits(syntax, 8, nullptr);
}

static void visit_sub_layer_ordering(kf_syntax *syntax, kf_hevc_parameter_set *set)
{
    constexpr uint32_t MAX_DPB_SIZE = 16;
    const bool lists_each_sub_layer = kf_visit_bits(syntax, 1, nullptr);
    for (uint32_t i = 0; i <= (lists_each_sub_layer ? set->max_sub_layers_minus1 : 0); i++) {
        kf_visit_ue(syntax, &set->max_dec_pic_buffering_minus1);
        kf_visit_ue(syntax, &set->max_num_reorder_pics);
        kf_visit_ue(syntax, &set->max_latency_increase_plus1);
    }
    kf_syntax_require(syntax, set->max_dec_pic_buffering_minus1 < MAX_DPB_SIZE &&
                                  set->max_num_reorder_pics < MAX_DPB_SIZE);
}

static void visit_vps(kf_syntax *syntax, kf_hevc_parameter_set *vps)
{
    kf_visit_bits(syntax, 4, &vps->id);
    kf_visit_bits(syntax, 2, nullptr);                                 /* base layer flags */
    kf_syntax_require(syntax, kf_visit_bits(syntax, 6, nullptr) == 0); /* vps_max_layers_minus1 */
    visit_sub_layer_count(syntax, vps);
    kf_visit_bits(syntax, 16, nullptr); /* reserved */
    visit_profile_tier_level(syntax, vps);
    visit_sub_layer_ordering(syntax, vps);
}

static void visit_sps(kf_syntax *syntax, kf_hevc_parameter_set *sps)
{
    kf_visit_bits(syntax, 4, &sps->parent_id);
    visit_sub_layer_count(syntax, sps);
    visit_profile_tier_level(syntax, sps);
    kf_visit_ue(syntax, &sps->id);
    if (kf_visit_ue(syntax, &sps->chroma_format_idc) == 3)
        kf_visit_bits(syntax, 1, nullptr); /* separate_colour_plane_flag */
    kf_visit_ue(syntax, &sps->pic_width_in_luma_samples);
    kf_visit_ue(syntax, &sps->pic_height_in_luma_samples);
    const bool has_conformance_window = kf_visit_bits(syntax, 1, nullptr);
    for (int i = 0; has_conformance_window && i < 4; i++)
        kf_visit_ue(syntax, nullptr);
    kf_visit_ue(syntax, &sps->bit_depth_luma_minus8);
    kf_visit_ue(syntax, &sps->bit_depth_chroma_minus8);
    kf_visit_ue(syntax, &sps->log2_max_pic_order_cnt_lsb_minus4);
    visit_sub_layer_ordering(syntax, sps);
    kf_visit_ue(syntax, &sps->log2_min_luma_coding_block_size_minus3);
    kf_visit_ue(syntax, &sps->log2_diff_max_min_luma_coding_block_size);
    for (int i = 0; i < 4; i++)
        kf_visit_ue(syntax, nullptr); /* transform sizes and depths */
    /* Scaling lists, AMP, SAO, PCM; reference picture sets; long-term references, temporal MVP */
    sps->has_optional_tools = kf_visit_bits(syntax, 4, nullptr) || kf_visit_ue(syntax, nullptr) ||
                              kf_visit_bits(syntax, 2, nullptr);
    /* An hvcC record has 3 bits for each depth. */
    kf_syntax_require(syntax, sps->id < KF_HEVC_SPS_ID_COUNT && sps->chroma_format_idc <= 3 &&
                                  sps->bit_depth_luma_minus8 < 8 &&
                                  sps->bit_depth_chroma_minus8 < 8);
}

static void visit_parameter_set(kf_syntax *syntax, void *fields)
{
    kf_hevc_parameter_set *set = fields;
    const uint32_t type = visit_nal_header(syntax, nullptr);
    if (type == KF_HEVC_NAL_VPS) {
        visit_vps(syntax, set);
    } else if (type == KF_HEVC_NAL_SPS) {
        visit_sps(syntax, set);
    } else {
        kf_visit_ue(syntax, &set->id);
        kf_visit_ue(syntax, &set->parent_id);
        kf_syntax_require(syntax, type == KF_HEVC_NAL_PPS && set->id < KF_HEVC_PPS_ID_COUNT &&
                                      set->parent_id < KF_HEVC_SPS_ID_COUNT);
    }
}

bool kf_hevc_parse_parameter_set(kf_span nal, kf_hevc_parameter_set *set)
{
    *set = (kf_hevc_parameter_set){};
    return kf_syntax_parse(nal, visit_parameter_set, set);
}

GByteArray *kf_hevc_rewrite_parameter_set(kf_span nal, kf_hevc_parameter_set set)
{
    return kf_syntax_rewrite(nal, visit_parameter_set, &set);
}

static void visit_slice_header(kf_syntax *syntax, void *fields)
{
    kf_hevc_slice_header *header = fields;
    const uint32_t type = visit_nal_header(syntax, &header->nal_unit_type);
    kf_visit_bits(syntax, 1, nullptr); /* first_slice_segment_in_pic_flag */
    if (kf_hevc_is_irap(type))
        kf_visit_bits(syntax, 1, &header->no_output_of_prior_pics_flag);
    const uint32_t pps_id = kf_visit_ue(syntax, &header->slice_pic_parameter_set_id);
    kf_syntax_require(syntax, kf_hevc_is_slice(type) && pps_id < KF_HEVC_PPS_ID_COUNT);
    if (syntax->writer.bytes)
        kf_syntax_require(syntax,
                          (syntax->reader.position + syntax->writer.free_bit_count) % 8 == 0);
}

bool kf_hevc_parse_slice_header(kf_span nal, kf_hevc_slice_header *header)
{
    constexpr size_t max_header_size = 8; /* avoids unescaping the slice data */
    *header = (kf_hevc_slice_header){};
    nal.size = MIN(nal.size, max_header_size);
    return kf_syntax_parse(nal, visit_slice_header, header);
}

GByteArray *kf_hevc_rewrite_slice_header(kf_span nal, kf_hevc_slice_header header)
{
    return kf_syntax_rewrite(nal, visit_slice_header, &header);
}

int64_t kf_hevc_get_max_bit_rate(const kf_hevc_profile *profile)
{
    static const struct {
        uint32_t level_idc;
        int64_t kilobits_by_tier[2];
    } levels[] = { { 30, { 128 } },
                   { 60, { 1500 } },
                   { 63, { 3000 } },
                   { 90, { 6000 } },
                   { 93, { 10000 } },
                   { 120, { 12000, 30000 } },
                   { 123, { 20000, 50000 } },
                   { 150, { 25000, 100000 } },
                   { 153, { 40000, 160000 } },
                   { 156, { 60000, 240000 } },
                   { 180, { 60000, 240000 } },
                   { 183, { 120000, 480000 } },
                   { 186, { 240000, 800000 } } };
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (levels[i].level_idc == profile->level_idc)
            return 1000 * levels[i].kilobits_by_tier[profile->tier_flag];
    }
    return 0;
}
