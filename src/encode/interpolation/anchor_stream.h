/* Merges an encoder's anchor frames and our skipped frames into one H.264 or HEVC stream. The
 * encoder gets the anchors alone, as I and P frames, and their slice headers are then rewritten. */
#pragma once

#include "encode/core/video_encoder.h"
#include "encode/interpolation/weight_fit.h"

#include <pthread.h>

/* The most frames from one anchor to the next. Chromium's hardware decoders forget a timestamp
 * after 128 frames, and pic_order_cnt_lsb must change by at most half of its range. */
constexpr int KF_MAX_ANCHOR_DISTANCE = 32;

typedef struct kf_anchor_stream kf_anchor_stream;

/* What differs between the codecs. The slice functions return a new NAL unit. */
typedef struct kf_anchor_codec {
    /* Opens stream->encoder->context, and sets syntax, block_row_count and has_explicit_weights. */
    bool (*open)(kf_anchor_stream *stream, kf_error *err);
    /* For encoder->frame. Returns a libav result. */
    int (*set_qp)(const kf_encoder *encoder, double qp);
    bool (*is_slice)(kf_span nal);
    /* Null if the encoder's slice has a feature that the stream lacks. */
    GByteArray *(*move_slice)(const void *syntax, kf_span nal, kf_picture_position position);
    GByteArray *(*write_skip_slice)(const void *syntax, kf_picture_position position,
                                    kf_skip_slice slice);
} kf_anchor_codec;

/* Set the first two fields, zero the rest, and call codec->open. Release it even after a failure.
 */
struct kf_anchor_stream {
    const kf_anchor_codec *codec;
    kf_encoder *encoder;
    void *syntax; /* the codec's parameter sets; freed with g_free */
    uint32_t block_row_count;
    bool has_explicit_weights;

    GQueue pictures;              /* in decoding order, waiting for an earlier anchor */
    GQueue anchor_packets;        /* the anchors of those that the encoder has finished */
    kf_picture_position position; /* of the last picture, but reference_count includes it */

    /* The last anchor is encoded on this thread, while the next frames are drawn. */
    bool has_thread;
    pthread_t thread;
    kf_image image;
    GQueue new_packets;
    int result;
};

void kf_anchor_stream_release(kf_anchor_stream *stream);

/* Frames are added in decoding order. Functions that return int return a libav result. */

/* Exchanges *image for an unused one. */
[[nodiscard]] int kf_anchor_stream_add_anchor(kf_anchor_stream *stream, int64_t frame_index,
                                              kf_image *image, bool is_intra);
/* A frame between the last two anchors. */
void kf_anchor_stream_add_mix(kf_anchor_stream *stream, int64_t frame_index,
                              const kf_frame_weights *weights);
/* A copy of the last anchor, which then takes its role. */
void kf_anchor_stream_add_repeat(kf_anchor_stream *stream, int64_t frame_index);

/* Moves finished frames to encoder->packets. If `is_end`, waits for all of them. */
[[nodiscard]] int kf_anchor_stream_output(kf_anchor_stream *stream, bool is_end);
