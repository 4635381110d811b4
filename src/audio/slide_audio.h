/* Where a slide's own audio lies on the timeline. Time is in samples from the start of the video.
 */
#pragma once

#include "audio/envelope.h"
#include "audio/mixer_setup.h"
#include "audio/resampled_stream.h"

typedef enum kf_slide_audio_kind { KF_CLIP_AUDIO, KF_NARRATION } kf_slide_audio_kind;

typedef struct kf_slide_audio {
    const kf_input *input;
    kf_slide_audio_kind kind;
    kf_envelope cut; /* the interval that is played; empty if the slide has no such audio */
} kf_slide_audio;

kf_slide_audio kf_get_slide_audio(const kf_mixer_setup *setup, const kf_timeline_item *item,
                                  kf_slide_audio_kind kind);

/* Whether the next item's clip audio continues that of `item`, as in consecutive trims or parts. */
bool kf_is_audio_continued(const kf_mixer_setup *setup, const kf_timeline_item *item);

/* Opens *stream at the video's sample `position`. Release it even after a failure. */
[[nodiscard]] bool kf_slide_audio_open(const kf_slide_audio *audio, const kf_mixer_setup *setup,
                                       const AVChannelLayout *layout, int64_t position,
                                       kf_resampled_stream *stream, kf_error *err);
