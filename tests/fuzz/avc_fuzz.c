/* Fuzzes the H.264 syntax parsers, and checks that what they rewrite parses again. */
#include "fuzz.h"

#include "format/h264/avcc.h"
#include "format/h264/nal.h"
#include "format/h264/sei.h"
#include "format/h264/slice_header.h"
#include "format/h264/slice_writer.h"

#include <string.h>

static void check_sps(kf_span nal)
{
    kf_h264_sps sps, reparsed;
    if (!kf_h264_parse_sps(nal, &sps))
        return;
    sps.vui_parameters_present_flag = sps.bitstream_restriction_flag = 1;
    sps.max_num_reorder_frames = 3;
    g_autoptr(GByteArray) rewritten = kf_h264_rewrite_sps(nal, sps);
    g_assert(!rewritten || (kf_h264_parse_sps(kf_span_from_array(rewritten), &reparsed) &&
                            memcmp(&sps, &reparsed, sizeof sps) == 0));
}

static void check_pps(kf_span nal)
{
    kf_h264_pps pps, reparsed;
    if (!kf_h264_parse_pps(nal, &pps))
        return;
    pps.pic_init_qp_minus26 = -7;
    g_autoptr(GByteArray) rewritten = kf_h264_rewrite_pps(nal, pps);
    g_assert(!rewritten || (kf_h264_parse_pps(kf_span_from_array(rewritten), &reparsed) &&
                            memcmp(&pps, &reparsed, sizeof pps) == 0));
}

static void check_slice(const kf_avcc *avcc, kf_span nal)
{
    kf_h264_sps sps;
    kf_h264_slice_header header, reparsed;
    if (!kf_avcc_get_slice_sps(avcc, nal, &sps) || !kf_h264_parse_slice_header(nal, &sps, &header))
        return;
    header.frame_num ^= 1;
    g_autoptr(GByteArray) rewritten = kf_h264_rewrite_slice_header(nal, &sps, &sps, header);
    g_assert(!rewritten ||
             (kf_h264_parse_slice_header(kf_span_from_array(rewritten), &sps, &reparsed) &&
              memcmp(&header, &reparsed, sizeof header) == 0));
}

/* The parameter sets have the features of x264's anchor frames. */
static void check_moved_slice(kf_span nal)
{
    const kf_h264_parameter_sets sets = { .sps.pic_order_cnt_type = 2,
                                          .pps.weighted_pred_flag = 1 };
    const bool is_idr = kf_h264_get_nal_type(nal) == KF_H264_NAL_IDR;
    const kf_picture_position picture = { .index = is_idr ? 0 : 9, .reference_count = 5 };
    g_autoptr(GByteArray) moved = kf_h264_move_slice(nal, &sets, &sets, picture);
    g_assert(!moved || kf_h264_get_nal_type(kf_span_from_array(moved)) ==
                           (is_idr ? KF_H264_NAL_IDR : KF_H264_NAL_SLICE));
}

static void check_sei(kf_span nal)
{
    g_autoptr(GByteArray) filtered = kf_sei_filter(nal, 1);
    if (!filtered)
        return;
    g_autoptr(GByteArray) refiltered = kf_sei_filter(kf_span_from_array(filtered), 1);
    assert_same_bytes(kf_span_from_array(refiltered), kf_span_from_array(filtered));
}

/* The same bytes serve as an avcC record, as an RBSP, and as a packet in each framing. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const kf_span input = { data, size };
    g_autoptr(GByteArray) escaped = kf_nal_escape(input);
    g_autoptr(GByteArray) unescaped = kf_nal_unescape(kf_span_from_array(escaped));
    assert_same_bytes(kf_span_from_array(unescaped), input);

    kf_avcc avcc, reparsed = {};
    g_autoptr(GByteArray) record = kf_avcc_parse(input, &avcc) ? kf_avcc_write(&avcc) : nullptr;
    g_assert(!record || (kf_avcc_parse(kf_span_from_array(record), &reparsed) &&
                         kf_avcc_find_free_id(&reparsed) == kf_avcc_find_free_id(&avcc)));
    for (size_t offset = 0; offset < MIN(size, 8); offset += 6) { /* 6 is a record's first SPS */
        for (unsigned length_size = 0; length_size <= KF_NAL_LENGTH_SIZE; length_size++) {
            kf_nal_reader reader = { .rest = { data + offset, size - offset },
                                     .length_size = length_size };
            for (kf_span nal; kf_nal_read(&reader, &nal);) {
                check_sps(nal);
                check_pps(nal);
                check_slice(&avcc, nal);
                check_moved_slice(nal);
                check_sei(nal);
            }
        }
    }
    kf_avcc_release(&reparsed);
    kf_avcc_release(&avcc);
    return 0;
}
