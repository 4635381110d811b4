/* Measures whether a frame is a mix of two anchor frames, and with which weights. */
#pragma once

#include "encode/interpolation/frame_signature.h"
#include "format/h264/skip_slice.h"

constexpr int KF_MAX_SKIP_SLICES = 8;

/* The anchors before and after some frames. */
typedef struct kf_anchor_pair {
    const kf_frame_signature *first, *last;
    int depth, block_row_count;
} kf_anchor_pair;

/* The least-squares share of `last` in `frame`, from 0 to 1. */
float kf_measure_mix(const kf_anchor_pair *anchors, const kf_frame_signature *frame);
/* Whether every block of `frame` is that mix, to within rounding. */
bool kf_matches_mix(const kf_anchor_pair *anchors, const kf_frame_signature *frame, float mix);

/* How the anchors are related, from a linear regression of one on the other. */
typedef struct kf_anchor_relation {
    bool is_correlated; /* so `first` is a useful prediction of `last` */
    /* If is_fade, they are one picture faded towards a colour, with these relative contrasts. */
    bool is_fade;
    double contrasts[2];
} kf_anchor_relation;

kf_anchor_relation kf_relate_anchors(const kf_anchor_pair *anchors);

/* Slice i of n starts at block row block_row_count * i / n. */
typedef struct kf_frame_weights {
    int slice_count;
    kf_weight_table slices[KF_MAX_SKIP_SLICES];
} kf_frame_weights;

/* Refines `mix` for each plane, so that the prediction rounds as `frame` did. */
kf_frame_weights kf_fit_weights(const kf_anchor_pair *anchors, kf_anchor_relation relation,
                                const kf_frame_signature *frame, float mix);
