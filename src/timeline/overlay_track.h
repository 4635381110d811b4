/* When each overlay is visible, and at what level. */
#pragma once

#include "job/overlay_options.h"
#include "timeline/timeline.h"

/* Call it once, after kf_timeline_init. `list` is sorted by slide, and ends with the overlays of
 * the whole video. Fails if one is never visible, or if too many are visible at once. */
[[nodiscard]] bool kf_timeline_add_overlays(kf_timeline *timeline, kf_overlay_list list,
                                            kf_error *err);

/* Returns the frames in which it is visible, fades included. */
kf_range kf_overlay_get_frames(const kf_overlay *overlay);

/* The rest is private to the timeline. */

/* Appends the overlays of `span` that are visible in that frame. */
void kf_add_visible_overlays(const kf_timeline *timeline, kf_overlay_span span, int64_t frame_index,
                             kf_attachment attachment, kf_scene *scene);

/* Shortens `segment`, which contains that frame, so that each overlay of `span` is absent, constant
 * or fading in all of it. */
void kf_split_segment_at_overlays(const kf_timeline *timeline, kf_overlay_span span,
                                  int64_t frame_index, kf_segment *segment);
