#include "audio/playlist.h"

#include "audio/envelope.h"
#include "audio/loudness_module.h"
#include "format/container/container.h"

void kf_playlist_release(kf_playlist *playlist)
{
    kf_resampled_stream_release(&playlist->stream);
    g_clear_pointer(&playlist->gains, g_array_unref);
    g_clear_slist(&playlist->truncated_paths, nullptr);
}

static void record_truncation(kf_playlist *playlist)
{
    const kf_media *media = playlist->stream.reader.media;
    if (media && media->has_partial_packet && !g_slist_find(playlist->truncated_paths, media->path))
        playlist->truncated_paths = g_slist_append(playlist->truncated_paths, (void *)media->path);
}

void kf_playlist_warn_truncated(const kf_playlist *playlist, GPtrArray *notes)
{
    for (const GSList *node = playlist->truncated_paths; node; node = node->next)
        g_ptr_array_add(notes,
                        g_strdup_printf(KF_PARTIAL_PACKET_WARNING, (const char *)node->data));
}

static bool is_finished(const kf_playlist *playlist)
{
    const kf_audio_options *audio = playlist->audio;
    return !audio->paths || (!playlist->stream.reader.media &&
                             !audio->paths[playlist->next_path_index] && !audio->loop);
}

static bool open_stream(kf_playlist *playlist, kf_error *err)
{
    kf_resampled_stream_release(&playlist->stream);
    playlist->stream =
        (kf_resampled_stream){ .layout = playlist->layout, .sample_rate = playlist->sample_rate };
    return kf_audio_reader_open(&playlist->stream.reader,
                                playlist->audio->paths[playlist->next_path_index], err);
}

/* A looped file is measured only once. */
static bool select_gain(kf_playlist *playlist, kf_error *err)
{
    if (!playlist->gains)
        playlist->gains = g_array_new(false, false, sizeof(double));
    if (playlist->gains->len == (guint)playlist->next_path_index) {
        double gain = kf_decibels_to_gain(playlist->audio->volume);
        if (playlist->audio->normalize &&
            !(open_stream(playlist, err) &&
              kf_normalize_gain(
                  &(kf_loudness_input){ .stream = &playlist->stream, .sample_count = INT64_MAX },
                  &gain, err)))
            return false;
        g_array_append_val(playlist->gains, gain);
    }
    playlist->gain = g_array_index(playlist->gains, double, playlist->next_path_index);
    return true;
}

static bool open_next_file(kf_playlist *playlist, kf_error *err)
{
    /* Each loop iteration reopens the files. */
    const int min_loop_samples = playlist->sample_rate / 10;
    const char *const *paths = playlist->audio->paths;
    if (!paths[playlist->next_path_index]) {
        if (playlist->position - playlist->loop_start < min_loop_samples)
            return kf_fail(err, KF_ERR_INPUT,
                           "%s: lasts under 0.1 s, too short to repeat; drop --audio-loop",
                           paths[0]);
        playlist->loop_start = playlist->position;
        playlist->next_path_index = 0;
    }
    const bool ok = select_gain(playlist, err) && open_stream(playlist, err);
    playlist->next_path_index++;
    return ok;
}

bool kf_playlist_read(kf_playlist *playlist, kf_audio_block *block, int count, kf_error *err)
{
    while (block->count < count && !is_finished(playlist)) {
        const int previous_count = block->count;
        if ((!playlist->stream.reader.media && !open_next_file(playlist, err)) ||
            !kf_resampled_stream_read(&playlist->stream, block, count, err))
            return false;
        for (int c = 0; c < playlist->layout->nb_channels; c++) {
            for (int i = previous_count; i < block->count; i++)
                block->samples[c][i] *= playlist->gain;
        }
        playlist->position += block->count - previous_count;
        record_truncation(playlist);
        if (block->count < count)
            kf_resampled_stream_release(&playlist->stream);
    }
    return true;
}

bool kf_playlist_skip(kf_playlist *playlist, int64_t position, kf_error *err)
{
    g_autofree kf_audio_block *discarded = g_new(kf_audio_block, 1);
    while (playlist->position < position && !is_finished(playlist)) {
        const int count = (int)MIN(position - playlist->position, KF_MAX_BLOCK_SAMPLES);
        kf_audio_block_clear(discarded, playlist->layout->nb_channels);
        if (!kf_playlist_read(playlist, discarded, count, err))
            return false;
    }
    return true;
}

bool kf_playlist_warn_length_mismatch(kf_playlist *playlist, int64_t video_samples,
                                      GPtrArray *notes, kf_error *err)
{
    /* Encoders pad a file by less than this. */
    const int tolerance_samples = playlist->sample_rate / 10;
    if (!playlist->audio->paths || playlist->audio->loop)
        return true;
    if (!kf_playlist_skip(playlist, video_samples + tolerance_samples + 1, err))
        return false;
    const double seconds = (double)video_samples / playlist->sample_rate;
    const double silence = seconds - (double)playlist->position / playlist->sample_rate;
    const char *path = playlist->audio->paths[playlist->next_path_index - 1];
    if (playlist->position > video_samples + tolerance_samples)
        g_ptr_array_add(notes, g_strdup_printf("%s: is cut where the video ends, at %.1f s; "
                                               "--seconds audio plays all of it",
                                               path, seconds));
    else if (silence > 1)
        g_ptr_array_add(notes, g_strdup_printf("%s: ends %.1f s before the video does; "
                                               "--audio-loop repeats it, and --seconds audio "
                                               "ends with it",
                                               path, silence));
    return true;
}
