/* Divides a video's frames among its slides. Private to schedule.c. */
#pragma once

#include "timeline/timeline.h"

/* The frames of an item's crossfades that lie in the previous item, and in the next one. */
typedef struct kf_overlap {
    int64_t lead_frame_count, trail_frame_count;
} kf_overlap;

kf_overlap kf_get_item_overlap(const kf_timeline *timeline, int index);

/* Whether a slide is a clip that is shown exactly once through, neither cut nor held. */
bool kf_slide_lasts_for_clip(const kf_schedule *schedule, int index);

/* Sets timeline->frame_count, and each item's first_frame and frame_count, from the items' current
 * overlaps. seconds[i] receives the duration of slide i before rounding to frames,
 * unless it lasts for its clip. */
[[nodiscard]] bool kf_assign_durations(const kf_schedule *schedule, kf_timeline *timeline,
                                       kf_decimal *seconds, kf_error *err);
