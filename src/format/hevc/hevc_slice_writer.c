#include "format/hevc/hevc_slice_writer.h"

#include "format/h264/nal.h"
#include "format/h264/syntax.h"

typedef enum slice_type { SLICE_B, SLICE_P, SLICE_I } slice_type;
enum { ENCODER_PPS_ID, SKIP_PPS_ID };

/* 7.3.2.3.1 */
static void visit_pps(kf_syntax *syntax, void *fields)
{
    kf_hevc_slice_syntax *pps = fields;
    kf_visit_bits(syntax, 8 * KF_HEVC_NAL_HEADER_SIZE, nullptr);
    uint32_t unsupported = kf_visit_ue(syntax, nullptr); /* pps_pic_parameter_set_id */
    unsupported |= kf_visit_ue(syntax, nullptr);         /* pps_seq_parameter_set_id */
    unsupported |= kf_visit_bits(syntax, 5, nullptr);    /* dependent slices, extra header bits */
    kf_visit_bits(syntax, 1, nullptr);                   /* sign_data_hiding_enabled_flag */
    unsupported |= kf_visit_bits(syntax, 1, nullptr);    /* cabac_init_present_flag */
    unsupported |= kf_visit_ue(syntax, nullptr);         /* num_ref_idx_l0_default_active_minus1 */
    kf_visit_ue(syntax, nullptr);                        /* the same for list 1 */
    kf_visit_se(syntax, nullptr);                        /* init_qp_minus26 */
    if (kf_visit_bits(syntax, 3, nullptr) & 1)           /* the last is cu_qp_delta_enabled_flag */
        kf_visit_ue(syntax, nullptr);
    kf_visit_se(syntax, nullptr); /* pps_cb_qp_offset */
    kf_visit_se(syntax, nullptr); /* pps_cr_qp_offset */
    kf_visit_bits(syntax, 1, &pps->slice_chroma_qp_offsets_present_flag);
    kf_visit_bits(syntax, 1, &pps->weighted_pred_flag);
    unsupported |= kf_visit_bits(syntax, 3, nullptr) & 1; /* the last is tiles_enabled_flag */
    kf_visit_bits(syntax, 1, &pps->entropy_coding_sync_enabled_flag);
    kf_visit_bits(syntax, 1, &pps->loop_filter_across_slices_enabled_flag);
    /* deblocking control, scaling lists and list modification */
    unsupported |= kf_visit_bits(syntax, 3, nullptr);
    kf_visit_ue(syntax, nullptr);                     /* log2_parallel_merge_level_minus2 */
    unsupported |= kf_visit_bits(syntax, 2, nullptr); /* slice header and PPS extensions */
    kf_syntax_require(syntax, !unsupported);
}

bool kf_hevc_parse_slice_syntax(kf_span pps_nal, kf_hevc_slice_syntax *pps)
{
    return kf_syntax_parse(pps_nal, visit_pps, pps);
}

static void write_nal_header(kf_bit_writer *writer, kf_hevc_nal_type type)
{
    kf_write_bits(writer, 7, type);
    kf_write_bits(writer, 9, 1); /* nuh_layer_id 0, and nuh_temporal_id_plus1 */
}

GByteArray *kf_hevc_write_skip_pps(void)
{
    g_autoptr(GByteArray) rbsp = g_byte_array_new();
    kf_bit_writer writer = { .bytes = rbsp };
    write_nal_header(&writer, KF_HEVC_NAL_PPS);
    kf_write_ue(&writer, SKIP_PPS_ID);
    kf_write_ue(&writer, 0);      /* pps_seq_parameter_set_id */
    kf_write_bits(&writer, 7, 0); /* up to cabac_init_present_flag */
    for (int list = 0; list < 2; list++)
        kf_write_ue(&writer, 0); /* num_ref_idx_lX_default_active_minus1 */
    kf_write_se(&writer, KF_SKIP_SLICE_QP - 26);
    kf_write_bits(&writer, 3, 0); /* up to cu_qp_delta_enabled_flag */
    for (int plane = 1; plane < 3; plane++)
        kf_write_se(&writer, 0);      /* its QP offset */
    kf_write_bits(&writer, 3, 0b001); /* up to weighted_bipred_flag */
    kf_write_bits(&writer, 4, 0);     /* up to pps_loop_filter_across_slices_enabled_flag */
    kf_write_bits(&writer, 3, 0b101); /* deblocking is controlled, not overridden, and disabled */
    kf_write_bits(&writer, 2, 0);     /* scaling lists and list modification */
    kf_write_ue(&writer, 0);          /* log2_parallel_merge_level_minus2 */
    kf_write_bits(&writer, 2, 0);     /* extensions */
    kf_write_trailing_bits(&writer);
    return kf_nal_escape(kf_span_from_array(rbsp));
}

