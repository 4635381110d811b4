/* What H.264 and HEVC share of a slice in which every block is skipped. */
#pragma once

#include "format/h264/bits.h"

typedef struct kf_weight {
    int scale, offset;
} kf_weight;

/* pred_weight_table (H.264 7.3.3.2). */
typedef struct kf_weight_table {
    uint32_t log2_denominators[2]; /* luma, chroma */
    kf_weight lists[2][3];         /* by list and plane */
} kf_weight_table;

/* The slice's rows of macroblocks or coding tree units are from `first_row` up to `end_row`. */
typedef struct kf_skip_slice {
    uint32_t first_row, end_row;
    /* Makes a non-reference B slice that mixes the references on either side. Null makes a
     * reference P slice that repeats the previous reference. */
    const kf_weight_table *weights;
} kf_skip_slice;

/* A picture's position in a stream that has one active reference in each list. Indices count frames
 * in display order, from the IDR picture. */
typedef struct kf_picture_position {
    uint32_t index;
    uint32_t reference_indices[2]; /* of the previous reference, and of the next for a B slice */
    uint32_t reference_count;      /* the reference pictures that are decoded before it */
} kf_picture_position;

/* CABAC (H.264 9.3.4) for a slice in which every bin but the last is the most probable symbol. That
 * only shrinks the range, so codILow is 0 until the last bin. The code is thus one zero bit for
 * each renormalisation shift, and then the 9 bits of the final interval. */
typedef struct kf_skip_coder {
    kf_bit_writer *writer;
    uint32_t range;
} kf_skip_coder;

enum { KF_CABAC_INITIAL_RANGE = 510, KF_CABAC_FIRST_STATE = 7, KF_CABAC_LAST_STATE = 62 };
/* The slice QP at which the skip flags' most probable symbol is 1. */
constexpr int KF_SKIP_SLICE_QP = 51;

/* rangeTabLPS (H.264 Table 9-44), from KF_CABAC_FIRST_STATE. */
extern const uint8_t kf_cabac_lps_ranges[KF_CABAC_LAST_STATE - KF_CABAC_FIRST_STATE + 1][4];

static inline void kf_skip_coder_shrink(kf_skip_coder *coder, uint32_t amount)
{
    coder->range -= amount;
    if (coder->range < 256) {
        coder->range *= 2;
        kf_write_bits(coder->writer, 1, 0);
    }
}

/* Writes the most probable symbol of the context whose state is *state. */
static inline void kf_skip_coder_write_mps(kf_skip_coder *coder, int *state)
{
    kf_skip_coder_shrink(coder,
                         kf_cabac_lps_ranges[*state - KF_CABAC_FIRST_STATE][coder->range >> 6 & 3]);
    *state = MIN(*state + 1, KF_CABAC_LAST_STATE);
}

static inline void kf_skip_coder_write_end_flag(kf_skip_coder *coder, bool is_end)
{
    if (is_end) /* the last bit is rbsp_stop_one_bit */
        kf_write_bits(coder->writer, 9, (coder->range - 2) | 1);
    else
        kf_skip_coder_shrink(coder, 2);
}
