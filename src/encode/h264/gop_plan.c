#include "encode/h264/gop_plan.h"

#include "encode/h264/h264_encoders.h"

#include <math.h>

constexpr double NOT_IN_BLEND = -1;
enum { UNIFORM_MOTION_SPAN = 16, COMPLEX_MOTION_SPAN = 6 };

/* Determines how accurately B-frames can be interpolated from their two references. */
typedef enum motion_class {
    MOTION_NONE,    /* no motion */
    MOTION_UNIFORM, /* one image moves at a constant speed */
    MOTION_COMPLEX, /* a wipe, or a crossfade with motion */
} motion_class;

static bool is_unblended(const kf_timeline *timeline, kf_scene scene)
{
    return scene.level == 0 || kf_timeline_is_covered(timeline, scene);
}

/* True if the scenes differ only in their sources' frame indices. */
static bool is_same_blend(kf_scene a, kf_scene b)
{
    a.from.frame_index = b.from.frame_index;
    a.to.frame_index = b.to.frame_index;
    return kf_scene_equal(a, b);
}

static double get_progress(const kf_timeline *timeline, kf_scene scene)
{
    return (double)scene.level / timeline->full_level;
}

/* Returns the position (0 to 1) of `scene` between the inputs of `blend`, or NOT_IN_BLEND. */
static double get_progress_in_blend(const kf_timeline *timeline, kf_scene blend, kf_scene scene)
{
    if (scene.from.item_index == blend.from.item_index &&
        (scene.to.item_index == blend.to.item_index || scene.level == 0))
        return get_progress(timeline, scene);
    return scene.from.item_index == blend.to.item_index && scene.level == 0 ? 1 : NOT_IN_BLEND;
}

/* Returns the RMS error, in 8-bit levels, of interpolating the frames within `span`. H.264's
 * implicit weights are multiples of 1/64, rounded down. */
static double compute_interpolation_error(const double *progress, int span)
{
    double squared_error_sum = 0;
    for (int i = 1; i < span; i++) {
        const int weight = (i * ((8192 + span / 2) / span) + 16) >> 7;
        const double error =
            progress[0] + (progress[span] - progress[0]) * weight / 64 - progress[i];
        squared_error_sum += error * error;
    }
    return UINT8_MAX * sqrt(squared_error_sum / span);
}

static motion_class classify_motion(const kf_timeline *timeline, int64_t index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, index);
    if (kf_timeline_get_segment(timeline, index).kind != KF_SEGMENT_MOVING)
        return MOTION_NONE;
    return scene.wipe != KF_NO_WIPE || kf_scene_is_crossfade(scene) ? MOTION_COMPLEX
                                                                    : MOTION_UNIFORM;
}

/* An unblended run has a reference at both ends, so that it is not predicted from a transition,
 * which would leave a ghost image in fully faded frames. */
/* The number of frames after `start` whose scenes match its own, from 1 to `max_span`. */
static int count_matching_frames(const kf_timeline *timeline, int64_t start, int max_span,
                                 bool matches(kf_scene, kf_scene))
{
    const kf_scene first = kf_timeline_get_scene(timeline, start);
    int span = 0;
    while (span < max_span && matches(first, kf_timeline_get_scene(timeline, start + span + 1)))
        span++;
    return MAX(span, 1);
}

static int select_blend_span(const kf_timeline *timeline, int64_t start, int max_span)
{
    const kf_scene blend = kf_timeline_get_scene(timeline, start + 1);
    double progress[KF_X264_MAX_SPAN + 1] = {
        get_progress_in_blend(timeline, blend, kf_timeline_get_scene(timeline, start)),
        get_progress(timeline, blend)
    };
    if (progress[0] == NOT_IN_BLEND)
        return 1;
    int span = 1;
    for (kf_scene last = blend; span < max_span && !is_unblended(timeline, last); span++) {
        last = kf_timeline_get_scene(timeline, start + span + 1);
        progress[span + 1] = get_progress_in_blend(timeline, blend, last);
        if (progress[span + 1] == NOT_IN_BLEND)
            break;
    }
    /* Rounding the levels alone gives an error of about 0.4. Crossfades tolerate more: their
     * references cost more bits, and two images differ less than an image and a colour. */
    const double max_error = kf_scene_is_crossfade(blend) ? 1.5 : 0.6;
    while (compute_interpolation_error(progress, span) > max_error)
        span--;
    return span;
}

static double get_motion_speed(const kf_encoder_settings *settings, int64_t index)
{
    const kf_scene scene = kf_timeline_get_scene(settings->timeline, index);
    return fmax(settings->motions[scene.from.item_index].speed,
                kf_scene_is_crossfade(scene) ? settings->motions[scene.to.item_index].speed : 0);
}

