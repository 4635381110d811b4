/* mov_text shows one sample at a time. This splits overlapping cues into consecutive ones, each of
 * which has the lines of every cue that is visible. An event is a dialogue line as libavcodec's
 * decoders return it. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int KF_MAX_VISIBLE_CUES = 32;

/* Starts zeroed. */
typedef struct kf_cue_merger {
    int64_t time; /* everything before it has been returned */
    int cue_count;
    struct kf_visible_cue {
        char *event;
        int64_t end;
    } cues[KF_MAX_VISIBLE_CUES];
} kf_cue_merger;

void kf_cue_merger_release(kf_cue_merger *merger);

/* Adds a cue that starts at the `limit` for which kf_cue_merger_pop last returned null. False if
 * too many are visible. */
[[nodiscard]] bool kf_cue_merger_add(kf_cue_merger *merger, const char *event, int64_t end);
/* Returns a new event that lasts from *start to merger->time, or null once that reaches `limit`. */
[[nodiscard]] char *kf_cue_merger_pop(kf_cue_merger *merger, int64_t limit, int64_t *start);
