/* An audio track that is mixed and encoded. */
#pragma once

#include "mux/muxer.h"
#include "mux/track_plan.h"

/* Call it before the header is written. With `uses_thread`, it encodes ahead of the video. */
[[nodiscard]] bool kf_add_audio_track(kf_muxer *muxer, const kf_track_plan *plan, bool uses_thread,
                                      kf_error *err);
