/* Builds a timeline: creates an item per slide, and assigns frames to fades and transitions. */
#include "timeline/durations.h"

#include <glib.h>

constexpr kf_decimal DEFAULT_TRANSITION_SECONDS = KF_ONE;

typedef enum boundary_kind { FADE, CROSSFADE, DIP } boundary_kind;

/* The fade or transition before a slide, or after the last one. A fade lies within one item, and a
 * transition has one half in each of two. */
typedef struct slide_boundary {
    boundary_kind kind;
    kf_decimal seconds; /* KF_UNSET selects the default, which may be shortened to fit */
    int wipe;
} slide_boundary;

/* Durations are validated in seconds, as the user gave them, so that rounding to frames never
 * makes valid durations an error. */
typedef struct timeline_builder {
    const kf_schedule *schedule;
    kf_timeline *timeline;
    int slide_count;
    bool *lasts_for_clip;               /* per slide */
    kf_decimal *durations;              /* per slide; if it lasts for its clip, the clip's length */
    kf_decimal *max_transition_seconds; /* per slide, the longest default that fits */
    slide_boundary *boundaries;         /* slide_count + 1 entries */
} timeline_builder;

static int intern_wipe(kf_timeline *timeline, const char *wipe)
{
    if (!wipe)
        return KF_NO_WIPE;
    int index = 0;
    while (timeline->wipes[index] && strcmp(timeline->wipes[index], wipe) != 0)
        index++;
    timeline->wipes[index] = wipe;
    return index;
}

static bool has_fade_durations(const kf_timing *timing)
{
    return timing->fade_in != KF_UNSET || timing->fade_out != KF_UNSET;
}

/* The fade of a single image spans the video, unless the duration comes from audio or it loops. */
static bool fade_spans_video(const kf_schedule *schedule)
{
    const kf_timing *timing = schedule->timing;
    const kf_slide_timing *entry = schedule->slide_timings;
    return schedule->slide_count == 1 && entry->slide->path &&
           entry->playback != KF_PLAYBACK_CLIP && !has_fade_durations(timing) &&
           !((schedule->is_duration_from_audio || timing->loop) && timing->fade == KF_FADE_DEFAULT);
}

static void choose_end_fades(const kf_schedule *schedule, kf_decimal *opening, kf_decimal *closing)
{
    const kf_timing *timing = schedule->timing;
    if (has_fade_durations(timing)) {
        *opening = MAX(timing->fade_in, 0);
        *closing = MAX(timing->fade_out, 0);
        return;
    }
    const kf_fade default_fade = timing->loop                 ? KF_FADE_NONE
                                 : fade_spans_video(schedule) ? KF_FADE_IN
                                                              : KF_FADE_IN_OUT;
    const kf_fade fade = timing->fade == KF_FADE_DEFAULT ? default_fade : timing->fade;
    *opening = fade == KF_FADE_IN || fade == KF_FADE_IN_OUT ? KF_UNSET : 0;
    *closing = fade == KF_FADE_OUT || fade == KF_FADE_IN_OUT ? KF_UNSET : 0;
}

static void choose_boundaries(const timeline_builder *builder)
{
    const kf_schedule *schedule = builder->schedule;
    kf_timeline *timeline = builder->timeline;
    for (int i = 0; i < builder->slide_count; i++) {
        const kf_transition *requested = &schedule->slide_timings[i].slide->transition;
        const int wipe = intern_wipe(timeline, requested->wipe);
        builder->boundaries[i] = requested->dip != KF_UNSET
                                     ? (slide_boundary){ DIP, requested->dip, wipe }
                                     : (slide_boundary){ CROSSFADE, requested->crossfade, wipe };
    }
    kf_decimal opening = 0;
    kf_decimal closing = 0;
    choose_end_fades(schedule, &opening, &closing);
    /* A single still has nothing to crossfade into. */
    const bool has_transition = builder->slide_count > 1 ||
                                schedule->slide_timings->playback != KF_PLAYBACK_STILL ||
                                builder->boundaries[0].kind == DIP;
    timeline->loops = schedule->timing->loop && opening == 0 && closing == 0 && has_transition;
    if (timeline->loops) {
        builder->boundaries[builder->slide_count] = builder->boundaries[0];
    } else {
        builder->boundaries[0] = (slide_boundary){ FADE, opening, builder->boundaries[0].wipe };
        builder->boundaries[builder->slide_count] =
            (slide_boundary){ FADE, closing, intern_wipe(timeline, schedule->closing_wipe) };
    }
}

static const char *get_boundary_name(slide_boundary boundary, const char *fade_name)
{
    return boundary.kind == FADE  ? fade_name
           : boundary.kind == DIP ? "half a dip"
                                  : "half a crossfade";
}

