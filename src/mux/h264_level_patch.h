#pragma once

#include "mux/video_track.h"

/* Raises the level in the finished file at `path`, until the track's packets conform to it. The
 * alternative, x264's VBV, blurs the picture and makes the bytes depend on thread timing. */
[[nodiscard]] bool kf_patch_h264_level(const kf_video_track *track, const char *path,
                                       kf_error *err);
