/* Writes the slices of a progressive CABAC stream with pic_order_cnt_type 0, one active reference
 * in each list, and sliding-window marking. Functions return a new NAL unit. */
#pragma once

#include "format/h264/parameter_sets.h"
#include "format/h264/skip_slice.h"

typedef struct kf_h264_parameter_sets {
    kf_h264_sps sps;
    kf_h264_pps pps;
} kf_h264_parameter_sets;

/* A B slice's weights are unused unless weighted_bipred_idc is 1. */
GByteArray *kf_h264_write_skip_slice(const kf_h264_parameter_sets *sets,
                                     kf_picture_position picture, kf_skip_slice skip);

/* Moves a reference I or P slice from a stream with `input_sets` and pic_order_cnt_type 2 to
 * `picture` in ours. Null if it uses a feature that our stream lacks. */
[[nodiscard]] GByteArray *kf_h264_move_slice(kf_span nal, const kf_h264_parameter_sets *input_sets,
                                             const kf_h264_parameter_sets *sets,
                                             kf_picture_position picture);
