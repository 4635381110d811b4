#include "audio/loudness_module.h"

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

typedef struct loudness_meter {
    const kf_resampled_stream *stream;
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
    AVFrame *frame;
    int64_t sample_count;
    double loudness; /* of the samples so far */
} loudness_meter;

static int open_meter(loudness_meter *meter)
{
    meter->graph = avfilter_graph_alloc();
    meter->frame = av_frame_alloc();
    if (!meter->graph || !meter->frame)
        return AVERROR(ENOMEM);
    meter->graph->nb_threads = 1;
    char layout[256];
    av_channel_layout_describe(meter->stream->layout, layout, sizeof layout);
    g_autofree char *description =
        g_strdup_printf("abuffer@in=sample_rate=%d:sample_fmt=dblp:channel_layout=%s,"
                        "ebur128=metadata=1,abuffersink@out",
                        meter->stream->sample_rate, layout);
    const int code = avfilter_graph_parse_ptr(meter->graph, description, nullptr, nullptr, nullptr);
    if (code < 0)
        return code;
    meter->source = avfilter_graph_get_filter(meter->graph, "abuffer@in");
    meter->sink = avfilter_graph_get_filter(meter->graph, "abuffersink@out");
    return avfilter_graph_config(meter->graph, nullptr);
}

static int fill_frame(const loudness_meter *meter, const kf_audio_block *block)
{
    AVFrame *frame = meter->frame;
    frame->format = AV_SAMPLE_FMT_DBLP;
    frame->sample_rate = meter->stream->sample_rate;
    frame->nb_samples = block->count;
    frame->pts = meter->sample_count;
    int code = av_channel_layout_copy(&frame->ch_layout, meter->stream->layout);
    if (code >= 0)
        code = av_frame_get_buffer(frame, 0);
    for (int c = 0; code >= 0 && c < frame->ch_layout.nb_channels; c++)
        memcpy(frame->extended_data[c], block->samples[c], (size_t)block->count * sizeof(double));
    return code;
}

/* An empty block ends the stream, and returns AVERROR_EOF. */
static int measure_block(loudness_meter *meter, const kf_audio_block *block)
{
    int code = block->count ? fill_frame(meter, block) : 0;
    meter->sample_count += block->count;
    if (code >= 0)
        code = av_buffersrc_add_frame(meter->source, block->count ? meter->frame : nullptr);
    while (code >= 0 && (code = av_buffersink_get_frame(meter->sink, meter->frame)) >= 0) {
        const AVDictionaryEntry *entry =
            av_dict_get(meter->frame->metadata, "lavfi.r128.I", nullptr, 0);
        if (entry)
            meter->loudness = g_ascii_strtod(entry->value, nullptr);
        av_frame_unref(meter->frame);
    }
    return code == AVERROR(EAGAIN) ? 0 : code;
}

/* The block is empty only at the end of the input. */
static bool read_block(kf_loudness_input *input, kf_audio_block *block, kf_error *err)
{
    kf_audio_block_clear(block, input->stream->layout->nb_channels);
    while (input->sample_count > 0) {
        if (!kf_resampled_stream_read(input->stream, block,
                                      (int)MIN(input->sample_count, KF_MAX_BLOCK_SAMPLES), err))
            return false;
        input->sample_count = block->count ? input->sample_count - block->count : 0;
        if (!input->sample_count && input->open_next && !input->open_next(input, err))
            return false;
        if (block->count)
            break;
    }
    return true;
}

static bool measure_loudness(kf_loudness_input *input, double *loudness, kf_error *err)
{
    const kf_resampled_stream *stream = input->stream;
    loudness_meter meter = { .stream = stream, .loudness = KF_SILENCE_LOUDNESS };
    g_autofree kf_audio_block *block = g_new(kf_audio_block, 1);
    bool ok = true;
    int code = open_meter(&meter);
    while (ok && code >= 0) {
        ok = read_block(input, block, err);
        code = measure_block(&meter, block);
    }
    *loudness = meter.loudness;
    avfilter_graph_free(&meter.graph);
    av_frame_free(&meter.frame);
    if (!ok || code == AVERROR_EOF)
        return ok;
    if (code == AVERROR(ENOMEM))
        return kf_fail_memory(err);
    return kf_fail(err, KF_ERR_OUTPUT,
                   "--normalize: cannot measure %s (%s); install a libavfilter that has the "
                   "ebur128 filter",
                   stream->reader.media->path, av_err2str(code));
}

KF_MODULE_EXPORT const kf_loudness_module kf_module_loudness = { .measure = measure_loudness };