static uint32_t get_ctu_size(const kf_hevc_parameter_set *sps)
{
    return 8U << sps->log2_min_luma_coding_block_size_minus3
              << sps->log2_diff_max_min_luma_coding_block_size;
}

static uint32_t count_ctus(const kf_hevc_parameter_set *sps, uint32_t sample_count)
{
    return (sample_count + get_ctu_size(sps) - 1) / get_ctu_size(sps);
}

uint32_t kf_hevc_get_ctu_row_count(const kf_hevc_parameter_set *sps)
{
    return count_ctus(sps, sps->pic_height_in_luma_samples);
}

typedef struct slice_start {
    slice_type type;
    uint32_t pps_id, first_row;
} slice_start;

/* 7.3.6.1, from the NAL unit header to the end of the reference picture set. */
static void write_header_start(kf_bit_writer *writer, const kf_hevc_parameter_set *sps,
                               kf_picture_position picture, slice_start slice)
{
    const bool is_idr = picture.index == 0;
    const bool is_b = slice.type == SLICE_B;
    write_nal_header(writer, is_idr ? KF_HEVC_NAL_IDR_N_LP
                             : is_b ? KF_HEVC_NAL_TRAIL_N
                                    : KF_HEVC_NAL_TRAIL_R);
    kf_write_bits(writer, 1, slice.first_row == 0);
    kf_write_bits(writer, is_idr, 0); /* no_output_of_prior_pics_flag */
    kf_write_ue(writer, slice.pps_id);
    if (slice.first_row) {
        const uint32_t row_length = count_ctus(sps, sps->pic_width_in_luma_samples);
        kf_write_bits(writer, g_bit_storage(row_length * kf_hevc_get_ctu_row_count(sps) - 1),
                      slice.first_row * row_length);
    }
    kf_write_ue(writer, slice.type);
    if (is_idr)
        return;
    kf_write_bits(writer, sps->log2_max_pic_order_cnt_lsb_minus4 + 4, picture.index);
    kf_write_bits(writer, 1, 0); /* short_term_ref_pic_set_sps_flag */
    kf_write_ue(writer, 1);      /* num_negative_pics */
    kf_write_ue(writer, is_b);   /* num_positive_pics */
    for (int list = 0; list <= is_b; list++) {
        const uint32_t reference = picture.reference_indices[list];
        kf_write_ue(writer, (list ? reference - picture.index : picture.index - reference) - 1);
        kf_write_bits(writer, 1, true); /* used_by_curr_pic_flag */
    }
}

/* 7.3.6.3. With equal offsets in both lists, the prediction equals H.264's. */
static void write_weights(kf_bit_writer *writer, const kf_weight_table *weights)
{
    const uint32_t *log2_denominators = weights->log2_denominators;
    kf_write_ue(writer, log2_denominators[0]);
    kf_write_se(writer, (int32_t)log2_denominators[1] - (int32_t)log2_denominators[0]);
    for (int list = 0; list < 2; list++) {
        kf_write_bits(writer, 2, 0b11); /* the luma and chroma weights are present */
        for (int plane = 0; plane < 3; plane++) {
            const kf_weight weight = weights->lists[list][plane];
            const uint32_t shift = log2_denominators[plane > 0];
            kf_write_se(writer, weight.scale - (1 << shift));
            /* A chroma offset is relative to the one that would keep the neutral level. */
            kf_write_se(writer, weight.offset - (plane ? 128 - (128 * weight.scale >> shift) : 0));
        }
    }
}

