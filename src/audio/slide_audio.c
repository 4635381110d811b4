#include "audio/slide_audio.h"

#include "source/clip_source.h"

/* The item's first frame in its clip, or in the whole video that the clip is a part of. */
static int64_t get_source_start(const kf_mixer_setup *setup, const kf_timeline_item *item)
{
    const kf_input *input = &setup->inputs[item->slide_index];
    return kf_clip_get_info(input)->part_start +
           kf_seconds_to_frames(input->slide.trim.start, setup->timeline->rate);
}

bool kf_is_audio_continued(const kf_mixer_setup *setup, const kf_timeline_item *item)
{
    const kf_timeline *timeline = setup->timeline;
    const kf_timeline_item *next = item + 1;
    if (next == timeline->items + timeline->item_count)
        return false;
    const kf_input *first = &setup->inputs[item->slide_index];
    const kf_input *second = &setup->inputs[next->slide_index];
    if (!kf_has_unmuted_audio(first) || !kf_has_unmuted_audio(second))
        return false;
    /* --normalize gives each trim its own gain, but all --frames parts one. */
    const bool is_same_source = strcmp(first->slide.path, second->slide.path) == 0
                                    ? !setup->options->normalize
                                    : kf_clip_get_info(second)->part_start > 0;
    return is_same_source && first->slide.volume == second->slide.volume &&
           kf_get_source_track(setup, first) == kf_get_source_track(setup, second) &&
           item->first_frame - item->lead_frame_count + item->source_frame_count ==
               next->first_frame - next->lead_frame_count &&
           get_source_start(setup, item) + item->source_frame_count ==
               get_source_start(setup, next);
}

kf_slide_audio kf_get_slide_audio(const kf_mixer_setup *setup, const kf_timeline_item *item,
                                  kf_slide_audio_kind kind)
{
    const kf_rate rate = setup->timeline->rate;
    const kf_input *input = &setup->inputs[item->slide_index];
    const int64_t first_frame =
        item->first_frame - (kind == KF_CLIP_AUDIO ? item->lead_frame_count : 0);
    const int64_t frame_count =
        kind == KF_NARRATION ? MIN(input->narration_frame_count, item->frame_count)
        : kf_get_source_track(setup, input) != KF_SILENT_TRACK ? item->source_frame_count
                                                               : 0;
    const int64_t start = kf_frame_to_sample(rate, first_frame, setup->sample_rate);
    const int64_t end = kf_frame_to_sample(rate, first_frame + frame_count, setup->sample_rate);
    kf_envelope cut = kf_get_cut_envelope(start, end, setup->sample_rate);
    if (setup->is_unchanged || (kind == KF_CLIP_AUDIO && item > setup->timeline->items &&
                                kf_is_audio_continued(setup, item - 1)))
        cut.fade_in_samples = 0;
    if (setup->is_unchanged || (kind == KF_CLIP_AUDIO && kf_is_audio_continued(setup, item)))
        cut.fade_out_samples = 0;
    return (kf_slide_audio){ input, kind, cut };
}

bool kf_slide_audio_open(const kf_slide_audio *audio, const kf_mixer_setup *setup,
                         const AVChannelLayout *layout, int64_t position,
                         kf_resampled_stream *stream, kf_error *err)
{
    *stream = (kf_resampled_stream){ .layout = layout,
                                     .sample_rate = setup->sample_rate,
                                     .position = position - audio->cut.start };
    if (audio->kind == KF_NARRATION)
        return kf_audio_reader_open(&stream->reader, audio->input->slide.narration, err);
    stream->position += kf_seconds_to_samples(
        kf_clip_get_frame_start(audio->input, setup->timeline->rate, 0), setup->sample_rate);
    return kf_audio_reader_open_clip(&stream->reader, audio->input,
                                     kf_get_source_track(setup, audio->input),
                                     (double)stream->position / setup->sample_rate, err);
}
