#pragma once

#include <string.h>

enum { KF_MAX_CHANNELS = 24, KF_MAX_BLOCK_SAMPLES = 1024 };

/* Planar samples, zero from index `count` on. A float would not hold 32-bit PCM exactly. */
typedef struct kf_audio_block {
    int count;
    bool needs_limiter; /* mixing or gain may have raised it above full scale */
    double samples[KF_MAX_CHANNELS][KF_MAX_BLOCK_SAMPLES];
} kf_audio_block;

static inline void kf_audio_block_clear(kf_audio_block *block, int channel_count)
{
    block->count = 0;
    block->needs_limiter = false;
    memset(block->samples, 0, (size_t)channel_count * sizeof block->samples[0]);
}
