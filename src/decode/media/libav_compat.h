/* Hides API differences between the supported libav versions. */
#pragma once

#include "util/span.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#ifdef AV_FRAME_FLAG_INTERLACED
#define KF_FRAME_DURATION(frame) ((frame)->duration)
#define KF_FRAME_IS_KEY(frame) ((frame)->flags & AV_FRAME_FLAG_KEY)
#define KF_FRAME_IS_INTERLACED(frame) ((frame)->flags & AV_FRAME_FLAG_INTERLACED)
#define KF_FRAME_IS_TOP_FIELD_FIRST(frame) ((frame)->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST)
#else
#define KF_FRAME_DURATION(frame) ((frame)->pkt_duration)
#define KF_FRAME_IS_KEY(frame) ((frame)->key_frame)
#define KF_FRAME_IS_INTERLACED(frame) ((frame)->interlaced_frame)
#define KF_FRAME_IS_TOP_FIELD_FIRST(frame) ((frame)->top_field_first)
#endif

static inline void kf_frame_mark_interlaced(AVFrame *frame, bool is_top_field_first)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags |=
        AV_FRAME_FLAG_INTERLACED | (is_top_field_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = true;
    frame->top_field_first = is_top_field_first;
#endif
}

/* Empty if the stream has none of that type. */
static inline kf_span kf_stream_find_side_data(const AVStream *stream,
                                               enum AVPacketSideDataType type)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *side_data = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return side_data ? (kf_span){ side_data->data, side_data->size } : (kf_span){};
#else
    kf_span side_data = {};
    side_data.data = av_stream_get_side_data(stream, type, &side_data.size);
    return side_data;
#endif
}

static inline const void *kf_stream_get_side_data(const AVStream *stream,
                                                  enum AVPacketSideDataType type)
{
    return kf_stream_find_side_data(stream, type).data;
}

/* Copies `data`, unless it is empty. Returns a libav result. */
static inline int kf_stream_set_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                          kf_span data)
{
    if (!data.size)
        return 0;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *side_data =
        av_packet_side_data_new(&stream->codecpar->coded_side_data,
                                &stream->codecpar->nb_coded_side_data, type, data.size, 0);
    uint8_t *copy = side_data ? side_data->data : nullptr;
#else
    uint8_t *copy = av_stream_new_side_data(stream, type, data.size);
#endif
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, data.data, data.size);
    return 0;
}
