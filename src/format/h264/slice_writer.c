#include "format/h264/slice_writer.h"

#include "format/h264/bits.h"
#include "format/h264/nal.h"

typedef enum slice_type { SLICE_P, SLICE_B, SLICE_I } slice_type;
/* Added to a slice type, it states that all slices of the picture have that type. */
constexpr uint32_t UNIFORM_SLICE_TYPE = 5;
constexpr uint32_t DEBLOCKING_DISABLED = 1;

typedef struct generated_slice {
    slice_type type;
    uint32_t first_macroblock;
    kf_weight_table weights;
    uint32_t cabac_init_idc;
    int32_t qp_delta;
    uint32_t deblocking_idc;
    int32_t deblocking_offsets[2];
} generated_slice;

static const kf_weight_table identity_weights = {
    .lists = { { { .scale = 1 }, { .scale = 1 }, { .scale = 1 } } }
};

/* The planes that share a presence flag and a denominator: luma, and then both chroma planes. */
static const int plane_group_starts[] = { 0, 1, 3 };

static void write_weights(kf_bit_writer *writer, const kf_weight_table *weights, int list_count)
{
    kf_write_ue(writer, weights->log2_denominators[0]);
    kf_write_ue(writer, weights->log2_denominators[1]);
    for (int list = 0; list < list_count; list++) {
        const kf_weight *planes = weights->lists[list];
        for (int group = 0; group < 2; group++) {
            bool is_present = false;
            for (int i = plane_group_starts[group]; i < plane_group_starts[group + 1]; i++)
                is_present |=
                    planes[i].scale != 1 << weights->log2_denominators[group] || planes[i].offset;
            kf_write_bits(writer, 1, is_present);
            for (int i = plane_group_starts[group]; is_present && i < plane_group_starts[group + 1];
                 i++) {
                kf_write_se(writer, planes[i].scale);
                kf_write_se(writer, planes[i].offset);
            }
        }
    }
}

static void read_weights(kf_bit_reader *reader, kf_weight_table *weights)
{
    constexpr uint32_t MAX_LOG2_DENOMINATOR = 7;
    for (int group = 0; group < 2; group++)
        weights->log2_denominators[group] = kf_read_ue(reader) & MAX_LOG2_DENOMINATOR;
    for (int group = 0; group < 2; group++) {
        const bool is_present = kf_read_bits(reader, 1);
        for (int i = plane_group_starts[group]; i < plane_group_starts[group + 1]; i++) {
            weights->lists[0][i].scale =
                is_present ? kf_read_se(reader) : 1 << weights->log2_denominators[group];
            weights->lists[0][i].offset = is_present ? kf_read_se(reader) : 0;
        }
    }
}

/* 7.3.3, from the NAL unit header to the last cabac_alignment_one_bit. */
static void write_header(kf_bit_writer *writer, const kf_h264_parameter_sets *sets,
                         kf_picture_position picture, const generated_slice *slice)
{
    const bool is_b = slice->type == SLICE_B;
    const bool is_idr = picture.index == 0;
    kf_write_bits(writer, 3, is_b ? 0 : is_idr ? 3 : 2); /* nal_ref_idc */
    kf_write_bits(writer, 5, is_idr ? KF_H264_NAL_IDR : KF_H264_NAL_SLICE);
    kf_write_ue(writer, slice->first_macroblock);
    kf_write_ue(writer, slice->type + UNIFORM_SLICE_TYPE);
    kf_write_ue(writer, sets->pps.pic_parameter_set_id);
    kf_write_bits(writer, sets->sps.log2_max_frame_num_minus4 + 4, picture.reference_count);
    if (is_idr)
        kf_write_ue(writer, 0); /* idr_pic_id */
    kf_write_bits(writer, sets->sps.log2_max_pic_order_cnt_lsb_minus4 + 4, 2 * picture.index);
    if (is_b)
        kf_write_bits(writer, 1, true); /* direct_spatial_mv_pred_flag */
    if (slice->type != SLICE_I) {
        /* num_ref_idx_active_override_flag, and each list's ref_pic_list_modification_flag */
        kf_write_bits(writer, 2U + is_b, 0);
        if ((is_b ? sets->pps.weighted_bipred_idc : sets->pps.weighted_pred_flag) == 1)
            write_weights(writer, &slice->weights, 1 + is_b);
    }
    if (!is_b)
        kf_write_bits(writer, 1U + is_idr, 0); /* dec_ref_pic_marking */
    if (slice->type != SLICE_I)
        kf_write_ue(writer, slice->cabac_init_idc);
    kf_write_se(writer, slice->qp_delta);
    kf_write_ue(writer, slice->deblocking_idc);
    for (int i = 0; i < 2 && slice->deblocking_idc != DEBLOCKING_DISABLED; i++)
        kf_write_se(writer, slice->deblocking_offsets[i]);
    kf_write_bits(writer, writer->free_bit_count, UINT8_MAX);
}

