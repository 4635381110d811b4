/* Gain envelopes. Time is in samples from the start of the video. */
#pragma once

#include "audio/audio_block.h"
#include "timeline/timeline.h"

#include <math.h>

static inline double kf_decibels_to_gain(kf_decimal decibels)
{
    return pow(10, kf_decimal_to_double(decibels) / 20);
}

static inline int64_t kf_frame_to_sample(kf_rate rate, int64_t frame, int sample_rate)
{
    return kf_divide_rounded((kf_int128)frame * rate.den * sample_rate, rate.num);
}

static inline int64_t kf_seconds_to_samples(kf_decimal seconds, int sample_rate)
{
    return kf_seconds_to_frames(seconds, (kf_rate){ sample_rate, 1 });
}

/* The gain is 0 outside [start, end). The fade-in begins at `start`; the fade-out ends at `end`. */
typedef struct kf_envelope {
    int64_t start, end;
    int64_t fade_in_samples, fade_out_samples;
    kfade_ease ease;
    bool crossfades_in, crossfades_out; /* that fade is a quarter sine, for equal power */
} kf_envelope;

/* The opening and closing fades. They last `seconds`, or match the video fades if it is KF_UNSET.
 * `seconds` applies to each end at which the video fades, or to both if it fades at neither. */
kf_envelope kf_get_video_envelope(const kf_timeline *timeline, kf_decimal seconds, int sample_rate);

/* The fades of an item's transitions: the whole of a crossfade, or the item's half of a dip. */
kf_envelope kf_get_item_envelope(const kf_timeline *timeline, const kf_timeline_item *item,
                                 int sample_rate);

/* 5 ms ramps that prevent clicks at a cut. */
kf_envelope kf_get_cut_envelope(int64_t start, int64_t end, int sample_rate);

/* `position` is that of the block's first sample. */
void kf_envelope_apply(const kf_envelope *envelope, int64_t position, kf_audio_block *block,
                       int channel_count);
