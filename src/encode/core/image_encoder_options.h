#pragma once

#include "job/job.h"

/* The settings of the PNG and animation sinks. */
typedef struct kf_image_encoder_options {
    kf_quality quality;
    kf_png_compression compression;
} kf_image_encoder_options;
