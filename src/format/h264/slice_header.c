#include "format/h264/slice_header.h"

#include "format/h264/nal.h"
#include "format/h264/syntax.h"

typedef struct slice_fields {
    const kf_h264_sps *input_sps, *output_sps;
    kf_h264_slice_header *header;
} slice_fields;

/* Each width is a log2_max_..._minus4 of an SPS. */
static void visit_counter(kf_syntax *syntax, uint32_t input_width, uint32_t output_width,
                          uint32_t *field)
{
    const uint32_t value = kf_read_bits(&syntax->reader, input_width + 4);
    if (syntax->writer.bytes)
        kf_write_bits(&syntax->writer, output_width + 4, *field);
    else
        *field = value;
}

static void visit_slice_header(kf_syntax *syntax, void *fields)
{
    const slice_fields *slice = fields;
    const kf_h264_sps *sps = slice->input_sps;
    kf_h264_slice_header *header = slice->header;
    kf_visit_bits(syntax, 1, nullptr); /* forbidden_zero_bit */
    kf_visit_bits(syntax, 2, &header->nal_ref_idc);
    const uint32_t type = kf_visit_bits(syntax, 5, nullptr);
    kf_visit_ue(syntax, &header->first_mb_in_slice);
    kf_visit_ue(syntax, &header->slice_type);
    kf_visit_ue(syntax, &header->pic_parameter_set_id);
    if (!kf_syntax_require(syntax, type == KF_H264_NAL_SLICE || type == KF_H264_NAL_IDR) || !sps)
        return;
    if (sps->separate_colour_plane_flag)
        kf_visit_bits(syntax, 2, nullptr); /* colour_plane_id */
    visit_counter(syntax, sps->log2_max_frame_num_minus4,
                  slice->output_sps->log2_max_frame_num_minus4, &header->frame_num);
    if (!sps->frame_mbs_only_flag && kf_visit_bits(syntax, 1, nullptr)) /* field_pic_flag */
        kf_visit_bits(syntax, 1, nullptr);
    if (type == KF_H264_NAL_IDR)
        kf_visit_ue(syntax, &header->idr_pic_id);
    if (sps->pic_order_cnt_type == 0)
        visit_counter(syntax, sps->log2_max_pic_order_cnt_lsb_minus4,
                      slice->output_sps->log2_max_pic_order_cnt_lsb_minus4,
                      &header->pic_order_cnt_lsb);
    if (syntax->writer.bytes)
        kf_syntax_require(syntax,
                          (syntax->reader.position + syntax->writer.free_bit_count) % 8 == 0);
}

bool kf_h264_parse_slice_header(kf_span nal, const kf_h264_sps *sps, kf_h264_slice_header *header)
{
    constexpr size_t max_header_size = 64; /* avoids unescaping the slice data */
    *header = (kf_h264_slice_header){};
    nal.size = MIN(nal.size, max_header_size);
    return kf_syntax_parse(nal, visit_slice_header, &(slice_fields){ sps, sps, header });
}

GByteArray *kf_h264_rewrite_slice_header(kf_span nal, const kf_h264_sps *input_sps,
                                         const kf_h264_sps *output_sps, kf_h264_slice_header header)
{
    return kf_syntax_rewrite(nal, visit_slice_header,
                             &(slice_fields){ input_sps, output_sps, &header });
}
