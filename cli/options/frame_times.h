/* Times given as a frame count, such as 12f. */
#pragma once

#include "cli/options/options.h"

bool kf_has_frame_time(const kf_option *option, const char *text);

/* Returns `text` with each frame count replaced by its seconds at `rate`. */
char *kf_convert_frame_times(const char *text, kf_rate rate);