/* How many halves of a boundary's duration a slide must have time for. */
static int count_halves(const timeline_builder *builder, int slide_index, slide_boundary boundary)
{
    return boundary.kind == FADE ||
                   (boundary.kind == CROSSFADE && builder->lasts_for_clip[slide_index])
               ? 2
               : 1;
}

/* The longest duration to which a clip's specified transitions must be limited, or INT64_MAX if
 * they fit or if its fades alone are too long. */
static kf_decimal get_transition_limit(const timeline_builder *builder, int slide_index)
{
    kf_decimal available_halves = 2 * builder->durations[slide_index];
    kf_decimal specified_halves[2] = { 0, 0 };
    int half_counts[2] = { 0, 0 };
    for (int end = 0; end < 2; end++) {
        const slide_boundary boundary = builder->boundaries[slide_index + end];
        if (boundary.kind == FADE) {
            available_halves -= 2 * MAX(boundary.seconds, 0);
        } else if (boundary.seconds > 0) {
            half_counts[end] = count_halves(builder, slide_index, boundary);
            specified_halves[end] = boundary.seconds * half_counts[end];
        }
    }
    if (available_halves < 0 || specified_halves[0] + specified_halves[1] <= available_halves)
        return INT64_MAX;
    kf_decimal limit = available_halves / (half_counts[0] + half_counts[1]);
    for (int end = 0; end < 2; end++) {
        if (half_counts[end])
            limit = MAX(limit, (available_halves - specified_halves[!end]) / half_counts[end]);
    }
    return limit;
}

/* Reports the clip with the lowest limit, so that the suggested duration fits every clip. */
static bool check_clip_transitions(const timeline_builder *builder, kf_error *err)
{
    kf_decimal limit = INT64_MAX;
    int index = 0;
    for (int i = 0; i < builder->slide_count; i++) {
        if (builder->lasts_for_clip[i] && get_transition_limit(builder, i) < limit) {
            limit = get_transition_limit(builder, i);
            index = i;
        }
    }
    if (limit == INT64_MAX)
        return true;
    const slide_boundary *ends = &builder->boundaries[index];
    const slide_boundary boundary = ends[ends[0].kind == FADE || ends[0].seconds <= limit];
    return kf_fail(err, KF_ERR_USAGE,
                   "--%s %.9g: is too long for %s (slide %d), which lasts %.6g s; "
                   "the longest possible is %.9g",
                   boundary.kind == DIP ? "dip" : "crossfade",
                   kf_decimal_to_double(boundary.seconds),
                   builder->schedule->slide_timings[index].slide->path, index + 1,
                   kf_decimal_to_double(builder->durations[index]),
                   kf_decimal_to_double(limit - limit % (KF_ONE / 1000)));
}

static bool compute_max_transition(const timeline_builder *builder, int slide_index, kf_error *err)
{
    const slide_boundary *ends = &builder->boundaries[slide_index];
    /* Durations are doubled here, so that half a transition is an integer. */
    kf_decimal specified_halves[2] = { 0, 0 };
    int default_halves = 0;
    for (int end = 0; end < 2; end++) {
        const int half_count = count_halves(builder, slide_index, ends[end]);
        if (ends[end].seconds == KF_UNSET)
            default_halves += half_count;
        else
            specified_halves[end] = ends[end].seconds * half_count;
    }
    const kf_decimal remaining_halves =
        2 * builder->durations[slide_index] - specified_halves[0] - specified_halves[1];
    if (remaining_halves < 0)
        return kf_fail(
            err, KF_ERR_USAGE,
            "%s %.9g s + %s %.9g s = %.9g s, but %s %d lasts %.9g s; "
            "shorten them or increase its duration",
            get_boundary_name(ends[0], "fade-in"), kf_decimal_to_double(specified_halves[0]) / 2,
            get_boundary_name(ends[1], "fade-out"), kf_decimal_to_double(specified_halves[1]) / 2,
            kf_decimal_to_double(specified_halves[0] + specified_halves[1]) / 2,
            builder->schedule->slide_timings[slide_index].playback == KF_PLAYBACK_CLIP ? "clip"
                                                                                       : "picture",
            slide_index + 1, kf_decimal_to_double(builder->durations[slide_index]));
    builder->max_transition_seconds[slide_index] =
        default_halves ? MIN(remaining_halves / default_halves, DEFAULT_TRANSITION_SECONDS) : 0;
    return true;
}

