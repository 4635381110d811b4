#include "audio/envelope.h"

#include "libkfade/ease.h"

#include <glib.h>

kf_envelope kf_get_video_envelope(const kf_timeline *timeline, kf_decimal seconds, int sample_rate)
{
    const int64_t end = kf_frame_to_sample(timeline->rate, timeline->frame_count, sample_rate);
    kf_envelope envelope = { .end = end,
                             .fade_in_samples = kf_frame_to_sample(
                                 timeline->rate, timeline->opening_frame_count, sample_rate),
                             .fade_out_samples = kf_frame_to_sample(
                                 timeline->rate, timeline->closing_frame_count, sample_rate),
                             .ease = timeline->ease };
    if (seconds == KF_UNSET)
        return envelope;
    const bool fades_in = timeline->opening_frame_count || !timeline->closing_frame_count;
    const bool fades_out = timeline->closing_frame_count || !timeline->opening_frame_count;
    const int64_t sample_count =
        MIN(kf_seconds_to_samples(seconds, sample_rate), fades_in && fades_out ? end / 2 : end);
    envelope.fade_in_samples = fades_in ? sample_count : 0;
    envelope.fade_out_samples = fades_out ? sample_count : 0;
    return envelope;
}

kf_envelope kf_get_item_envelope(const kf_timeline *timeline, const kf_timeline_item *item,
                                 int sample_rate)
{
    const bool is_first = item == timeline->items;
    const bool is_last = item == &timeline->items[timeline->item_count - 1];
    const bool crossfades_out = !is_last && item[1].crossfades_in;
    const int64_t end_frame = item->first_frame + item->frame_count;
    const kf_rate rate = timeline->rate;
    const int64_t start =
        kf_frame_to_sample(rate, item->first_frame - item->lead_frame_count, sample_rate);
    const int64_t hold_start =
        kf_frame_to_sample(rate, item->first_frame + item->head_frame_count, sample_rate);
    const int64_t hold_end =
        kf_frame_to_sample(rate, end_frame - item->tail_frame_count, sample_rate);
    const int64_t end = kf_frame_to_sample(
        rate, end_frame + (crossfades_out ? item[1].head_frame_count : 0), sample_rate);
    return (kf_envelope){ .start = start,
                          .end = end,
                          .fade_in_samples = is_first ? 0 : hold_start - start,
                          .fade_out_samples = is_last ? 0 : end - hold_end,
                          .ease = timeline->ease,
                          .crossfades_in = item->crossfades_in,
                          .crossfades_out = crossfades_out };
}

kf_envelope kf_get_cut_envelope(int64_t start, int64_t end, int sample_rate)
{
    const int ramp_samples = sample_rate / 200;
    return (kf_envelope){ .start = start,
                          .end = end,
                          .fade_in_samples = ramp_samples,
                          .fade_out_samples = ramp_samples,
                          .ease = KFADE_EASE_LINEAR };
}

static double get_gain(const kf_envelope *envelope, int64_t sample)
{
    if (sample < envelope->start || sample >= envelope->end)
        return 0;
    const int64_t fade_in_offset = sample - envelope->start;
    const int64_t fade_out_offset = sample - (envelope->end - envelope->fade_out_samples);
    double gain = 1;
    if (fade_in_offset < envelope->fade_in_samples) {
        const double progress = kf_apply_ease(
            envelope->ease, (double)fade_in_offset / (double)envelope->fade_in_samples);
        gain = envelope->crossfades_in ? sin(G_PI_2 * progress) : progress;
    }
    if (fade_out_offset >= 0) {
        const double progress = kf_apply_ease(
            envelope->ease, (double)fade_out_offset / (double)envelope->fade_out_samples);
        gain *= envelope->crossfades_out ? cos(G_PI_2 * progress) : 1 - progress;
    }
    return gain;
}

void kf_envelope_apply(const kf_envelope *envelope, int64_t position, kf_audio_block *block,
                       int channel_count)
{
    if (position >= envelope->start + envelope->fade_in_samples &&
        position + block->count <= envelope->end - envelope->fade_out_samples)
        return;
    for (int i = 0; i < block->count; i++) {
        const double gain = get_gain(envelope, position + i);
        for (int c = 0; c < channel_count; c++)
            block->samples[c][i] *= gain;
    }
}
