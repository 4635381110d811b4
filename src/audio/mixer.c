#include "audio/mixer.h"

#include "audio/ducker.h"
#include "audio/limiter.h"
#include "audio/playlist.h"
#include "audio/slide_mixer.h"

#include <math.h>

struct kf_mixer {
    kf_mixer_setup setup;
    AVChannelLayout layout;
    int block_samples;
    kf_envelope fades, cut; /* of the whole video, and of the rendered range */
    int64_t position;       /* of the next block to be mixed */

    kf_playlist playlist;
    kf_ducker ducker;
    kf_slide_mixer clips, narration;

    bool limits_every_block;
    kf_limiter limiter;
    bool has_started;
    int lookahead_index; /* the element of `blocks` that is mixed but not yet returned */
    kf_audio_block blocks[2];
};

static AVChannelLayout choose_output_layout(const AVChannelLayout *source)
{
    AVChannelLayout layout;
    const int channel_count = source->nb_channels <= KF_MAX_CHANNELS ? source->nb_channels : 2;
    av_channel_layout_default(&layout, channel_count);
    /* AAC and Opus use 5.1(back), the default layout; AC-3 labels the same channels 5.1(side). */
    if (source->order == AV_CHANNEL_ORDER_NATIVE && channel_count > 2 &&
        (source->u.mask & ~AV_CH_LOW_FREQUENCY) != AV_CH_LAYOUT_5POINT0)
        layout.u.mask = source->u.mask;
    return layout;
}

/* Replaces *layout if the audio has more channels, up to `max_channel_count`. Releases *reader. */
static bool widen_layout(AVChannelLayout *layout, kf_audio_reader *reader, bool is_open,
                         int max_channel_count)
{
    if (is_open) {
        AVChannelLayout candidate = choose_output_layout(&reader->media->decoder->ch_layout);
        if (candidate.nb_channels > max_channel_count)
            av_channel_layout_default(&candidate, max_channel_count);
        if (candidate.nb_channels > layout->nb_channels)
            *layout = candidate;
    }
    kf_audio_reader_release(reader);
    return is_open;
}

static bool probe_file(const char *path, AVChannelLayout *layout, kf_error *err)
{
    kf_audio_reader reader;
    return widen_layout(layout, &reader, kf_audio_reader_open(&reader, path, err), 2);
}

static bool probe_clip(const kf_input *clip, int track_number, AVChannelLayout *layout,
                       kf_error *err)
{
    kf_audio_reader reader;
    const bool is_open = kf_audio_reader_open_clip(&reader, clip, track_number, 0, err);
    return widen_layout(layout, &reader, is_open, KF_MAX_CHANNELS);
}

bool kf_mixer_probe(const kf_mixer_setup *setup, AVChannelLayout *layout, kf_error *err)
{
    av_channel_layout_default(layout, 1);
    bool ok = true;
    for (const char *const *path = setup->options->paths; ok && path && *path; path++)
        ok = probe_file(*path, layout, err);
    for (int i = 0; ok && i < setup->input_count; i++) {
        const kf_input *input = &setup->inputs[i];
        const int track_number = kf_get_source_track(setup, input);
        ok = (track_number == KF_SILENT_TRACK || probe_clip(input, track_number, layout, err)) &&
             (!input->slide.narration || probe_file(input->slide.narration, layout, err));
    }
    return ok;
}

/* Whether the audio is amplified, or is a sum outside crossfades. */
static bool may_exceed_full_scale(const kf_mixer_setup *setup)
{
    const kf_audio_options *options = setup->options;
    bool has_clip_audio = false;
    bool has_narration = false;
    bool is_amplified = options->normalize || options->volume > 0;
    for (const kf_input *input = setup->inputs; input < setup->inputs + setup->input_count;
         input++) {
        has_clip_audio |= kf_has_unmuted_audio(input);
        has_narration |= input->slide.narration != nullptr;
        is_amplified |= input->slide.volume > 0;
    }
    return is_amplified || has_clip_audio + has_narration + (options->paths != nullptr) > 1;
}

