#pragma once

#include "encode/core/video_encoder.h"

extern const kf_codec_ops kf_x265_ops, kf_av1_ops, kf_vp9_ops, kf_prores_ops;

/* x265 encodes anchor frames, and the frames between them are skipped slices. */
extern const kf_codec_ops kf_hevc_interpolation_ops;
/* Opens encoder->context with x265's `params`, which are separated by colons. */
[[nodiscard]] bool kf_x265_open(const kf_encoder *encoder, const char *params, kf_error *err);

/* x265 within kf_encoder_settings.hevc_splice. */
extern const kf_codec_ops kf_x265_splice_ops;
/* `size` is the frame size after cropping. */
bool kf_x265_can_splice(const kf_hevc_parameter_set *sps, kf_size size);
