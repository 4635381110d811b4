/* Encodes one chunk of a video stream, in any codec. */
#pragma once

#include "encode/core/encoder_frame.h"
#include "encode/core/libav_encoder.h"

typedef struct kf_codec_ops kf_codec_ops;

/* Encoders share no mutable state, so they may run in parallel. */
typedef struct kf_encoder {
    /* Set by the caller of kf_encoder_open. */
    const kf_codec_ops *ops;
    const kf_encoder_settings *settings;
    kf_range frames;
    kf_content content;
    int thread_count;

    AVCodecContext *context; /* describes the stream */
    int reorder_depth;       /* the most packets that precede one and are shown after it */
    AVFrame *frame;
    /* AVPackets in decoding order, for the caller to remove. `pts` is the frame index. */
    GQueue packets;
    void *private_data;
} kf_encoder;

/* All but `open` may be null. Those that return int return a libav result. */
struct kf_codec_ops {
    /* Configures encoder->context, and opens it with kf_encoder_open_context. */
    bool (*open)(kf_encoder *encoder, kf_error *err);
    /* Called with encoder->frame, before it is encoded. */
    int (*set_frame_parameters)(kf_encoder *encoder, int64_t frame_index);
    /* Called for each packet from encoder->context. */
    int (*filter_packet)(kf_encoder *encoder, AVPacket *packet);
    /* Encodes encoder->frame in place of encoder->context. */
    int (*encode_frame)(kf_encoder *encoder, int64_t frame_index);
    /* Replaces all of kf_encoder_write. */
    int (*write_frames)(kf_encoder *encoder, kf_image *image, kf_range indices);
    void (*free_private_data)(void *private_data);
    bool restarts_for_key_frames; /* because it ignores a frame's type */
};

/* Release *encoder even after a failure. A released encoder is all zeros. */
[[nodiscard]] bool kf_encoder_open(kf_encoder *encoder, kf_error *err);
void kf_encoder_release(kf_encoder *encoder);

/* Takes every frame of the chunk in order; the last one flushes. `image` is a prepared frame that
 * is shown at all of `indices`. An intra-only codec takes any frames, and outputs them at once. */
[[nodiscard]] bool kf_encoder_write(kf_encoder *encoder, kf_image *image, kf_range indices,
                                    kf_error *err);

/* The rest is for kf_codec_ops. */

/* Returns a context that describes the stream, and is not yet open. */
[[nodiscard]] AVCodecContext *kf_encoder_create_context(const kf_encoder *encoder, kf_error *err);
[[nodiscard]] bool kf_encoder_open_context(const kf_encoder *encoder, const char *options,
                                           kf_error *err);
/* Limits a spliced chunk of video to twice settings->source_rate, and to `level_bit_rate` unless
 * that is 0. Call it before opening the context. */
void kf_encoder_limit_bit_rate(const kf_encoder *encoder, int64_t level_bit_rate);
/* Whether a frame equals the previous one, and both are in the chunk. */
bool kf_encoder_is_repeat(const kf_encoder *encoder, int64_t frame_index);
bool kf_encoder_starts_hold(const kf_encoder *encoder, int64_t frame_index);
