/* Maps a frame index to its scene, as a pure function. */
#pragma once

#include "job/job.h"
#include "timeline/scene.h"

/* How a source advances over time. */
typedef enum kf_playback {
    KF_PLAYBACK_STILL,  /* one frame */
    KF_PLAYBACK_MOVING, /* generates every frame that is shown, including both transitions */
    KF_PLAYBACK_CLIP,   /* plays through both crossfades; holds its last frame if it runs out */
} kf_playback;

/* Consecutive entries of kf_timeline.overlays. */
typedef struct kf_overlay_span {
    int first, count;
} kf_overlay_span;

/* A slide's interval on the timeline: a head, a hold in which it is not blended, and a tail. */
typedef struct kf_timeline_item {
    int slide_index;
    kf_playback playback;
    int64_t first_frame, frame_count;
    int64_t head_frame_count; /* the opening fade, or the second half of a transition */
    int64_t tail_frame_count; /* the closing fade, or the first half of a transition */
    kf_overlay_span overlays;
    bool crossfades_in; /* from the previous item; if false, it fades in from the colour */
    int head_wipe, tail_wipe;
    /* Output frame n shows source frame n - first_frame + lead_frame_count, clamped to
     * source_frame_count. */
    int64_t lead_frame_count, source_frame_count;
} kf_timeline_item;

/* Frames that start with a fade-in and end with a fade-out. The fades do not overlap. */
typedef struct kf_trapezoid {
    kf_range frames;
    int64_t fade_in_frame_count, fade_out_frame_count;
} kf_trapezoid;

/* An image with alpha that is composited over the slides. */
typedef struct kf_overlay {
    int index; /* in the list given to kf_timeline_add_overlays */
    kf_decimal opacity;
    kf_trapezoid
        envelopes[2]; /* of its slide or the video, and of --during; the lower one applies */
} kf_overlay;

typedef struct kf_timeline {
    kf_rate rate;
    int64_t frame_count;
    int full_level; /* 255 or 65535 */
    kfade_ease ease;
    kf_decimal opacity;
    int64_t opening_frame_count, closing_frame_count; /* of the opening and closing fades */
    /* One per slide. A loop adds one at each end, mostly outside the frame range. */
    kf_timeline_item *items;
    int item_count;
    kf_overlay *overlays;
    kf_overlay_span global_overlays; /* those of the whole video */
    bool loops;
    bool has_skipped_transition; /* a fade or transition was requested, but is too short to change a
                                    frame */
    const char **wipes;          /* distinct wipe names, nullptr-terminated */
} kf_timeline;

/* The properties of a slide and its source that scheduling uses. */
typedef struct kf_slide_timing {
    const kf_slide *slide;
    kf_playback playback;
    kf_decimal clip_seconds; /* only for KF_PLAYBACK_CLIP */
} kf_slide_timing;

typedef struct kf_schedule {
    const kf_timing *timing; /* with a rate, and not KF_DURATION_FROM_AUDIO */
    const kf_slide_timing *slide_timings;
    int slide_count;
    const char *closing_wipe;
    bool is_duration_from_audio; /* the duration is the audio's */
    int full_level;
    bool prefers_repeats; /* use 255 levels if a fade has more frames than that */
} kf_schedule;

/* Release *timeline even after a failure. It borrows the slides' strings. */
[[nodiscard]] bool kf_timeline_init(kf_timeline *timeline, const kf_schedule *schedule,
                                    kf_error *err);
void kf_timeline_release(kf_timeline *timeline);

kf_scene kf_timeline_get_scene(const kf_timeline *timeline, int64_t frame_index);

/* Whether the frame is an unmodified source frame. */
bool kf_timeline_is_passthrough(const kf_timeline *timeline, int64_t frame_index);

typedef enum kf_segment_kind {
    KF_SEGMENT_STILL,  /* one scene */
    KF_SEGMENT_LINEAR, /* the same two layers, blended uniformly, and a level changes */
    KF_SEGMENT_MOVING, /* a source advances, or a wipe is in progress */
} kf_segment_kind;

/* A hold, a fade, a transition, or the part of a hold after a clip has ended. It is split wherever
 * an overlay or its fade starts or ends. */
typedef struct kf_segment {
    kf_segment_kind kind;
    kf_range frames;
    bool is_hold; /* one item, with no fade, transition or overlay fade */
} kf_segment;

/* The segments cover the video without overlap. */
kf_segment kf_timeline_get_segment(const kf_timeline *timeline, int64_t frame_index);

/* Returns the longest prefix of `range` whose frames have equal scenes. */
kf_range kf_timeline_get_static_run(const kf_timeline *timeline, kf_range range);

/* Replaces KF_LAST_FRAME, and fails if `requested` extends past the last frame. */
[[nodiscard]] bool kf_timeline_resolve_range(const kf_timeline *timeline, kf_range requested,
                                             kf_range *range, kf_error *err);

double kf_timeline_frames_to_seconds(const kf_timeline *timeline, int64_t frame_count);

/* Returns the layers' weight against the fade colour, from 0 to 1. It is 1 during a wipe. */
double kf_timeline_get_visibility(const kf_timeline *timeline, int64_t frame_index);

/* Whether the fade colour hides the layers; an unattached overlay is still visible. Crossfades and
 * wipes never have full_level. */
static inline bool kf_timeline_is_covered(const kf_timeline *timeline, kf_scene scene)
{
    return scene.level == timeline->full_level;
}

/* Returns the fade colour's maximum opacity, as a level. */
static inline int kf_timeline_get_max_level(const kf_timeline *timeline)
{
    return (int)kf_divide_rounded((kf_int128)timeline->full_level * timeline->opacity, KF_ONE);
}
