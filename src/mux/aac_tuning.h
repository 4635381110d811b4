/* Makes libavcodec's AAC encoder fast, and accurate for loud tones. */
#pragma once

#include <libavcodec/avcodec.h>

/* For an AAC encoder whose layout and sample rate are set. */
const char *kf_get_aac_options(const AVCodecContext *encoder);

/* Whether the encoder's frames need kf_add_noise_floor. */
bool kf_needs_noise_floor(const AVCodecContext *encoder);
/* Adds noise at -68 dBFS to each channel whose RMS level exceeds -11 dBFS. `frame` is planar float,
 * and its PTS is the seed. */
void kf_add_noise_floor(AVFrame *frame);
