#include "compare/metric/sample_reader.h"

#include <math.h>

static void select_track(kf_sample_reader *reader, int track_index)
{
    const AVFormatContext *demuxer = reader->media->demuxer;
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        AVStream *stream = demuxer->streams[i];
        const bool is_selected = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
                                 reader->track_count++ == track_index;
        stream->discard = is_selected ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
        if (is_selected)
            reader->media->stream = stream;
    }
}

bool kf_sample_reader_open_track(kf_sample_reader *reader, const char *path, int track_index,
                                 kf_decimal origin, kf_error *err)
{
    *reader = (kf_sample_reader){ .buffer = g_array_new(FALSE, FALSE, sizeof(double)),
                                  .decoded = av_frame_alloc(),
                                  .converted = av_frame_alloc(),
                                  .resampler = swr_alloc(),
                                  .origin = kf_decimal_to_double(origin) };
    if (!reader->decoded || !reader->converted || !reader->resampler)
        return kf_fail_memory(err);
    reader->media = kf_media_open_packets(path, AVMEDIA_TYPE_AUDIO, err);
    if (!reader->media)
        return false;
    select_track(reader, track_index);
    if (!kf_media_open_decoder(reader->media, 1, err))
        return false;
    const AVCodecParameters *parameters = reader->media->stream->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(parameters->codec_id);
    /* A track that is declared but has no packets may have neither channels nor a rate. */
    reader->channel_count = MAX(parameters->ch_layout.nb_channels, 1);
    reader->sample_rate =
        parameters->sample_rate > 0 ? parameters->sample_rate : KF_DEFAULT_SAMPLE_RATE;
    reader->is_lossless =
        codec &&
        (codec->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) == AV_CODEC_PROP_LOSSLESS;
    /* Matroska rounds timestamps to 1 ms, including the first, from which the others are measured.
     */
    reader->start_uncertainty = parameters->codec_id == AV_CODEC_ID_OPUS ? 0.008 : 0.001;
    reader->packet_seconds = (double)parameters->frame_size / reader->sample_rate;
    return true;
}

bool kf_sample_reader_open_mix(kf_sample_reader *reader, const kf_mixer_setup *setup,
                               bool allows_downmix, kf_error *err)
{
    *reader = (kf_sample_reader){ .track_count = MAX(kf_count_source_track_rows(setup), 1),
                                  .sample_rate = setup->sample_rate,
                                  .buffer = g_array_new(FALSE, FALSE, sizeof(double)) };
    AVChannelLayout layout;
    if (!kf_mixer_probe(setup, &layout, err))
        return false;
    if (allows_downmix && layout.nb_channels > 2)
        av_channel_layout_default(&layout, 2);
    reader->channel_count = layout.nb_channels;
    reader->mixer = kf_mixer_create(setup, layout, KF_MAX_BLOCK_SAMPLES);
    return true;
}

void kf_sample_reader_release(kf_sample_reader *reader)
{
    kf_mixer_destroy(reader->mixer);
    kf_media_close(reader->media);
    av_frame_free(&reader->decoded);
    av_frame_free(&reader->converted);
    swr_free(&reader->resampler);
    g_clear_pointer(&reader->buffer, g_array_unref);
}

static bool buffer_mixer_block(kf_sample_reader *reader, kf_error *err)
{
    const kf_audio_block *block = kf_mixer_read(reader->mixer, err);
    if (!block)
        return false;
    const int channel_count = reader->channel_count;
    g_array_set_size(reader->buffer, (guint)(block->count * channel_count));
    for (int i = 0; i < block->count * channel_count; i++)
        g_array_index(reader->buffer, double, i) =
            block->samples[i % channel_count][i / channel_count];
    reader->is_eof = block->count == 0;
    return true;
}

