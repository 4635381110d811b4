/* The "audio_difference" module: compares the audio tracks of a video with those of another video
 * or of a render. */
#pragma once

#include "audio/mixer_setup.h"

typedef struct kf_audio_operand {
    const char *path;             /* of a video; nullptr for a render */
    kf_decimal origin;            /* the timestamp of the video's first frame */
    const kf_mixer_setup *render; /* nullptr for a video */
    /* The video covers the whole timeline, but only render->range is compared. */
    bool is_partial;
} kf_audio_operand;

typedef struct kf_audio_difference_module {
    /* Appends one allocated message to `differences` for each track that differs. Both operands
     * must have audio, and `expected` must be a video. */
    bool (*compare_tracks)(const kf_audio_operand *expected, const kf_audio_operand *actual,
                           GPtrArray *differences, kf_error *err);
} kf_audio_difference_module;
