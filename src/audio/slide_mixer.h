/* Adds one kind of the slides' audio to consecutive blocks. A file is open only while it plays. */
#pragma once

#include "audio/slide_audio.h"

/* Zero-initialise, then set `setup`, `layout` and `kind`. */
typedef struct kf_slide_mixer {
    const kf_mixer_setup *setup;
    const AVChannelLayout *layout;
    kf_slide_audio_kind kind;
    int first_item_index; /* the items before it have no samples remaining */
    GList *open_items;
    /* The last item whose loudness was measured, and the gain of the run of items that it ends. */
    const kf_timeline_item *last_normalized_item;
    double normalizing_gain;
    kf_audio_block item_block;
} kf_slide_mixer;

void kf_slide_mixer_release(kf_slide_mixer *mixer);

/* `position` is that of the block's first sample. */
[[nodiscard]] bool kf_slide_mixer_add(kf_slide_mixer *mixer, int64_t position,
                                      kf_audio_block *block, kf_error *err);
