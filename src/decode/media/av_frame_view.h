/* Converts between AVFrame and kf_image. */
#pragma once

#include "image/image.h"

#include <libavutil/frame.h>

/* Returns AV_PIX_FMT_NONE if libav has no equivalent. */
enum AVPixelFormat kf_get_av_pixel_format(kf_pixel_format format);

/* Returns a view of `frame`, whose pixels must be in `format`. */
kf_image kf_wrap_av_frame(const AVFrame *frame, kf_pixel_format format);

/* Sets *view to the frame's pixels, and guesses missing colour tags as players do. A frame in an
 * unsupported pixel format is first repacked in the same colour model. */
[[nodiscard]] bool kf_get_av_frame_view(AVFrame *frame, kf_image *view, kf_error *err);