kf_mixer *kf_mixer_create(const kf_mixer_setup *setup, AVChannelLayout layout, int block_samples)
{
    const kf_rate rate = setup->timeline->rate;
    kf_mixer *mixer = g_new0(kf_mixer, 1);
    mixer->setup = *setup;
    mixer->layout = layout;
    mixer->block_samples = block_samples;
    mixer->fades =
        kf_get_video_envelope(setup->timeline, setup->options->fade, mixer->setup.sample_rate);
    mixer->position =
        kf_frame_to_sample(rate, setup->range.first, setup->sample_rate) - setup->preroll_samples;
    const int64_t end = kf_frame_to_sample(rate, setup->range.last + 1, setup->sample_rate) +
                        setup->postroll_samples;
    mixer->cut =
        kf_get_cut_envelope(mixer->position, MIN(end, mixer->fades.end), setup->sample_rate);
    /* A --frames part has no ramp where another part continues it. */
    mixer->cut.fade_in_samples = 0;
    /* The slides' audio continues from the end of a loop to its start. */
    if ((setup->timeline->loops && !setup->options->paths) || setup->is_unchanged ||
        mixer->cut.end < mixer->fades.end)
        mixer->cut.fade_out_samples = 0;
    mixer->playlist = (kf_playlist){ .audio = setup->options,
                                     .layout = &mixer->layout,
                                     .sample_rate = mixer->setup.sample_rate };
    mixer->clips =
        (kf_slide_mixer){ .setup = &mixer->setup, .layout = &mixer->layout, .kind = KF_CLIP_AUDIO };
    mixer->narration =
        (kf_slide_mixer){ .setup = &mixer->setup, .layout = &mixer->layout, .kind = KF_NARRATION };
    mixer->limiter.is_quantized = setup->is_quantized;
    mixer->limits_every_block = may_exceed_full_scale(setup);
    return mixer;
}

void kf_mixer_destroy(kf_mixer *mixer)
{
    if (!mixer)
        return;
    kf_playlist_release(&mixer->playlist);
    kf_ducker_release(&mixer->ducker);
    kf_slide_mixer_release(&mixer->clips);
    kf_slide_mixer_release(&mixer->narration);
    g_free(mixer);
}

static bool mix_block(kf_mixer *mixer, kf_audio_block *block, kf_error *err)
{
    const int count = (int)MIN(mixer->cut.end - mixer->position, mixer->block_samples);
    const int channel_count = mixer->layout.nb_channels;
    kf_audio_block_clear(block, channel_count);
    if (!kf_playlist_read(&mixer->playlist, block, count, err))
        return false;
    block->count = count;
    block->needs_limiter = mixer->limits_every_block;
    kf_ducker_apply(&mixer->ducker, mixer->position, block);
    if (!kf_slide_mixer_add(&mixer->clips, mixer->position, block, err))
        return false;
    /* Narration is added after the fades, which would hide its first and last words. */
    kf_envelope_apply(&mixer->fades, mixer->position, block, channel_count);
    if (!kf_slide_mixer_add(&mixer->narration, mixer->position, block, err))
        return false;
    kf_envelope_apply(&mixer->cut, mixer->position, block, channel_count);
    mixer->position += count;
    return true;
}

/* Mixes one block ahead, for the limiter's look-ahead. */
const kf_audio_block *kf_mixer_read(kf_mixer *mixer, kf_error *err)
{
    kf_audio_block *block = &mixer->blocks[mixer->lookahead_index];
    if (!mixer->has_started &&
        !(kf_ducker_init(&mixer->ducker, &mixer->setup, &mixer->layout, err) &&
          kf_playlist_skip(&mixer->playlist, mixer->position, err) && mix_block(mixer, block, err)))
        return nullptr;
    mixer->has_started = true;
    mixer->lookahead_index = !mixer->lookahead_index;
    kf_audio_block *next = &mixer->blocks[mixer->lookahead_index];
    if (!mix_block(mixer, next, err))
        return nullptr;
    kf_limiter_apply(&mixer->limiter, block, next, mixer->layout.nb_channels);
    return block;
}

bool kf_mixer_finish(kf_mixer *mixer, GPtrArray *notes, kf_error *err)
{
    kf_playlist *playlist = &mixer->playlist;
    bool ok = true;
    /* A partial packet is found only by reading past the last sample. */
    if (mixer->cut.end >= mixer->fades.end)
        ok = mixer->setup.sets_duration
                 ? kf_playlist_skip(playlist, playlist->position + mixer->setup.sample_rate, err)
                 : kf_playlist_warn_length_mismatch(playlist, mixer->fades.end, notes, err);
    kf_playlist_warn_truncated(playlist, notes);
    if (mixer->limiter.source_peak > 0)
        g_ptr_array_add(
            notes, g_strdup_printf(
                       "audio track %d exceeds full scale by %.1f dB, so its peaks are limited",
                       mixer->setup.track_index + 1, 20 * log10(mixer->limiter.source_peak)));
    return ok;
}
