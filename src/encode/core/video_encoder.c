#include "encode/core/video_encoder.h"

AVCodecContext *kf_encoder_create_context(const kf_encoder *encoder, kf_error *err)
{
    const kf_encoder_settings *settings = encoder->settings;
    const kf_video_codec *codec = settings->codec;
    const bool needs_fallback = codec->fallback_encoder_name &&
                                MIN(settings->size.width, settings->size.height) < codec->min_side;
    AVCodecContext *context = kf_create_av_encoder(
        settings->output_path, needs_fallback ? codec->fallback_encoder_name : codec->encoder_name,
        err);
    if (!context)
        return nullptr;
    kf_set_frame_properties(settings, context);
    context->framerate = (AVRational){ settings->timeline->rate.num, settings->timeline->rate.den };
    context->time_base = av_inv_q(context->framerate);
    context->thread_count = encoder->thread_count;
    context->codec_tag = codec->tag;
    return context;
}

bool kf_encoder_open_context(const kf_encoder *encoder, const char *options, kf_error *err)
{
    return kf_open_av_encoder(encoder->settings->output_path, encoder->context, options, err);
}

void kf_encoder_limit_bit_rate(const kf_encoder *encoder, int64_t level_bit_rate)
{
    const kf_source_rate source = encoder->settings->source_rate;
    if (!source.bit_rate || encoder->content != KF_CONTENT_VIDEO)
        return;
    AVCodecContext *context = encoder->context;
    const double seconds = (double)kf_range_get_count(encoder->frames) * av_q2d(context->time_base);
    /* A lower limit would save a few kilobytes, and show the splice points. */
    enum { MIN_BIT_RATE = 100000 };
    const double mean_rate = (double)MAX(source.bit_rate, MIN_BIT_RATE);
    /* x264 and x265 spend the refill and up to 3/4 of the buffer. The buffer must also hold a key
     * frame and its successors, however short the chunk is. */
    const double buffer_size =
        MAX(mean_rate * CLAMP(seconds, 1, 2), 2.0 * 8 * source.max_packet_size);
    const double refill_rate = MAX(2 * mean_rate - 0.75 * buffer_size / seconds, mean_rate);
    context->rc_max_rate = (int64_t)refill_rate;
    if (level_bit_rate >= source.bit_rate)
        context->rc_max_rate = MIN(context->rc_max_rate, level_bit_rate);
    context->rc_buffer_size = (int)MIN(buffer_size, INT_MAX);
    context->rc_initial_buffer_occupancy = context->rc_buffer_size;
}

static bool open_codec(kf_encoder *encoder, kf_error *err)
{
    avcodec_free_context(&encoder->context);
    encoder->context = kf_encoder_create_context(encoder, err);
    return encoder->context && encoder->ops->open(encoder, err);
}

bool kf_encoder_open(kf_encoder *encoder, kf_error *err)
{
    encoder->frame = av_frame_alloc();
    return (encoder->frame || kf_fail_memory(err)) && open_codec(encoder, err);
}

void kf_encoder_release(kf_encoder *encoder)
{
    if (encoder->private_data)
        encoder->ops->free_private_data(encoder->private_data);
    avcodec_free_context(&encoder->context);
    av_frame_free(&encoder->frame);
    g_queue_clear_full(&encoder->packets, kf_free_packet);
    *encoder = (kf_encoder){};
}

bool kf_encoder_is_repeat(const kf_encoder *encoder, int64_t frame_index)
{
    const kf_timeline *timeline = encoder->settings->timeline;
    return frame_index > encoder->frames.first && frame_index <= encoder->frames.last &&
           kf_scene_equal(kf_timeline_get_scene(timeline, frame_index - 1),
                          kf_timeline_get_scene(timeline, frame_index));
}

bool kf_encoder_starts_hold(const kf_encoder *encoder, int64_t frame_index)
{
    constexpr int MIN_HOLD_FRAMES = 8; /* a slow fade repeats fewer */
    const kf_range next = { .first = frame_index,
                            .last = MIN(frame_index + MIN_HOLD_FRAMES - 1, encoder->frames.last) };
    return !kf_encoder_is_repeat(encoder, frame_index) &&
           kf_range_get_count(kf_timeline_get_static_run(encoder->settings->timeline, next)) ==
               MIN_HOLD_FRAMES;
}

/* If it is inter-coded, the first covered or held frame keeps a residue of the previous picture.
 * An encoder restart is too slow for every hold. */
static bool needs_key_frame(const kf_encoder *encoder, int64_t frame_index)
{
    const kf_timeline *timeline = encoder->settings->timeline;
    if (frame_index <= encoder->frames.first)
        return false;
    const kf_scene previous = kf_timeline_get_scene(timeline, frame_index - 1);
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    if (kf_timeline_is_covered(timeline, scene))
        return !kf_timeline_is_covered(timeline, previous);
    return previous.from.item_index != scene.from.item_index &&
           !encoder->ops->restarts_for_key_frames && kf_encoder_starts_hold(encoder, frame_index);
}

/* Flushes for a null `frame`. */
static int send_frame(kf_encoder *encoder, const AVFrame *frame)
{
    GQueue packets = {};
    int code = kf_encode_av_frame(encoder->context, frame, &packets);
    for (AVPacket *packet; (packet = g_queue_pop_head(&packets));) {
        g_queue_push_tail(&encoder->packets, packet);
        if (code >= 0 && encoder->ops->filter_packet)
            code = encoder->ops->filter_packet(encoder, packet);
    }
    return code;
}

static int encode_frame(kf_encoder *encoder, const kf_image *image, int64_t frame_index,
                        bool is_key_frame)
{
    const kf_codec_ops *ops = encoder->ops;
    int code = kf_wrap_image(encoder->settings, image, encoder->frame);
    encoder->frame->pts = frame_index;
    encoder->frame->pict_type = is_key_frame ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    if (code >= 0 && ops->set_frame_parameters)
        code = ops->set_frame_parameters(encoder, frame_index);
    if (code >= 0 && ops->encode_frame)
        return ops->encode_frame(encoder, frame_index);
    if (code >= 0)
        code = send_frame(encoder, encoder->frame);
    const bool is_last =
        frame_index == encoder->frames.last && !encoder->settings->codec->is_intra_only;
    return code >= 0 && is_last ? send_frame(encoder, nullptr) : code;
}

bool kf_encoder_write(kf_encoder *encoder, kf_image *image, kf_range indices, kf_error *err)
{
    const char *path = encoder->settings->output_path;
    if (encoder->ops->write_frames)
        return kf_check_av_result(path, encoder->ops->write_frames(encoder, image, indices), err);
    for (int64_t index = indices.first; index <= indices.last; index++) {
        const bool is_key_frame = needs_key_frame(encoder, index);
        if (is_key_frame && encoder->ops->restarts_for_key_frames &&
            !(kf_check_av_result(path, send_frame(encoder, nullptr), err) &&
              open_codec(encoder, err)))
            return false;
        if (!kf_check_av_result(path, encode_frame(encoder, image, index, is_key_frame), err))
            return false;
    }
    return true;
}