typedef struct quadtree_writer {
    const kf_hevc_parameter_set *sps;
    kf_skip_coder coder;
    uint32_t first_y; /* of the slice */
    /* A coding unit is split only at the picture's edge, so no earlier neighbour is smaller, and
     * split_cu_flag uses one context. cu_skip_flag has one for each number of neighbours. */
    int split_state, skip_states[3];
} quadtree_writer;

/* 7.3.8.4. A unit that crosses the picture's edge is split without a flag. */
/* NOLINTNEXTLINE(misc-no-recursion): at most four levels */
static void write_quadtree(quadtree_writer *tree, uint32_t x, uint32_t y, uint32_t size)
{
    const uint32_t width = tree->sps->pic_width_in_luma_samples;
    const uint32_t height = tree->sps->pic_height_in_luma_samples;
    if (x + size <= width && y + size <= height) {
        if (size > 8U << tree->sps->log2_min_luma_coding_block_size_minus3)
            kf_skip_coder_write_mps(&tree->coder, &tree->split_state);
        kf_skip_coder_write_mps(&tree->coder, &tree->skip_states[(x > 0) + (y > tree->first_y)]);
    } else if (x < width && y < height) {
        for (uint32_t i = 0; i < 4; i++)
            write_quadtree(tree, x + i % 2 * size / 2, y + i / 2 * size / 2, size / 2);
    }
}

/* The only merge candidate has zero motion, and uses every list. */
static void write_skipped_ctus(kf_bit_writer *writer, const kf_hevc_parameter_set *sps,
                               kf_skip_slice slice)
{
    const uint32_t size = get_ctu_size(sps);
    const uint32_t row_length = count_ctus(sps, sps->pic_width_in_luma_samples);
    /* The initial states are those of 9.3.2.2 at KF_SKIP_SLICE_QP. */
    quadtree_writer tree = { .sps = sps,
                             .coder = { .writer = writer, .range = KF_CABAC_INITIAL_RANGE },
                             .first_y = slice.first_row * size,
                             .split_state = 39,
                             .skip_states = { 7, 23, 39 } };
    const uint32_t end_address = slice.end_row * row_length;
    for (uint32_t address = slice.first_row * row_length; address < end_address; address++) {
        write_quadtree(&tree, address % row_length * size, address / row_length * size, size);
        kf_skip_coder_write_end_flag(&tree.coder, address + 1 == end_address);
    }
}

GByteArray *kf_hevc_write_skip_slice(const kf_hevc_parameter_set *sps, kf_picture_position picture,
                                     kf_skip_slice slice)
{
    g_autoptr(GByteArray) rbsp = g_byte_array_new();
    kf_bit_writer writer = { .bytes = rbsp };
    write_header_start(&writer, sps, picture,
                       (slice_start){ .type = slice.weights ? SLICE_B : SLICE_P,
                                      .pps_id = SKIP_PPS_ID,
                                      .first_row = slice.first_row });
    kf_write_bits(&writer, 1, 0); /* num_ref_idx_active_override_flag */
    if (slice.weights) {
        kf_write_bits(&writer, 1, 0); /* mvd_l1_zero_flag */
        write_weights(&writer, slice.weights);
    }
    kf_write_ue(&writer, 4); /* five_minus_max_num_merge_cand */
    kf_write_se(&writer, 0); /* slice_qp_delta */
    kf_write_trailing_bits(&writer);

    write_skipped_ctus(&writer, sps, slice);
    return kf_nal_escape(kf_span_from_array(rbsp));
}

/* An unsigned code is as long as a signed one. */
static void skip_codes(kf_bit_reader *reader, uint32_t count)
{
    while (count--)
        kf_read_ue(reader);
}

