/* Demuxes and decodes one stream of a local file. The path is literal; no other file is opened. */
#pragma once

#include "image/image.h"
#include "util/values.h"

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

typedef struct kf_media {
    const char *path;
    enum AVMediaType type;
    int track_number;
    AVIOContext *file;
    GBytes *contents; /* the file, memory-mapped */
    AVFormatContext *demuxer;
    const AVStream *stream; /* the others are discarded */
    AVCodecContext *decoder;
    AVPacket *packet;
    bool is_strict;          /* open the decoder with AV_EF_EXPLODE */
    bool skips_to_key_frame; /* skip packets until the next key frame */
    bool has_lost_data;      /* the demuxer skipped corrupt data */
    /* A TS, MPEG-PS, ADTS or AC-3 file ends inside a packet. Final once the end has been read. */
    bool has_partial_packet;
    struct kf_stream_tail *tail;
    int64_t packet_offset; /* the last known byte offset of a packet */
} kf_media;

/* Opens the demuxer only. `path` must outlive the result. */
[[nodiscard]] kf_media *kf_media_open_packets(const char *path, enum AVMediaType type,
                                              kf_error *err);
/* The same for one of the streams of that type, counted from 1. 0 selects the default one. */
[[nodiscard]] kf_media *kf_media_open_track(const char *path, enum AVMediaType type,
                                            int track_number, kf_error *err);
[[nodiscard]] bool kf_media_open_decoder(kf_media *media, int thread_count, kf_error *err);
void kf_media_close(kf_media *media);

/* Reopens the demuxer, because not all can seek. Does not flush the decoder. */
[[nodiscard]] bool kf_media_rewind(kf_media *media, kf_error *err);

/* av_seek_frame on the selected stream. Returns a libav result. */
[[nodiscard]] int kf_media_seek(kf_media *media, int64_t target, int flags);

/* Whether stream `index` shares a program with `related_index`, or the latter has no program. */
bool kf_media_shares_program(const kf_media *media, int index, int related_index);

/* `names` is one demuxer name, such as "mov", or a list of single-name demuxers: "gif,apng". */
bool kf_media_has_format(const kf_media *media, const char *names);

/* A timestamp or duration of the stream, in seconds. */
kf_decimal kf_media_ticks_to_seconds(const kf_media *media, int64_t ticks);

/* Both return a libav result. The first fills media->packet; the second sends packets to the
 * decoder until it returns a frame, an error or AVERROR_EOF. */
int kf_media_next_packet(kf_media *media);
int kf_media_decode(kf_media *media, AVFrame *frame);

/* Sends media->packet to the decoder, unless it is empty. Returns a libav result. */
[[nodiscard]] int kf_media_send_packet(const kf_media *media);

/* Reports the file as corrupt, and returns false. */
bool kf_media_fail(const kf_media *media, const char *cause, kf_error *err);
