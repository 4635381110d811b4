/* Attenuates the --audio files while the slides' own audio plays. */
#pragma once

#include "audio/slide_audio.h"

/* Zero-initialise before use. */
typedef struct kf_ducker {
    GArray *intervals; /* in which the attenuation is full; ordered and disjoint */
    guint interval_index;
    kf_decimal attenuation; /* in dB */
    int ramp_samples, channel_count;
} kf_ducker;

/* Decodes each slide's audio up to its first audible sample. Release *ducker even after a
 * failure. */
[[nodiscard]] bool kf_ducker_init(kf_ducker *ducker, const kf_mixer_setup *setup,
                                  const AVChannelLayout *layout, kf_error *err);
void kf_ducker_release(kf_ducker *ducker);

/* `position` is that of the block's first sample, and never decreases. */
void kf_ducker_apply(kf_ducker *ducker, int64_t position, kf_audio_block *block);
