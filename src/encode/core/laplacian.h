/* Measures how much detail a frame has. Detail hides quantisation noise. */
#pragma once

#include "image/image.h"

/* Statistics of luma's absolute second differences, in 8-bit levels. */
typedef struct kf_laplacian {
    /* About 0.1 for a gradient, 0.5 for a sky, and from 1 to 10 for other photographs. */
    double mean;
    /* The same with each weighted by itself: about 1 for a gradient, and far more for line art. */
    double weighted_mean;
} kf_laplacian;

/* `frame` is planar YUV. */
kf_laplacian kf_measure_laplacian(const kf_image *frame);
