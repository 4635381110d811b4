/* The source for a panned or zoomed image. Its playback is KF_PLAYBACK_MOVING. */
#pragma once

#include "source/source.h"

extern const kf_source_ops kf_motion_source;

/* Resolves a probed input's motion for this frame size. Never returns KF_MOTION_AUTO. */
kf_motion kf_get_effective_motion(const kf_input *input, kf_size frame);
