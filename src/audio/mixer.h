/* Fades and mixes the clips' audio and the --audio files into one track. */
#pragma once

#include "audio/audio_block.h"
#include "audio/mixer_setup.h"

#include <libavutil/channel_layout.h>

typedef struct kf_mixer kf_mixer;

/* Validates the files and chooses the output layout: that of the clip with the most channels, up to
 * KF_MAX_CHANNELS. An audio file counts as stereo at most. *layout needs no freeing. */
[[nodiscard]] bool kf_mixer_probe(const kf_mixer_setup *setup, AVChannelLayout *layout,
                                  kf_error *err);

/* Blocks have `block_samples`, which is at most KF_MAX_BLOCK_SAMPLES. */
kf_mixer *kf_mixer_create(const kf_mixer_setup *setup, AVChannelLayout layout, int block_samples);
void kf_mixer_destroy(kf_mixer *mixer);

/* Returns the next block, valid until the next call. The last may be short; later ones are
 * empty. */
[[nodiscard]] const kf_audio_block *kf_mixer_read(kf_mixer *mixer, kf_error *err);

/* Call after the last block. Warns of audio that is truncated, or much shorter than the video. */
[[nodiscard]] bool kf_mixer_finish(kf_mixer *mixer, GPtrArray *notes, kf_error *err);
