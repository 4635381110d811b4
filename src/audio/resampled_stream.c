#include "audio/resampled_stream.h"

#include <glib.h>
#include <libavutil/opt.h>
#include <math.h>

void kf_resampled_stream_release(kf_resampled_stream *stream)
{
    kf_audio_reader_release(&stream->reader);
    swr_free(&stream->resampler);
    av_frame_free(&stream->resampled);
}

/* Replaces stream->resampled with the next samples. A null `input` drains the resampler. */
static int resample_frame(kf_resampled_stream *stream, const AVFrame *input)
{
    AVFrame *output = stream->resampled;
    stream->resampled_start += output->nb_samples;
    av_frame_unref(output);
    output->format = AV_SAMPLE_FMT_DBLP;
    output->sample_rate = stream->sample_rate;
    const int code = av_channel_layout_copy(&output->ch_layout, stream->layout);
    return code < 0 ? code : swr_convert_frame(stream->resampler, output, input);
}

/* Recreates the resampler, starting at the reader's current frame. */
static int reset_resampler(kf_resampled_stream *stream)
{
    const double max_seconds = 1e12;
    const AVFrame *input = stream->reader.frame;
    swr_free(&stream->resampler);
    av_frame_free(&stream->resampled);
    stream->resampler = swr_alloc();
    stream->resampled = av_frame_alloc();
    if (!stream->resampler || !stream->resampled)
        return AVERROR(ENOMEM);
    /* swresample does not normalise a floating-point downmix by default, so it could clip. */
    av_opt_set_double(stream->resampler, "rematrix_maxval", 1, 0);
    /* By default, 32-bit integers would be rounded to floats. */
    if (av_get_packed_sample_fmt(input->format) == AV_SAMPLE_FMT_S32)
        av_opt_set_sample_fmt(stream->resampler, "internal_sample_fmt", AV_SAMPLE_FMT_DBLP, 0);
    /* Upmix mono at unity gain, as players do. */
    if (input->ch_layout.nb_channels == 1 && stream->layout->nb_channels == 2)
        av_opt_set_double(stream->resampler, "rematrix_volume", G_SQRT2, 0);
    stream->resampled_start =
        llround(CLAMP(stream->reader.start, -max_seconds, max_seconds) * stream->sample_rate);
    return resample_frame(stream, input);
}

/* Drains the resampler at end of stream, at a gap, and when the sample rate or layout changes. */
static int send_frame(kf_resampled_stream *stream)
{
    AVFrame *input = stream->reader.frame;
    if (input->data[0] && input->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&input->ch_layout, input->ch_layout.nb_channels);
    if (!stream->resampler) {
        stream->is_draining = true;
        return 0;
    }
    const bool is_contiguous = input->data[0] && stream->reader.start == stream->reader_end;
    const int code = is_contiguous ? resample_frame(stream, input) : AVERROR_INPUT_CHANGED;
    stream->is_draining = code == AVERROR_INPUT_CHANGED;
    return stream->is_draining ? resample_frame(stream, nullptr) : code;
}

static bool has_ended(const kf_resampled_stream *stream)
{
    return stream->is_draining && !stream->reader.frame->data[0];
}

static bool refill_buffer(kf_resampled_stream *stream, kf_error *err)
{
    int code = 0;
    if (stream->is_draining) {
        stream->is_draining = false;
        code = reset_resampler(stream);
    } else {
        stream->reader_end = stream->reader.end;
        if (!kf_audio_read(&stream->reader, err))
            return false;
        code = send_frame(stream);
    }
    if (code == AVERROR(ENOMEM))
        return kf_fail_memory(err);
    return code >= 0 ||
           kf_fail(err, KF_ERR_INPUT, "%s: cannot convert its audio (%s); export it as stereo",
                   stream->reader.media->path, av_err2str(code));
}

bool kf_resampled_stream_read(kf_resampled_stream *stream, kf_audio_block *block, int count,
                              kf_error *err)
{
    while (block->count < count) {
        const AVFrame *resampled = stream->resampled;
        const int64_t offset = stream->position - stream->resampled_start;
        if (!resampled || offset >= resampled->nb_samples) {
            if (has_ended(stream))
                return true;
            if (!refill_buffer(stream, err))
                return false;
            continue;
        }
        const bool is_gap = offset < 0;
        const int64_t available = is_gap ? -offset : resampled->nb_samples - offset;
        const int copy_count = (int)MIN(available, count - block->count);
        for (int c = 0; !is_gap && c < stream->layout->nb_channels; c++)
            memcpy(&block->samples[c][block->count],
                   resampled->extended_data[c] + (size_t)offset * sizeof(double),
                   (size_t)copy_count * sizeof(double));
        block->count += copy_count;
        stream->position += copy_count;
    }
    return true;
}
