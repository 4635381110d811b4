/* The quantiser of each frame of a GOP plan, as x264 zones. */
#pragma once

#include "encode/core/encoder_settings.h"

/* Appends the rate control parameters. `plan` is an array of kf_reference. */
void kf_x264_append_zones(GString *params, const kf_encoder_settings *settings, const GArray *plan);
