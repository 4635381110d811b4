/* Finds where a clip's audio ends. Private to the module. */
#pragma once

#include "decode/media/media_module.h"

/* See kf_video_module.measure_with_audio. */
kf_decimal kf_measure_with_audio(const char *path, const kf_video_info *info, int track_number);