/* Ignores timestamp jitter and backward discontinuities; a forward gap becomes silence. */
static void apply_timestamp(kf_sample_reader *reader)
{
    constexpr double max_jitter_seconds = 0.1;
    constexpr double max_gap_seconds = 3600; /* bounds the work for a corrupt timestamp */
    const AVFrame *frame = reader->decoded;
    if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
        const double gap =
            (double)frame->best_effort_timestamp * av_q2d(reader->media->stream->time_base) -
            reader->origin - reader->next_timestamp;
        if (!reader->has_decoded || fabs(gap) > max_jitter_seconds) {
            const double min_gap_seconds = reader->has_decoded ? 0 : -max_gap_seconds;
            reader->buffer_start +=
                llround(CLAMP(gap, min_gap_seconds, max_gap_seconds) * reader->sample_rate);
            reader->next_timestamp += gap;
        }
    }
    reader->next_timestamp += (double)frame->nb_samples / frame->sample_rate;
    reader->has_decoded = true;
}

/* A null `input` flushes the resampler. Returns a libav result. */
static int convert_frame(kf_sample_reader *reader, AVFrame *input)
{
    AVFrame *output = reader->converted;
    av_frame_unref(output);
    output->format = AV_SAMPLE_FMT_DBL;
    output->sample_rate = reader->sample_rate;
    av_channel_layout_default(&output->ch_layout, reader->channel_count);
    if (input) {
        /* Channels are compared by index, because containers label one layout differently. */
        const int channel_count = input->ch_layout.nb_channels;
        av_channel_layout_uninit(&input->ch_layout);
        av_channel_layout_default(&input->ch_layout, channel_count);
    }
    int code = swr_convert_frame(reader->resampler, output, input);
    if (code == AVERROR_INPUT_CHANGED) {
        swr_close(reader->resampler);
        code = swr_convert_frame(reader->resampler, output, input);
    }
    if (code >= 0)
        g_array_append_vals(reader->buffer, output->data[0],
                            (guint)(output->nb_samples * reader->channel_count));
    return code;
}

/* Invalid packets are skipped, as players skip them; the missing samples count as a difference. */
static bool buffer_decoded_frame(kf_sample_reader *reader, kf_error *err)
{
    constexpr int max_invalid_packets = 1000;
    int code = AVERROR_INVALIDDATA;
    for (int i = 0; code == AVERROR_INVALIDDATA && i < max_invalid_packets; i++)
        code = kf_media_decode(reader->media, reader->decoded);
    reader->is_eof = code == AVERROR_EOF;
    if (reader->is_eof) {
        code = reader->has_decoded ? convert_frame(reader, nullptr) : 0;
    } else if (code >= 0) {
        apply_timestamp(reader);
        code = convert_frame(reader, reader->decoded);
    }
    return code >= 0 || kf_media_fail(reader->media, av_err2str(code), err);
}

static bool refill_buffer(kf_sample_reader *reader, kf_error *err)
{
    reader->buffer_start = kf_sample_reader_get_end(reader);
    g_array_set_size(reader->buffer, 0);
    return reader->mixer ? buffer_mixer_block(reader, err) : buffer_decoded_frame(reader, err);
}

bool kf_sample_reader_start(kf_sample_reader *reader, kf_error *err)
{
    return refill_buffer(reader, err);
}

bool kf_sample_reader_read(kf_sample_reader *reader, int64_t position, int count, double *samples,
                           kf_error *err)
{
    const int channel_count = reader->channel_count;
    memset(samples, 0, (size_t)count * (size_t)channel_count * sizeof *samples);
    for (;;) {
        const int64_t start = MAX(position, reader->buffer_start);
        const int64_t end = MIN(position + count, kf_sample_reader_get_end(reader));
        if (start < end)
            memcpy(samples + (start - position) * channel_count,
                   &g_array_index(reader->buffer, double,
                                  (start - reader->buffer_start) * channel_count),
                   (size_t)((end - start) * channel_count) * sizeof *samples);
        if (end == position + count || reader->is_eof)
            return true;
        if (!refill_buffer(reader, err))
            return false;
    }
}