/* Never lengthens a head or a tail. */
static void limit_boundary_frames(const timeline_builder *builder, int index)
{
    const slide_boundary boundary = builder->boundaries[index];
    const int previous = (index + builder->slide_count - 1) % builder->slide_count;
    const int next = index % builder->slide_count;
    const bool has_tail = boundary.kind != FADE || index > 0;
    const bool has_head = boundary.kind != FADE || index == 0;
    const kf_decimal default_seconds =
        MIN(builder->max_transition_seconds[has_tail ? previous : next],
            builder->max_transition_seconds[has_head ? next : previous]);
    const int64_t frame_count = kf_seconds_to_frames(
        boundary.seconds == KF_UNSET ? default_seconds : boundary.seconds, builder->timeline->rate);
    const int64_t tail_frame_count = !has_tail ? 0 : has_head ? frame_count / 2 : frame_count;
    kf_timeline_item *items = builder->timeline->items;
    if (has_tail) {
        items[previous].tail_frame_count = MIN(items[previous].tail_frame_count, tail_frame_count);
        items[previous].tail_wipe = boundary.wipe;
    }
    if (has_head) {
        items[next].head_frame_count =
            MIN(items[next].head_frame_count, frame_count - tail_frame_count);
        items[next].head_wipe = boundary.wipe;
        items[next].crossfades_in = boundary.kind == CROSSFADE;
    }
}

static void extend_fades_over_video(const timeline_builder *builder)
{
    kf_timeline_item *item = builder->timeline->items;
    const bool has_closing_fade = builder->boundaries[1].seconds == KF_UNSET;
    if (builder->boundaries[0].seconds == KF_UNSET)
        item->head_frame_count = has_closing_fade ? (item->frame_count + 1) / 2 : item->frame_count;
    if (has_closing_fade)
        item->tail_frame_count = item->frame_count - item->head_frame_count;
}

static bool assign_transition_frames(const timeline_builder *builder, kf_error *err)
{
    for (int i = 0; i < builder->slide_count; i++) {
        if (!compute_max_transition(builder, i, err))
            return false;
    }
    for (int i = 0; i <= builder->slide_count; i++)
        limit_boundary_frames(builder, i);
    if (fade_spans_video(builder->schedule))
        extend_fades_over_video(builder);
    /* Rounding can exceed an item's frame_count by one; the tail is shortened first. */
    kf_timeline_item *items = builder->timeline->items;
    for (kf_timeline_item *item = items; item < items + builder->slide_count; item++) {
        item->head_frame_count = MIN(item->head_frame_count, item->frame_count);
        item->tail_frame_count =
            MIN(item->tail_frame_count, item->frame_count - item->head_frame_count);
    }
    return true;
}

/* Gives each boundary the most frames that the clips allow, as no other duration is known yet. */
static bool estimate_transition_frames(const timeline_builder *builder, kf_error *err)
{
    for (int i = 0; i < builder->slide_count; i++) {
        kf_timeline_item *item = &builder->timeline->items[i];
        item->head_frame_count = item->tail_frame_count = INT64_MAX;
        builder->lasts_for_clip[i] = kf_slide_lasts_for_clip(builder->schedule, i);
        builder->durations[i] = builder->schedule->slide_timings[i].clip_seconds;
        builder->max_transition_seconds[i] = DEFAULT_TRANSITION_SECONDS;
    }
    if (!check_clip_transitions(builder, err))
        return false;
    for (int i = 0; i < builder->slide_count; i++) {
        if (builder->lasts_for_clip[i] && !compute_max_transition(builder, i, err))
            return false;
    }
    for (int i = 0; i <= builder->slide_count; i++)
        limit_boundary_frames(builder, i);
    return true;
}

static int64_t sum_clip_overlaps(const timeline_builder *builder)
{
    int64_t frame_count = 0;
    for (int i = 0; i < builder->slide_count; i++) {
        const kf_overlap overlap = kf_get_item_overlap(builder->timeline, i);
        if (builder->lasts_for_clip[i])
            frame_count += overlap.lead_frame_count + overlap.trail_frame_count;
    }
    return frame_count;
}

/* A clip's duration depends on its crossfades, which are shortened to fit the durations. They only
 * ever get shorter, so the iteration ends. */
static bool assign_frames(const timeline_builder *builder, kf_error *err)
{
    if (!estimate_transition_frames(builder, err))
        return false;
    for (int64_t overlap_sum = -1; overlap_sum != sum_clip_overlaps(builder);) {
        overlap_sum = sum_clip_overlaps(builder);
        if (!kf_assign_durations(builder->schedule, builder->timeline, builder->durations, err) ||
            !assign_transition_frames(builder, err))
            return false;
    }
    return true;
}

