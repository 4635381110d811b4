/* A slice header (H.264 7.3.3), up to pic_order_cnt_lsb. */
#pragma once

#include "format/h264/parameter_sets.h"

/* An absent element is 0. */
typedef struct kf_h264_slice_header {
    uint32_t nal_ref_idc, first_mb_in_slice, slice_type, pic_parameter_set_id;
    uint32_t frame_num, idr_pic_id, pic_order_cnt_lsb;
} kf_h264_slice_header;

/* With a null `sps`, stops after pic_parameter_set_id, which selects the SPS. */
[[nodiscard]] bool kf_h264_parse_slice_header(kf_span nal, const kf_h264_sps *sps,
                                              kf_h264_slice_header *header);

/* Returns a new NAL unit whose frame_num and pic_order_cnt_lsb have the widths of `output_sps`, and
 * are reduced modulo those. Null if `nal` is invalid. CABAC data and PCM samples are byte-aligned,
 * so it is also null unless the header's length changes by a multiple of 8 bits. */
[[nodiscard]] GByteArray *kf_h264_rewrite_slice_header(kf_span nal, const kf_h264_sps *input_sps,
                                                       const kf_h264_sps *output_sps,
                                                       kf_h264_slice_header header);
