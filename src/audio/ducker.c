#include "audio/ducker.h"

/* In samples; `end` is exclusive. */
typedef struct sample_interval {
    int64_t start, end;
} sample_interval;

static bool has_audible_sample(const kf_audio_block *block, int channel_count, double gain)
{
    const double min_amplitude = 0.001; /* -60 dBFS */
    bool is_audible = false;
    for (int c = 0; c < channel_count; c++) {
        for (int i = 0; i < block->count; i++)
            is_audible |= fabs(block->samples[c][i]) * gain > min_amplitude;
    }
    return is_audible;
}

static bool detect_signal(const kf_slide_audio *audio, const kf_mixer_setup *setup,
                          const AVChannelLayout *layout, bool *is_audible, kf_error *err)
{
    const double gain = kf_decibels_to_gain(audio->input->slide.volume);
    g_autofree kf_audio_block *block = g_new(kf_audio_block, 1);
    kf_resampled_stream stream;
    bool ok = kf_slide_audio_open(audio, setup, layout, audio->cut.start, &stream, err);
    for (int64_t remaining = audio->cut.end - audio->cut.start; ok && !*is_audible && remaining > 0;
         remaining -= KF_MAX_BLOCK_SAMPLES) {
        kf_audio_block_clear(block, layout->nb_channels);
        ok = kf_resampled_stream_read(&stream, block, (int)MIN(remaining, KF_MAX_BLOCK_SAMPLES),
                                      err);
        *is_audible = has_audible_sample(block, layout->nb_channels, gain);
    }
    kf_resampled_stream_release(&stream);
    return ok;
}

/* The interval lies within the item, so a ramp coincides with the outer half of a crossfade, where
 * the clip is still quiet. */
static bool add_item_interval(kf_ducker *ducker, const kf_mixer_setup *setup,
                              const AVChannelLayout *layout, const kf_timeline_item *item,
                              kf_error *err)
{
    const kf_rate rate = setup->timeline->rate;
    const int64_t start = kf_frame_to_sample(rate, item->first_frame, setup->sample_rate);
    const int64_t item_end =
        kf_frame_to_sample(rate, item->first_frame + item->frame_count, setup->sample_rate);
    sample_interval interval = { start, start };
    for (kf_slide_audio_kind kind = KF_CLIP_AUDIO; kind <= KF_NARRATION; kind++) {
        const kf_slide_audio audio = kf_get_slide_audio(setup, item, kind);
        const int64_t end = MIN(audio.cut.end, item_end);
        bool is_audible = false;
        if (end > interval.end && !detect_signal(&audio, setup, layout, &is_audible, err))
            return false;
        if (is_audible)
            interval.end = end;
    }
    if (interval.end > start)
        g_array_append_val(ducker->intervals, interval);
    return true;
}

bool kf_ducker_init(kf_ducker *ducker, const kf_mixer_setup *setup, const AVChannelLayout *layout,
                    kf_error *err)
{
    *ducker = (kf_ducker){ .intervals = g_array_new(false, false, sizeof(sample_interval)),
                           .attenuation = setup->options->duck,
                           .ramp_samples = setup->sample_rate / 2,
                           .channel_count = layout->nb_channels };
    if (!setup->options->paths || ducker->attenuation == 0)
        return true;
    for (int i = 0; i < setup->timeline->item_count; i++) {
        if (!add_item_interval(ducker, setup, layout, &setup->timeline->items[i], err))
            return false;
    }
    return true;
}

void kf_ducker_release(kf_ducker *ducker)
{
    g_clear_pointer(&ducker->intervals, g_array_unref);
}

/* Returns the distance from `sample` to the nearest interval, up to the length of a ramp. */
static int64_t get_interval_distance(kf_ducker *ducker, int64_t sample)
{
    const sample_interval *intervals = (const void *)ducker->intervals->data;
    const guint count = ducker->intervals->len;
    while (ducker->interval_index < count && intervals[ducker->interval_index].end <= sample)
        ducker->interval_index++;
    const guint next = ducker->interval_index;
    int64_t distance = ducker->ramp_samples;
    if (next < count)
        distance = CLAMP(intervals[next].start - sample, 0, distance);
    return next > 0 ? MIN(sample - intervals[next - 1].end, distance) : distance;
}

/* The ramps are linear in decibels. */
void kf_ducker_apply(kf_ducker *ducker, int64_t position, kf_audio_block *block)
{
    int64_t previous_distance = ducker->ramp_samples;
    double gain = 1;
    for (int i = 0; ducker->intervals->len && i < block->count; i++) {
        const int64_t distance = get_interval_distance(ducker, position + i);
        if (distance != previous_distance)
            gain = kf_decibels_to_gain(ducker->attenuation * (distance - ducker->ramp_samples) /
                                       ducker->ramp_samples);
        previous_distance = distance;
        for (int c = 0; c < ducker->channel_count; c++)
            block->samples[c][i] *= gain;
    }
}
