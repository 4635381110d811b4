/* The three ways to encode H.264. */
#pragma once

#include "encode/core/video_encoder.h"

/* x264 encodes every frame. */
extern const kf_codec_ops kf_x264_ops;
/* The same, within kf_encoder_settings.h264_splice. */
extern const kf_codec_ops kf_x264_splice_ops;
/* x264 encodes anchor frames, and the frames between them are skipped slices. */
extern const kf_codec_ops kf_h264_interpolation_ops;

bool kf_x264_can_splice(const kf_h264_splice_limits *limits);

/* The most frames from one reference frame to the next in x264's own output. */
constexpr int KF_X264_MAX_SPAN = 17;

/* Appends the x264 parameters that all chunks of a stream must share. */
void kf_x264_append_stream_params(GString *params, const kf_encoder_settings *settings);
/* Opens encoder->context with those parameters, which each start with a colon. */
[[nodiscard]] bool kf_x264_open(kf_encoder *encoder, const GString *params, kf_error *err);
/* Makes encoder->frame decode to the exact fade colour, if that is all it shows. Returns a libav
 * result. */
[[nodiscard]] int kf_x264_refine_covered_frame(kf_encoder *encoder, int64_t frame_index);
