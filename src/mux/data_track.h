/* Copies the description of a telemetry track from one MP4 or MOV to another. libavformat describes
 * only GoPro's, so every track is written as that, and the finished file is patched. */
#pragma once

#include "decode/media/media.h"

/* Whether the data stream's samples keep their meaning in another file. */
bool kf_can_copy_data_track(const kf_media *clip, const AVStream *stream);

/* Prepares `stream`, a copy of source->stream, for kf_patch_data_track. Returns a libav result. */
[[nodiscard]] int kf_reserve_data_track(AVStream *stream, const kf_media *source);
/* `file` is what `output` has written, including the trailer. Returns a libav result. */
[[nodiscard]] int kf_patch_data_track(AVIOContext *output, GBytes *file, const kf_media *source);
