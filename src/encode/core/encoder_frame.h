/* Converts a drawn frame to the format, size and orientation that its encoder takes. */
#pragma once

#include "encode/core/encoder_settings.h"
#include "image/convert.h"

#include <libavcodec/avcodec.h>

/* Keeps its memory between frames, for one worker. Zero-initialise it. */
typedef struct kf_encoder_frame {
    /* The drawn image, or one of the next two. An encoder may exchange it for another image. */
    kf_image *image;
    kf_image rotated, converted;
    kf_converter converter;
} kf_encoder_frame;

/* May alter the pixels of `drawn`, and borrows it. */
[[nodiscard]] bool kf_encoder_frame_prepare(kf_encoder_frame *frame,
                                            const kf_encoder_settings *settings, kf_image *drawn,
                                            kf_error *err);
void kf_encoder_frame_release(kf_encoder_frame *frame);

/* Makes `av_frame` a view of a prepared image. Returns a libav result. */
[[nodiscard]] int kf_wrap_image(const kf_encoder_settings *settings, const kf_image *image,
                                AVFrame *av_frame);
/* Sets the size, pixel format and colour tags of prepared frames. */
void kf_set_frame_properties(const kf_encoder_settings *settings, AVCodecContext *context);
