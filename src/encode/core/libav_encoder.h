/* The libavcodec calls that audio and video encoders share. `output_path` is for messages. */
#pragma once

#include "util/error.h"
#include "util/span.h"

#include <libavcodec/avcodec.h>

/* False if `code` is a libav error. */
[[nodiscard]] bool kf_check_av_result(const char *output_path, int code, kf_error *err);

/* Returns a context that is not yet open. */
[[nodiscard]] AVCodecContext *kf_create_av_encoder(const char *output_path,
                                                   const char *encoder_name, kf_error *err);
/* `options` is "key=value key=value". */
[[nodiscard]] bool kf_open_av_encoder(const char *output_path, AVCodecContext *context,
                                      const char *options, kf_error *err);

/* Sends a frame, or flushes for null, and appends the new AVPackets to `packets`. The encoder has
 * then finished with the frame's memory. Returns a libav result. */
[[nodiscard]] int kf_encode_av_frame(AVCodecContext *context, const AVFrame *frame,
                                     GQueue *packets);

/* Makes the whole frame a region of interest. `offset` is a fraction of the quantiser's range.
 * Returns a libav result. */
[[nodiscard]] int kf_offset_frame_qp(AVFrame *frame, AVRational offset);

static inline void kf_move_packets(GQueue *to, GQueue *from)
{
    while (from->length)
        g_queue_push_tail_link(to, g_queue_pop_head_link(from));
}

/* A GDestroyNotify. */
void kf_free_packet(void *packet);

static inline kf_span kf_get_packet_data(const AVPacket *packet)
{
    return (kf_span){ .data = packet->data, .size = (size_t)packet->size };
}

/* These copy `data`, and return a libav result. A null `data` is invalid. */
[[nodiscard]] int kf_set_packet_data(AVPacket *packet, const GByteArray *data);
[[nodiscard]] int kf_set_extradata(uint8_t **extradata, int *size, const GByteArray *data);
