#include "encode/interpolation/anchor_stream.h"

#include "encode/core/laplacian.h"
#include "format/h264/nal.h"

#include <math.h>

typedef struct queued_picture {
    int64_t frame_index;
    kf_picture_position position;
    GByteArray *data; /* Annex B; null for an anchor */
} queued_picture;

static void free_picture(void *data)
{
    queued_picture *picture = data;
    g_clear_pointer(&picture->data, g_byte_array_unref);
    g_free(picture);
}

/* Returns the libav result of encoding the last anchor. */
static int wait_for_anchor(kf_anchor_stream *stream)
{
    if (stream->has_thread)
        pthread_join(stream->thread, nullptr);
    stream->has_thread = false;
    kf_move_packets(&stream->anchor_packets, &stream->new_packets);
    return stream->result;
}

void kf_anchor_stream_release(kf_anchor_stream *stream)
{
    wait_for_anchor(stream);
    kf_image_release(&stream->image);
    g_free(stream->syntax);
    g_queue_clear_full(&stream->pictures, free_picture);
    g_queue_clear_full(&stream->anchor_packets, kf_free_packet);
}

static queued_picture *queue_picture(kf_anchor_stream *stream, int64_t frame_index,
                                     bool is_reference)
{
    const uint32_t index = (uint32_t)(frame_index - stream->encoder->frames.first);
    kf_picture_position *position = &stream->position;
    if (is_reference) {
        position->reference_indices[0] = position->reference_indices[1];
        position->reference_indices[1] = index;
    }
    position->index = index;
    queued_picture *picture = g_new(queued_picture, 1);
    *picture = (queued_picture){ .frame_index = frame_index, .position = *position };
    position->reference_count += is_reference;
    g_queue_push_tail(&stream->pictures, picture);
    return picture;
}

/* Detail hides quantisation noise, and smooth areas show it as banding. */
static double choose_qp(const kf_encoder_settings *settings, const kf_image *image)
{
    const double qp = 17.5 + 2.3 * log2(kf_measure_laplacian(image).mean + 0.01);
    /* Dither looks like detail, but survives only at the finest quantisers. */
    const bool is_dithered = settings->codec->id == KF_CODEC_H264 &&
                             settings->quality == KF_QUALITY_HIGH && settings->format.depth == 8;
    return fmax(CLAMP(qp - (is_dithered ? 4 : 0), 8, 21) + kf_get_qp_offset(settings), 1);
}

static void *encode_anchor(void *self)
{
    kf_anchor_stream *stream = self;
    const kf_encoder *encoder = stream->encoder;
    stream->result = stream->codec->set_qp(encoder, choose_qp(encoder->settings, &stream->image));
    if (stream->result >= 0)
        stream->result = kf_encode_av_frame(encoder->context, encoder->frame, &stream->new_packets);
    return nullptr;
}

int kf_anchor_stream_add_anchor(kf_anchor_stream *stream, int64_t frame_index, kf_image *image,
                                bool is_intra)
{
    kf_encoder *encoder = stream->encoder;
    queue_picture(stream, frame_index, true);
    int code = wait_for_anchor(stream);
    if (code >= 0)
        code = kf_wrap_image(encoder->settings, image, encoder->frame);
    if (code < 0)
        return code;
    FFSWAP(kf_image, stream->image, *image);
    encoder->frame->pts = frame_index;
    encoder->frame->pict_type = is_intra ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_P;
    stream->has_thread = encoder->thread_count > 1 &&
                         pthread_create(&stream->thread, nullptr, encode_anchor, stream) == 0;
    if (!stream->has_thread)
        encode_anchor(stream);
    return 0;
}

static void append_skip_slice(const kf_anchor_stream *stream, queued_picture *picture,
                              kf_skip_slice slice)
{
    kf_nal_append_owned(picture->data,
                        stream->codec->write_skip_slice(stream->syntax, picture->position, slice));
}

void kf_anchor_stream_add_mix(kf_anchor_stream *stream, int64_t frame_index,
                              const kf_frame_weights *weights)
{
    const uint32_t slice_count = (uint32_t)weights->slice_count;
    queued_picture *picture = queue_picture(stream, frame_index, false);
    picture->data = g_byte_array_new();
    for (uint32_t i = 0; i < slice_count; i++)
        append_skip_slice(
            stream, picture,
            (kf_skip_slice){ .first_row = stream->block_row_count * i / slice_count,
                             .end_row = stream->block_row_count * (i + 1) / slice_count,
                             .weights = &weights->slices[i] });
}

void kf_anchor_stream_add_repeat(kf_anchor_stream *stream, int64_t frame_index)
{
    queued_picture *picture = queue_picture(stream, frame_index, true);
    picture->data = g_byte_array_new();
    append_skip_slice(stream, picture, (kf_skip_slice){ .end_row = stream->block_row_count });
}

static int move_anchor_slices(const kf_anchor_stream *stream, const AVPacket *packet,
                              queued_picture *picture)
{
    picture->data = g_byte_array_new();
    kf_nal_reader reader = { .rest = kf_get_packet_data(packet) };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (stream->codec->is_slice(nal) &&
            !kf_nal_append_owned(picture->data,
                                 stream->codec->move_slice(stream->syntax, nal, picture->position)))
            return AVERROR_INVALIDDATA;
    }
    return 0;
}

int kf_anchor_stream_output(kf_anchor_stream *stream, bool is_end)
{
    int code = is_end || !stream->has_thread ? wait_for_anchor(stream) : 0;
    if (is_end && code >= 0)
        code = kf_encode_av_frame(stream->encoder->context, nullptr, &stream->anchor_packets);
    for (queued_picture *picture; code >= 0 && (picture = g_queue_peek_head(&stream->pictures));) {
        if (!picture->data && g_queue_is_empty(&stream->anchor_packets))
            return is_end ? AVERROR_BUG : 0;
        AVPacket *packet =
            picture->data ? av_packet_alloc() : g_queue_pop_head(&stream->anchor_packets);
        if (!packet)
            return AVERROR(ENOMEM);
        g_queue_push_tail(&stream->encoder->packets, packet);
        packet->pts = picture->frame_index;
        packet->flags = picture->position.index == 0 ? AV_PKT_FLAG_KEY : 0;
        if (!picture->data)
            code = move_anchor_slices(stream, packet, picture);
        if (code >= 0)
            code = kf_set_packet_data(packet, picture->data);
        free_picture(g_queue_pop_head(&stream->pictures));
    }
    return code;
}
