/* Keeps the tags and labels on which joined clips agree. For the "track_map" module. */
#pragma once

#include "plan/plan.h"

/* The tags that one clip or track would keep if it were alone. */
typedef struct kf_tag_source {
    GArray *tags; /* of kf_tag; may be null */
    /* From this index on, plan->streams has a KF_STREAM_COPY mapping for each, in order. */
    guint mapping_index;
} kf_tag_source;

/* Appends to `merged` the tags that every kf_tag_source has, and the earliest creation time. Maps
 * the others to KF_STREAM_DROP. */
void kf_merge_tags(kf_plan *plan, const GArray *sources, GArray *merged);

/* Returns the labels of the output track that joins `sources`, which are kf_source_track. Maps
 * those that conflict to KF_STREAM_DROP. */
kf_track_labels kf_merge_track_labels(kf_plan *plan, const GPtrArray *sources);
