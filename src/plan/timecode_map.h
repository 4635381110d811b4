/* Derives the output's timecode from a clip's. For the "track_map" module. */
#pragma once

#include "plan/metadata_map.h"

/* Sets plan->video.contents.timecode, unless an earlier clip has, and appends to plan->streams. */
void kf_map_timecode(kf_plan *plan, const kf_media *clip, const kf_clip_span *span);
