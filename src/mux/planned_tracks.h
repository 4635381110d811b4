#pragma once

#include "mux/muxer.h"
#include "mux/track_plan.h"

/* Adds the tracks, chapters and tags. Call it after the video stream is added, and before the
 * header is written. With `uses_threads`, each audio track is encoded on its own thread. */
[[nodiscard]] bool kf_add_planned_tracks(kf_muxer *muxer, const kf_contents_plan *contents,
                                         bool uses_threads, kf_error *err);