/* With one active reference, a list modification can only name the default one. */
static void skip_list_modification(kf_bit_reader *reader)
{
    constexpr uint32_t END_OF_LIST = 3;
    if (kf_read_bits(reader, 1)) {
        while (kf_read_ue(reader) != END_OF_LIST && !reader->has_error)
            kf_read_ue(reader);
    }
}

static bool read_header(kf_bit_reader *reader, const kf_h264_parameter_sets *sets,
                        generated_slice *slice)
{
    const bool is_idr = kf_h264_get_nal_type(reader->source) == KF_H264_NAL_IDR;
    kf_read_bits(reader, 8);
    slice->first_macroblock = kf_read_ue(reader);
    slice->type = kf_read_ue(reader) % UNIFORM_SLICE_TYPE;
    kf_read_ue(reader); /* pic_parameter_set_id */
    kf_read_bits(reader, sets->sps.log2_max_frame_num_minus4 + 4);
    if (is_idr)
        kf_read_ue(reader); /* idr_pic_id */
    bool is_supported = slice->type == SLICE_I || slice->type == SLICE_P;
    if (slice->type == SLICE_P) {
        is_supported = !kf_read_bits(reader, 1) || kf_read_ue(reader) == 0; /* num_ref_idx */
        skip_list_modification(reader);
        if (sets->pps.weighted_pred_flag)
            read_weights(reader, &slice->weights);
    }
    is_supported &= kf_read_bits(reader, 1U + is_idr) == 0; /* dec_ref_pic_marking */
    if (slice->type == SLICE_P)
        slice->cabac_init_idc = kf_read_ue(reader);
    slice->qp_delta = kf_read_se(reader);
    slice->deblocking_idc = kf_read_ue(reader);
    for (int i = 0; i < 2 && slice->deblocking_idc != DEBLOCKING_DISABLED; i++)
        slice->deblocking_offsets[i] = kf_read_se(reader);
    return is_supported && !reader->has_error;
}

GByteArray *kf_h264_move_slice(kf_span nal, const kf_h264_parameter_sets *input_sets,
                               const kf_h264_parameter_sets *sets, kf_picture_position picture)
{
    g_autoptr(GByteArray) input = kf_nal_unescape(nal);
    kf_bit_reader reader = { .source = kf_span_from_array(input) };
    generated_slice slice = { .weights = identity_weights };
    if (input_sets->sps.pic_order_cnt_type != 2 || !read_header(&reader, input_sets, &slice) ||
        (picture.index == 0 && slice.type != SLICE_I))
        return nullptr;
    g_autoptr(GByteArray) rbsp = g_byte_array_sized_new(input->len + 8);
    write_header(&(kf_bit_writer){ .bytes = rbsp }, sets, picture, &slice);
    const guint header_size = (guint)(reader.position + 7) / 8;
    g_byte_array_append(rbsp, input->data + header_size, input->len - header_size);
    return kf_nal_escape(kf_span_from_array(rbsp));
}

static void write_skipped_macroblocks(kf_bit_writer *writer, slice_type type, uint32_t count)
{
    /* The states of mb_skip_flag's contexts 11 and 24 for cabac_init_idc 0 (9.3.1.1). */
    enum { P_STATE = 42, B_STATE = 57 };
    int state = type == SLICE_B ? B_STATE : P_STATE;
    kf_skip_coder coder = { .writer = writer, .range = KF_CABAC_INITIAL_RANGE };
    while (count--) {
        kf_skip_coder_write_mps(&coder, &state);
        kf_skip_coder_write_end_flag(&coder, count == 0);
    }
}

GByteArray *kf_h264_write_skip_slice(const kf_h264_parameter_sets *sets,
                                     kf_picture_position picture, kf_skip_slice skip)
{
    const uint32_t row_length = sets->sps.pic_width_in_mbs_minus1 + 1;
    const generated_slice slice = {
        .type = skip.weights ? SLICE_B : SLICE_P,
        .first_macroblock = skip.first_row * row_length,
        .weights = skip.weights ? *skip.weights : identity_weights,
        .qp_delta = KF_SKIP_SLICE_QP - 26 - sets->pps.pic_init_qp_minus26,
        .deblocking_idc = DEBLOCKING_DISABLED,
    };
    g_autoptr(GByteArray) rbsp = g_byte_array_new();
    kf_bit_writer writer = { .bytes = rbsp };
    write_header(&writer, sets, picture, &slice);
    write_skipped_macroblocks(&writer, slice.type, (skip.end_row - skip.first_row) * row_length);
    return kf_nal_escape(kf_span_from_array(rbsp));
}
