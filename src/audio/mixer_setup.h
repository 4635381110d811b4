/* The sources of one mixed audio track. */
#pragma once

#include "source/source.h"

constexpr int KF_DEFAULT_SAMPLE_RATE = 48000;

/* Track numbers that are not counted from 1. */
enum { KF_SILENT_TRACK = -1, KF_SLIDE_TRACK = 0 /* --audio-track, or the clip's default */ };

/* Valid for the lifetime of a mixer. */
typedef struct kf_mixer_setup {
    const kf_audio_options *options;
    bool sets_duration; /* the video is as long as the audio files */
    const kf_timeline *timeline;
    const kf_input *inputs;
    int input_count;
    kf_range range; /* of frames */
    int sample_rate;
    /* The mix starts that much before `range`, and continues after it if the video does. */
    int preroll_samples, postroll_samples;
    /* Of int. For each output track, a row with the track number that each input contributes. If it
     * is empty, the output has one track, and every number is KF_SLIDE_TRACK. */
    GArray *source_tracks;
    int track_index;   /* the row of this mix */
    bool is_quantized; /* the encoder takes integer samples */
    bool is_unchanged; /* the mix is all of a sole clip's audio, so its ends are not cuts */
} kf_mixer_setup;

static inline bool kf_has_unmuted_audio(const kf_input *input)
{
    return input->has_audio && !input->slide.mute;
}

static inline int kf_count_source_track_rows(const kf_mixer_setup *setup)
{
    return (int)setup->source_tracks->len / setup->input_count;
}

/* Returns the number of the input's track in this mix, 0 for its default, or KF_SILENT_TRACK. */
static inline int kf_get_source_track(const kf_mixer_setup *setup, const kf_input *input)
{
    if (!kf_has_unmuted_audio(input))
        return KF_SILENT_TRACK;
    const int number = setup->source_tracks->len
                           ? g_array_index(setup->source_tracks, int,
                                           setup->track_index * setup->input_count + input->index)
                           : KF_SLIDE_TRACK;
    return number == KF_SLIDE_TRACK ? input->slide.audio_track : number;
}

static inline bool kf_mixer_has_slide_audio(const kf_mixer_setup *setup)
{
    bool has_audio = false;
    for (int i = 0; i < setup->input_count; i++)
        has_audio |= kf_has_unmuted_audio(&setup->inputs[i]) || setup->inputs[i].slide.narration;
    return has_audio;
}

static inline bool kf_mixer_has_audio(const kf_mixer_setup *setup)
{
    return setup->options->paths || kf_mixer_has_slide_audio(setup);
}
