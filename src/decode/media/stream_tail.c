#include "decode/media/stream_tail.h"

#include "format/container/mpeg_systems.h"
#include "util/byte_reader.h"

#include <libavcodec/ac3_parser.h>
#include <libavutil/intreadwrite.h>

typedef enum last_frame_state { FRAME_COMPLETE, FRAME_INCOMPLETE, FRAME_UNKNOWN } last_frame_state;

struct kf_stream_tail {
    last_frame_state last_frame; /* according to the container */
    /* The last element has not been returned yet. The others are its reference frames: two GOPs,
     * because the last may be open. They are kept only where decoding must decide. */
    GPtrArray *packets;
    unsigned key_frame_index;
};

constexpr int AUDIO_HEADER_SIZE = 7; /* of both ADTS and AC-3 */

static void free_packet(void *packet)
{
    av_packet_free(&(AVPacket *){ packet });
}

kf_stream_tail *kf_stream_tail_create(kf_media *media)
{
    last_frame_state last_frame = FRAME_UNKNOWN;
    if (kf_media_has_format(media, "mpegts")) {
        const kf_ts_ending ending = kf_ts_inspect_ending(media->contents, media->stream->id);
        media->has_partial_packet = ending.has_partial_packet;
        last_frame = ending.is_pes_complete      ? FRAME_COMPLETE
                     : ending.has_partial_packet ? FRAME_INCOMPLETE
                                                 : FRAME_UNKNOWN;
    } else if (kf_media_has_format(media, "mpeg")) {
        media->has_partial_packet = kf_ps_has_partial_packet(media->contents);
    } else if (!kf_media_has_format(media, "aac,ac3,eac3")) {
        return nullptr;
    }
    kf_stream_tail *tail = g_new(kf_stream_tail, 1);
    *tail = (kf_stream_tail){ .last_frame = last_frame,
                              .packets = g_ptr_array_new_with_free_func(free_packet) };
    return tail;
}

void kf_stream_tail_destroy(kf_stream_tail *tail)
{
    if (tail)
        g_ptr_array_unref(tail->packets);
    g_free(tail);
}

void kf_stream_tail_flush(kf_stream_tail *tail)
{
    g_ptr_array_set_size(tail->packets, 0);
    tail->key_frame_index = 0;
}

/* Overwrites each packet's PTS with its index, to identify the last packet's frame. */
static bool can_decode_last_packet(const GPtrArray *packets, const AVCodecParameters *parameters)
{
    AVCodecContext *decoder = avcodec_alloc_context3(avcodec_find_decoder(parameters->codec_id));
    AVFrame *frame = av_frame_alloc();
    const bool is_open = decoder && frame &&
                         avcodec_parameters_to_context(decoder, parameters) >= 0 &&
                         avcodec_open2(decoder, nullptr, nullptr) >= 0;
    bool is_intact = true;
    for (unsigned i = 0; is_open && i <= packets->len; i++) {
        AVPacket *packet = i < packets->len ? packets->pdata[i] : nullptr;
        const bool is_last = i + 1 == packets->len;
        if (packet)
            packet->pts = i;
        decoder->err_recognition = is_last ? AV_EF_EXPLODE : 0;
        if (avcodec_send_packet(decoder, packet) < 0 && is_last)
            is_intact = false;
        while (avcodec_receive_frame(decoder, frame) >= 0)
            is_intact &= frame->pts != packets->len - 1 || !frame->decode_error_flags;
    }
    av_frame_free(&frame);
    avcodec_free_context(&decoder);
    return is_intact;
}

/* The size that an ADTS or AC-3 frame's header declares, or 0 if the packet has no such header. */
static int get_declared_size(const AVPacket *packet, enum AVCodecID codec)
{
    if (codec != AV_CODEC_ID_AAC && codec != AV_CODEC_ID_AC3 && codec != AV_CODEC_ID_EAC3)
        return 0;
    if (packet->size < AUDIO_HEADER_SIZE)
        return AUDIO_HEADER_SIZE;
    if (codec == AV_CODEC_ID_AAC)
        return AV_RB16(packet->data) >> 4 == 0xfff ? AV_RB24(packet->data + 3) >> 5 & 0x1fff : 0;
    uint8_t bitstream_id = 0;
    uint16_t size = 0;
    return av_ac3_parse_header(packet->data, (size_t)packet->size, &bitstream_id, &size) < 0 ? 0
                                                                                             : size;
}

static bool is_last_frame_complete(const kf_stream_tail *tail, const kf_media *media)
{
    const int declared_size = get_declared_size(media->packet, media->stream->codecpar->codec_id);
    if (declared_size)
        return declared_size <= media->packet->size;
    if (media->type == AVMEDIA_TYPE_AUDIO)
        return tail->last_frame == FRAME_COMPLETE || !media->has_partial_packet;
    return tail->last_frame == FRAME_UNKNOWN
               ? can_decode_last_packet(tail->packets, media->stream->codecpar)
               : tail->last_frame == FRAME_COMPLETE;
}

/* An incomplete frame header gets no packet of its own. */
static bool is_followed_by_partial_header(const kf_media *media)
{
    const AVPacket *packet = media->packet;
    const size_t end =
        (size_t)(packet->pos + get_declared_size(packet, media->stream->codecpar->codec_id));
    return (MATCHES_LITERAL(media->contents, end, "\xff") ||
            MATCHES_LITERAL(media->contents, end, "\x0b")) &&
           g_bytes_get_size(media->contents) - end < AUDIO_HEADER_SIZE;
}

static int append_packet(kf_stream_tail *tail, const kf_media *media)
{
    /* Bounds the memory for a stream with no key frames. */
    constexpr unsigned max_gop_length = 1000;
    AVPacket *packet = av_packet_clone(media->packet);
    if (!packet)
        return AVERROR(ENOMEM);
    if (tail->last_frame != FRAME_UNKNOWN || (packet->flags & AV_PKT_FLAG_KEY) ||
        tail->packets->len - tail->key_frame_index >= max_gop_length) {
        g_ptr_array_remove_range(tail->packets, 0, tail->key_frame_index);
        tail->key_frame_index = tail->packets->len;
    }
    g_ptr_array_add(tail->packets, packet);
    return 0;
}

int kf_stream_tail_read(kf_stream_tail *tail, kf_media *media, int (*read_packet)(kf_media *media))
{
    const AVPacket *pending = nullptr;
    int code = 0;
    while (!pending && code >= 0) {
        pending = tail->packets->len ? tail->packets->pdata[tail->packets->len - 1] : nullptr;
        code = read_packet(media);
        /* A demuxer may report an incomplete header as an error. */
        if (code < 0 && code != AVERROR_EOF && avio_feof(media->file) && !media->file->error) {
            media->has_partial_packet = true;
            code = AVERROR_EOF;
        }
        if (code >= 0)
            code = append_packet(tail, media);
    }
    if (!pending || (code < 0 && code != AVERROR_EOF))
        return code;
    av_packet_unref(media->packet);
    if (av_packet_ref(media->packet, pending) < 0)
        return AVERROR(ENOMEM);
    if (code >= 0)
        return 0;
    const bool is_complete = is_last_frame_complete(tail, media);
    media->has_partial_packet |= !is_complete || is_followed_by_partial_header(media);
    kf_stream_tail_flush(tail);
    return is_complete ? 0 : AVERROR_EOF;
}
