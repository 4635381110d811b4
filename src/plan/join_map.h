/* Makes the output tracks of a join from the tracks of its clips. For the "track_map" module. */
#pragma once

#include "plan/plan.h"
#include "plan/track_matching.h"

/* Appends to plan->video.contents.tracks, sets its video labels, and completes the mappings of
 * `sources`, which are kf_source_track in input order. */
void kf_map_joined_tracks(kf_plan *plan, const GArray *sources);
