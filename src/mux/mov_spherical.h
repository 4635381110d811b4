/* libavformat writes the boxes of Spherical Video V2, st3d and sv3d, only to MP4. */
#pragma once

#include <libavformat/avformat.h>

/* Adds them to the finished MOV at `path`, for the side data of its first stream. Its moov box must
 * be last, so that no chunk offset changes. Returns a libav result. */
[[nodiscard]] int kf_patch_mov_spherical(const AVFormatContext *context, const char *path);
