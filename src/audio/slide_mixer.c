#include "audio/slide_mixer.h"

#include "audio/loudness_module.h"

typedef struct open_item {
    const kf_timeline_item *item;
    kf_resampled_stream stream;
    double gain;
} open_item;

static void free_open_item(void *self)
{
    open_item *source = self;
    kf_resampled_stream_release(&source->stream);
    g_free(source);
}

void kf_slide_mixer_release(kf_slide_mixer *mixer)
{
    g_clear_list(&mixer->open_items, free_open_item);
}

/* A run of items, each of whose audio continues the previous one's. */
typedef struct item_run {
    kf_loudness_input base;
    const kf_slide_mixer *mixer;
    const kf_timeline_item *item; /* being read */
} item_run;

static bool is_run_continued(const kf_slide_mixer *mixer, const kf_timeline_item *item)
{
    return mixer->kind == KF_CLIP_AUDIO && kf_is_audio_continued(mixer->setup, item);
}

static bool open_run_item(item_run *run, kf_error *err)
{
    const kf_slide_mixer *mixer = run->mixer;
    const kf_slide_audio audio = kf_get_slide_audio(mixer->setup, run->item, mixer->kind);
    run->base.sample_count = audio.cut.end - audio.cut.start;
    return kf_slide_audio_open(&audio, mixer->setup, mixer->layout, audio.cut.start,
                               run->base.stream, err);
}

static bool open_next_run_item(kf_loudness_input *base, kf_error *err)
{
    item_run *run = (item_run *)base;
    if (!is_run_continued(run->mixer, run->item))
        return true;
    kf_resampled_stream_release(base->stream);
    run->item++;
    return open_run_item(run, err);
}

/* The loudness is that of the item's whole run, so that the gain does not depend on --frames, and
 * does not change between parts. */
static bool normalize_item(kf_slide_mixer *mixer, const kf_timeline_item *item, double *gain,
                           kf_error *err)
{
    bool ok = true;
    if (!mixer->last_normalized_item || item > mixer->last_normalized_item) {
        kf_resampled_stream stream;
        item_run run = { { .stream = &stream, .open_next = open_next_run_item }, mixer, item };
        while (run.item > mixer->setup->timeline->items && is_run_continued(mixer, run.item - 1))
            run.item--;
        mixer->normalizing_gain = 1;
        ok =
            open_run_item(&run, err) && kf_normalize_gain(&run.base, &mixer->normalizing_gain, err);
        kf_resampled_stream_release(&stream);
        mixer->last_normalized_item = run.item;
    }
    *gain *= mixer->normalizing_gain;
    return ok;
}

static open_item *find_or_open_item(kf_slide_mixer *mixer, const kf_timeline_item *item,
                                    const kf_slide_audio *audio, int64_t position, kf_error *err)
{
    for (const GList *node = mixer->open_items; node; node = node->next) {
        if (((open_item *)node->data)->item == item)
            return node->data;
    }
    open_item *source = g_new(open_item, 1);
    *source = (open_item){ .item = item, .gain = kf_decibels_to_gain(audio->input->slide.volume) };
    mixer->open_items = g_list_prepend(mixer->open_items, source);
    const bool ok =
        (!mixer->setup->options->normalize || normalize_item(mixer, item, &source->gain, err)) &&
        kf_slide_audio_open(audio, mixer->setup, mixer->layout, position, &source->stream, err);
    return ok ? source : nullptr;
}

/* Narration takes no part in transitions, which would hide its first and last words. */
static bool add_item(kf_slide_mixer *mixer, const kf_timeline_item *item,
                     const kf_slide_audio *audio, int64_t position, kf_audio_block *block,
                     kf_error *err)
{
    const int64_t start = MAX(audio->cut.start, position);
    const int64_t end = MIN(audio->cut.end, position + block->count);
    if (start >= end)
        return true;
    const int channel_count = mixer->layout->nb_channels;
    kf_audio_block *samples = &mixer->item_block;
    kf_audio_block_clear(samples, channel_count);
    open_item *source = find_or_open_item(mixer, item, audio, start, err);
    if (!source || !kf_resampled_stream_read(&source->stream, samples, (int)(end - start), err))
        return false;
    kf_envelope_apply(&audio->cut, start, samples, channel_count);
    if (audio->kind == KF_CLIP_AUDIO) {
        const kf_envelope transitions =
            kf_get_item_envelope(mixer->setup->timeline, item, mixer->setup->sample_rate);
        kf_envelope_apply(&transitions, start, samples, channel_count);
        /* In a crossfade, the peaks of two clips add up. */
        block->needs_limiter |= transitions.crossfades_in && transitions.fade_in_samples > 0 &&
                                start < transitions.start + transitions.fade_in_samples;
    }
    for (int c = 0; c < channel_count; c++) {
        for (int i = 0; i < samples->count; i++)
            block->samples[c][start - position + i] += samples->samples[c][i] * source->gain;
    }
    if (end == audio->cut.end) {
        mixer->open_items = g_list_remove(mixer->open_items, source);
        free_open_item(source);
    }
    return true;
}

bool kf_slide_mixer_add(kf_slide_mixer *mixer, int64_t position, kf_audio_block *block,
                        kf_error *err)
{
    const kf_timeline *timeline = mixer->setup->timeline;
    const int64_t end = position + block->count;
    for (int i = mixer->first_item_index; i < timeline->item_count; i++) {
        const kf_slide_audio audio =
            kf_get_slide_audio(mixer->setup, &timeline->items[i], mixer->kind);
        if (audio.cut.start >= end)
            break;
        if (!add_item(mixer, &timeline->items[i], &audio, position, block, err))
            return false;
        if (i == mixer->first_item_index && audio.cut.end <= end)
            mixer->first_item_index++;
    }
    return true;
}
