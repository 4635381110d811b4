/* Decides which tags and flags of a track or chapter are kept. For the "track_map" module. */
#pragma once

#include "decode/media/media.h"
#include "plan/plan.h"

/* Sets labels->tags, and appends to plan->streams. The track is number `track_number` of its `kind`
 * in the clip. The rest of *labels and the output's timecode must be set already. */
void kf_map_track_tags(kf_plan *plan, const kf_media *clip, const AVStream *stream,
                       kf_stream_kind kind, int track_number, kf_track_labels *labels);
/* Appends to plan->streams. Returns the kept tags other than the title, as in kf_track_labels. */
GArray *kf_map_chapter_tags(kf_plan *plan, const AVChapter *chapter, int chapter_number);
