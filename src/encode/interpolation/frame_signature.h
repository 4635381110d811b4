/* A small linear summary of a frame: the signature of a mix of two frames is the same mix of their
 * signatures, apart from rounding. */
#pragma once

#include "image/image.h"

constexpr int KF_YUV_PLANE_COUNT = 3;
constexpr int KF_SIGNATURE_SAMPLE_COUNT = 1024;

/* Zero-initialise it, and reuse it only for frames of one size. */
typedef struct kf_frame_signature {
    /* The mean of every 16x16 block. Plane i has those from plane_starts[i] to plane_starts[i+1].
     */
    float *block_means;
    int plane_starts[KF_YUV_PLANE_COUNT + 1];
    /* At fixed positions, evenly spaced from the top row to the bottom one. */
    int16_t samples[KF_YUV_PLANE_COUNT][KF_SIGNATURE_SAMPLE_COUNT];
} kf_frame_signature;

/* `frame` is planar YUV of at most 12 bits. */
void kf_compute_frame_signature(const kf_image *frame, kf_frame_signature *signature);
void kf_frame_signature_release(kf_frame_signature *signature);
