#pragma once

#include "mux/muxer.h"

/* In MOV, libavformat writes only the languages that have a Macintosh code, which "deu" and "fre"
 * lack. Writes the ISO 639 code of the others into the finished file. Returns a libav result. */
[[nodiscard]] int kf_patch_mov_languages(const AVFormatContext *context, const char *path);
