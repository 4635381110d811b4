/* Fuzzes the rewriting of x265's slice headers. The input is an Annex B stream. */
#include "fuzz.h"

#include "format/h264/nal.h"
#include "format/hevc/hevc_slice_writer.h"

/* A second move to the same position must change nothing. */
static void check_moved_slice(kf_span nal, const kf_hevc_parameter_sets *sets, uint32_t index)
{
    const kf_picture_position position = { .index = index, .reference_indices = { index / 2 } };
    g_autoptr(GByteArray) moved = kf_hevc_move_slice(nal, sets, position);
    if (!moved)
        return;
    g_autoptr(GByteArray) again = kf_hevc_move_slice(kf_span_from_array(moved), sets, position);
    g_assert(again);
    assert_same_bytes(kf_span_from_array(again), kf_span_from_array(moved));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    kf_hevc_parameter_sets sets = { .sps.log2_max_pic_order_cnt_lsb_minus4 = 4 };
    kf_nal_reader reader = { .rest = { data, size } };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        kf_hevc_slice_syntax pps = {};
        if (kf_hevc_get_nal_type(nal) == KF_HEVC_NAL_PPS && kf_hevc_parse_slice_syntax(nal, &pps))
            sets.pps = pps;
        check_moved_slice(nal, &sets, 0);
        check_moved_slice(nal, &sets, 30);
    }
    return 0;
}
