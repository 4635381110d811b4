/* Moves a clip's chapters to the output's timeline. For the "track_map" module. */
#pragma once

#include "plan/metadata_map.h"

/* Appends to plan->video.contents.chapters, and to plan->streams. */
void kf_map_chapters(kf_plan *plan, const AVFormatContext *demuxer, const kf_clip_span *span);