static int get_max_span(const kf_encoder_settings *settings, int64_t index)
{
    /* Motion estimation fails beyond this distance in pixels. */
    constexpr double max_search_distance = 112;
    /* Pans move in quarter pixels, so frames this far apart are whole-pixel translations. */
    enum { WHOLE_PIXEL_SPAN = 4 };
    const motion_class kind = classify_motion(settings->timeline, index);
    if (kind == MOTION_NONE)
        return KF_X264_MAX_SPAN;
    const int default_span = kind == MOTION_COMPLEX ? COMPLEX_MOTION_SPAN : UNIFORM_MOTION_SPAN;
    const double speed = get_motion_speed(settings, index);
    if (speed * default_span <= max_search_distance)
        return default_span;
    const int span = (int)(max_search_distance / speed);
    return span < WHOLE_PIXEL_SPAN ? MAX(span, 2) : span - span % WHOLE_PIXEL_SPAN;
}

/* Without motion, B-frames have no residual, so they cannot follow an overlay that changes. */
static int limit_span_to_overlays(const kf_timeline *timeline, int64_t start, int max_span)
{
    if (classify_motion(timeline, start + 1) != MOTION_NONE)
        return max_span;
    return count_matching_frames(timeline, start, max_span, kf_scene_overlays_equal);
}

static int select_span(const kf_encoder_settings *settings, int64_t start, int64_t last_index)
{
    const kf_timeline *timeline = settings->timeline;
    const int max_span = limit_span_to_overlays(
        timeline, start, (int)MIN(last_index - start, get_max_span(settings, start + 1)));
    if (is_unblended(timeline, kf_timeline_get_scene(timeline, start + 1)))
        return count_matching_frames(timeline, start, max_span, is_same_blend);
    /* Stop at the segment's end, because the next segment may have motion. */
    const int64_t remaining_count =
        kf_timeline_get_segment(timeline, start + 1).frames.last - start;
    return select_blend_span(timeline, start, (int)MIN(max_span, remaining_count));
}

static kf_role get_role(const kf_encoder_settings *settings, int64_t index)
{
    constexpr int min_hold_frame_count = 8;
    const kf_timeline *timeline = settings->timeline;
    const kf_scene scene = kf_timeline_get_scene(timeline, index);
    const kf_scene future_scene = kf_timeline_get_scene(
        timeline, MIN(index + min_hold_frame_count, timeline->frame_count - 1));
    if (kf_timeline_is_covered(timeline, scene))
        return KF_ROLE_COLOR;
    if (scene.level == 0 && kf_scene_equal(scene, future_scene) &&
        index + 1 < timeline->frame_count)
        return KF_ROLE_HELD;
    const motion_class kind = classify_motion(timeline, index);
    if (kind == MOTION_NONE)
        return kf_scene_is_crossfade(scene) ? KF_ROLE_CROSSFADING : KF_ROLE_FADING;
    if (kind == MOTION_COMPLEX)
        return KF_ROLE_TRANSIENT;
    return settings->motions[scene.from.item_index].is_zoom ? KF_ROLE_ZOOMING : KF_ROLE_PANNING;
}

static kf_reference make_intra_reference(const kf_encoder_settings *settings, int64_t index)
{
    return (kf_reference){ .index = index,
                           .is_intra = true,
                           .role = get_role(settings, index),
                           .visibility = kf_timeline_get_visibility(settings->timeline, index) };
}

/* The last overlay is the topmost. */
static bool has_unattached_overlay(kf_scene scene)
{
    return scene.overlay_count &&
           scene.overlays[scene.overlay_count - 1].attachment == KF_ATTACHMENT_NONE;
}

static kf_reference make_next_reference(const kf_encoder_settings *settings, int64_t start,
                                        int span)
{
    const kf_timeline *timeline = settings->timeline;
    kf_reference frame = make_intra_reference(settings, start + span);
    const kf_scene previous = kf_timeline_get_scene(timeline, start);
    const kf_scene current = kf_timeline_get_scene(timeline, frame.index);
    const bool was_covered = kf_timeline_is_covered(timeline, previous);
    const bool is_covered = kf_timeline_is_covered(timeline, current);
    frame.follows_motion = classify_motion(timeline, start + 1) != MOTION_NONE;
    if (kf_scene_equal(previous, current) ||
        (was_covered && is_covered && !has_unattached_overlay(previous) &&
         !has_unattached_overlay(current))) {
        frame.is_intra = false;
        frame.role = KF_ROLE_UNCHANGED;
        frame.follows_motion = false;
        frame.gain = 1;
    } else if (previous.from.item_index == current.from.item_index && !was_covered && !is_covered) {
        frame.is_intra = false;
        frame.gain = (1 - get_progress(timeline, current)) / (1 - get_progress(timeline, previous));
    }
    return frame;
}

GArray *kf_plan_gop(const kf_encoder_settings *settings, kf_range range)
{
    GArray *plan = g_array_new(FALSE, FALSE, sizeof(kf_reference));
    kf_reference frame = make_intra_reference(settings, range.first);
    g_array_append_val(plan, frame);
    while (frame.index < range.last) {
        const int64_t start = frame.index;
        frame = make_next_reference(settings, start, select_span(settings, start, range.last));
        frame.distance = get_motion_speed(settings, start + 1) * (double)(frame.index - start);
        g_array_append_val(plan, frame);
    }
    return plan;
}