/* Reads what write_header_start writes. */
static slice_type read_header_start(kf_bit_reader *reader, const kf_hevc_parameter_set *sps)
{
    const kf_hevc_nal_type nal_type = kf_read_bits(reader, 16) >> 9;
    const bool is_idr = nal_type == KF_HEVC_NAL_IDR_W_RADL || nal_type == KF_HEVC_NAL_IDR_N_LP;
    bool is_supported = kf_read_bits(reader, 1); /* first_slice_segment_in_pic_flag */
    kf_read_bits(reader, kf_hevc_is_irap(nal_type));
    is_supported &= kf_read_ue(reader) == ENCODER_PPS_ID;
    const uint32_t type = kf_read_ue(reader);
    if (!is_idr) {
        kf_read_bits(reader, sps->log2_max_pic_order_cnt_lsb_minus4 + 4);
        is_supported &= !kf_read_bits(reader, 1); /* short_term_ref_pic_set_sps_flag */
        const uint32_t reference_count = kf_read_ue(reader);
        is_supported &= kf_read_ue(reader) == 0; /* num_positive_pics */
        for (uint32_t i = 0; i < reference_count && !reader->has_error; i++) {
            skip_codes(reader, 1);
            kf_read_bits(reader, 1);
        }
    }
    reader->has_error |= !is_supported || (type != SLICE_I && type != SLICE_P);
    return type == SLICE_P ? SLICE_P : SLICE_I;
}

/* Stops before byte_alignment. */
static void skip_header_end(kf_bit_reader *reader, const kf_hevc_slice_syntax *pps, slice_type type)
{
    if (type == SLICE_P) {
        if (kf_read_bits(reader, 1) && kf_read_ue(reader) != 0) /* num_ref_idx_l0_active_minus1 */
            reader->has_error = true;
        if (pps->weighted_pred_flag) {
            skip_codes(reader, 2); /* the denominators */
            const uint32_t presence_flags = kf_read_bits(reader, 2);
            skip_codes(reader, 2 * (presence_flags >> 1) + 4 * (presence_flags & 1));
        }
        skip_codes(reader, 1); /* five_minus_max_num_merge_cand */
    }
    skip_codes(reader, 1 + 2 * pps->slice_chroma_qp_offsets_present_flag); /* QP deltas */
    kf_read_bits(reader, pps->loop_filter_across_slices_enabled_flag);
    const uint32_t entry_count = pps->entropy_coding_sync_enabled_flag ? kf_read_ue(reader) : 0;
    const uint32_t entry_size = entry_count ? kf_read_ue(reader) % 32 + 1 : 0;
    for (uint32_t i = 0; i < entry_count && !reader->has_error; i++)
        kf_read_bits(reader, entry_size);
}

/* The entry points count the slice data's emulation prevention bytes. Those do not change, because
 * a header's last byte is never 0. */
GByteArray *kf_hevc_move_slice(kf_span nal, const kf_hevc_parameter_sets *sets,
                               kf_picture_position picture)
{
    g_autoptr(GByteArray) input = kf_nal_unescape(nal);
    kf_bit_reader reader = { .source = kf_span_from_array(input) };
    const slice_type type = read_header_start(&reader, &sets->sps);
    kf_bit_reader copier = reader;
    skip_header_end(&reader, &sets->pps, type);
    if (!kf_read_bits(&reader, 1) || (picture.index == 0 && type != SLICE_I))
        return nullptr;
    g_autoptr(GByteArray) rbsp = g_byte_array_sized_new(input->len + 8);
    kf_bit_writer writer = { .bytes = rbsp };
    write_header_start(&writer, &sets->sps, picture,
                       (slice_start){ .type = type, .pps_id = ENCODER_PPS_ID });
    while (copier.position < reader.position)
        kf_write_bits(&writer, 1, kf_read_bits(&copier, 1));
    const guint header_size = (guint)(reader.position + 7) / 8;
    g_byte_array_append(rbsp, input->data + header_size, input->len - header_size);
    return kf_nal_escape(kf_span_from_array(rbsp));
}
