/* The kf_codec_ops of a codec whose frames between two anchors are skipped slices. */
#pragma once

#include "encode/interpolation/anchor_stream.h"

[[nodiscard]] bool kf_interpolator_open(kf_encoder *encoder, const kf_anchor_codec *codec,
                                        kf_error *err);
int kf_interpolator_write(kf_encoder *encoder, kf_image *image, kf_range indices);
void kf_interpolator_free(void *private_data);