static bool has_skipped_transition(const timeline_builder *builder)
{
    const kf_timeline_item *items = builder->timeline->items;
    for (int i = 0; i <= builder->slide_count; i++) {
        const slide_boundary boundary = builder->boundaries[i];
        const int64_t head_frame_count =
            boundary.kind != FADE || i == 0 ? items[i % builder->slide_count].head_frame_count : 0;
        const int64_t tail_frame_count =
            boundary.kind != FADE || i > 0
                ? items[(i + builder->slide_count - 1) % builder->slide_count].tail_frame_count
                : 0;
        /* A default transition may be shortened to a cut. */
        const bool is_requested =
            boundary.seconds > 0 || (boundary.seconds == KF_UNSET && boundary.kind == FADE);
        /* The last frame of a fade-in is the unmodified image. */
        const int min_frame_count = boundary.kind == FADE && i == 0 && boundary.seconds > 0 ? 2 : 1;
        if (is_requested && head_frame_count + tail_frame_count < min_frame_count)
            return true;
    }
    return false;
}

static void init_item_sources(const timeline_builder *builder)
{
    kf_timeline_item *items = builder->timeline->items;
    for (int i = 0; i < builder->slide_count; i++) {
        const kf_slide_timing *entry = &builder->schedule->slide_timings[i];
        kf_timeline_item *item = &items[i];
        item->slide_index = i;
        item->playback = entry->playback;
        if (builder->schedule->prefers_repeats &&
            MAX(item->head_frame_count, item->tail_frame_count) > UINT8_MAX)
            builder->timeline->full_level = UINT8_MAX;
        item->source_frame_count = 1;
        if (entry->playback == KF_PLAYBACK_STILL)
            continue;
        const kf_overlap overlap = kf_get_item_overlap(builder->timeline, i);
        item->lead_frame_count = overlap.lead_frame_count;
        item->source_frame_count =
            overlap.lead_frame_count + item->frame_count + overlap.trail_frame_count;
        if (entry->playback == KF_PLAYBACK_CLIP) {
            const int64_t clip_frame_count =
                kf_seconds_to_frames(entry->clip_seconds, builder->timeline->rate);
            item->source_frame_count = CLAMP(clip_frame_count, 1, item->source_frame_count);
        }
    }
}

/* Copies the last item before the first, and the first after the last. The video starts after the
 * first item's head, so that frame 0 is a usable poster frame, except in a dip into a clip. */
static void add_loop_items(kf_timeline *timeline)
{
    const int slide_count = timeline->item_count;
    kf_timeline_item *items = timeline->items;
    const int64_t start =
        items->playback == KF_PLAYBACK_CLIP && !items->crossfades_in ? 0 : items->head_frame_count;
    memmove(items + 1, items, (size_t)slide_count * sizeof *items);
    items[0] = items[slide_count];
    items[0].first_frame -= timeline->frame_count;
    items[slide_count + 1] = items[1];
    items[slide_count + 1].first_frame += timeline->frame_count;
    timeline->item_count += 2;
    for (int i = 0; i < timeline->item_count; i++)
        items[i].first_frame -= start;
}

bool kf_timeline_init(kf_timeline *timeline, const kf_schedule *schedule, kf_error *err)
{
    const kf_timing *timing = schedule->timing;
    const size_t slide_count = (size_t)schedule->slide_count;
    *timeline = (kf_timeline){ .rate = timing->rate,
                               .full_level = schedule->full_level,
                               .ease = timing->ease,
                               .opacity = timing->opacity,
                               .items = g_new0(kf_timeline_item, slide_count + 2),
                               .item_count = schedule->slide_count,
                               .wipes = g_new0(const char *, slide_count + 2) };
    g_autofree bool *lasts_for_clip = g_new0(bool, slide_count);
    g_autofree kf_decimal *durations = g_new0(kf_decimal, slide_count);
    g_autofree kf_decimal *max_transition_seconds = g_new0(kf_decimal, slide_count);
    g_autofree slide_boundary *boundaries = g_new0(slide_boundary, slide_count + 1);
    const timeline_builder builder = { .schedule = schedule,
                                       .timeline = timeline,
                                       .slide_count = schedule->slide_count,
                                       .lasts_for_clip = lasts_for_clip,
                                       .durations = durations,
                                       .max_transition_seconds = max_transition_seconds,
                                       .boundaries = boundaries };
    choose_boundaries(&builder);
    if (!assign_frames(&builder, err))
        return false;
    timeline->has_skipped_transition = has_skipped_transition(&builder);
    init_item_sources(&builder);
    if (timeline->loops) {
        add_loop_items(timeline);
    } else {
        timeline->opening_frame_count = timeline->items[0].head_frame_count;
        timeline->closing_frame_count = timeline->items[slide_count - 1].tail_frame_count;
    }
    return true;
}

void kf_timeline_release(kf_timeline *timeline)
{
    g_free(timeline->items);
    g_free(timeline->overlays);
    g_free(timeline->wipes);
    *timeline = (kf_timeline){ 0 };
}
