/* Writes a file with one video track and any number of other tracks. One thread at a time. */
#pragma once

#include "encode/core/libav_encoder.h"
#include "mux/container_format.h"

#include <libavformat/avformat.h>

/* A track that writes its packets on demand, to keep up with the video. */
typedef struct kf_track {
    /* Writes up to the end of that video frame. The last frame ends the track. */
    bool (*advance)(struct kf_track *track, int64_t frame_index, kf_error *err);
    /* May be null. Edits the finished MP4 or MOV, which is `file`. Returns a libav result. */
    int (*patch)(const struct kf_track *track, GBytes *file);
    void (*destroy)(struct kf_track *track);
} kf_track;

typedef struct kf_muxer {
    /* Set by the caller of kf_muxer_open. */
    const kf_container_format *container;
    const char *output_path; /* for messages */
    kf_rate rate;
    kf_range frames;
    GPtrArray *notes;

    AVFormatContext *context;
    GSList *tracks; /* owns each kf_track */
} kf_muxer;

/* Creates the file at `path`. Release *muxer even after a failure. */
[[nodiscard]] bool kf_muxer_open(kf_muxer *muxer, const char *path, kf_error *err);
void kf_muxer_release(kf_muxer *muxer);

[[nodiscard]] static inline bool kf_muxer_check(const kf_muxer *muxer, int code, kf_error *err)
{
    return kf_check_av_result(muxer->output_path, code, err);
}

/* Adds a stream that is described as `encoder` is, or an empty one for null. */
[[nodiscard]] AVStream *kf_muxer_add_stream(kf_muxer *muxer, const AVCodecContext *encoder,
                                            kf_error *err);
/* Adds a stream with the codec parameters and time base of `source`. */
[[nodiscard]] AVStream *kf_muxer_add_stream_like(kf_muxer *muxer, const AVStream *source,
                                                 kf_error *err);
[[nodiscard]] bool kf_muxer_write_header(kf_muxer *muxer, kf_error *err);
/* Leaves the packet blank. */
[[nodiscard]] bool kf_muxer_write_packet(kf_muxer *muxer, const AVStream *stream,
                                         AVRational time_base, AVPacket *packet, kf_error *err);
[[nodiscard]] bool kf_muxer_advance_tracks(kf_muxer *muxer, int64_t frame_index, kf_error *err);
/* Ends every track, and closes the file. */
[[nodiscard]] bool kf_muxer_finish(kf_muxer *muxer, kf_error *err);
