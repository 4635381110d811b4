/* Writes the slices of an HEVC stream with one active reference in each list. Functions that return
 * an array return a new NAL unit. */
#pragma once

#include "format/h264/skip_slice.h"
#include "format/hevc/hevc_syntax.h"

/* The elements of a PPS that decide a slice header's syntax. */
typedef struct kf_hevc_slice_syntax {
    uint32_t slice_chroma_qp_offsets_present_flag, weighted_pred_flag;
    uint32_t entropy_coding_sync_enabled_flag, loop_filter_across_slices_enabled_flag;
} kf_hevc_slice_syntax;

/* An encoder's SPS and PPS, both with ID 0. The SPS has no optional tools. */
typedef struct kf_hevc_parameter_sets {
    kf_hevc_parameter_set sps;
    kf_hevc_slice_syntax pps;
} kf_hevc_parameter_sets;

/* Fails if the PPS has a feature that kf_hevc_move_slice lacks. */
[[nodiscard]] bool kf_hevc_parse_slice_syntax(kf_span pps_nal, kf_hevc_slice_syntax *pps);

uint32_t kf_hevc_get_ctu_row_count(const kf_hevc_parameter_set *sps);

/* The second PPS, to which the skipped slices refer. */
GByteArray *kf_hevc_write_skip_pps(void);
GByteArray *kf_hevc_write_skip_slice(const kf_hevc_parameter_set *sps, kf_picture_position picture,
                                     kf_skip_slice slice);

/* Moves an I or P slice that is a whole picture to `picture`. An IDR picture stays one only at
 * index 0. Null if it uses a feature that our stream lacks. */
[[nodiscard]] GByteArray *kf_hevc_move_slice(kf_span nal, const kf_hevc_parameter_sets *sets,
                                             kf_picture_position picture);
