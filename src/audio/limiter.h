/* A look-ahead peak limiter. It has unity gain where the mix would not clip. */
#pragma once

#include "audio/audio_block.h"

/* Zero-initialise before use, except for the first field. */
typedef struct kf_limiter {
    bool is_quantized;    /* the output has integer samples, so every block must fit full scale */
    double source_peak;   /* the highest peak that only `is_quantized` limited, or 0 */
    double gain;          /* at the end of the last block */
    double next_max_gain; /* of the look-ahead block */
} kf_limiter;

/* Scales `block` in place. `next` is the look-ahead block, which the next call scales. */
void kf_limiter_apply(kf_limiter *limiter, kf_audio_block *block, const kf_audio_block *next,
                      int channel_count);
