/* What a clip states about its display, besides its colour tags and its geometry. */
#pragma once

#include "decode/media/media_module.h"

#include <libavformat/avformat.h>

/* Returns the kf_display_metadata flags of a stream and its first frame. */
unsigned kf_detect_display_metadata(const AVStream *stream, const AVFrame *first);

kf_light_levels kf_read_light_levels(const AVStream *stream, const AVFrame *first);

/* Adds the side data for those flags to `output`. `first` may be null. Returns a libav result. */
[[nodiscard]] int kf_copy_display_metadata(AVStream *output, unsigned flags, const AVStream *stream,
                                           const AVFrame *first);
