#include "timeline/overlay_track.h"

#include "timeline/ramp.h"
#include "util/limits.h"

#include <glib.h>

constexpr kf_decimal DEFAULT_FADE_SECONDS = KF_ONE / 2;

/* Two slides' texts would overprint each other, so each ends in the middle of a crossfade. An image
 * lasts as long as its slide is visible. */
static kf_trapezoid get_item_bounds(const kf_timeline *timeline, int item_index,
                                    kf_overlay_kind kind)
{
    const kf_timeline_item *item = &timeline->items[item_index];
    const bool crossfades_in = item_index > 0 && item->crossfades_in;
    const bool crossfades_out = item_index + 1 < timeline->item_count && item[1].crossfades_in;
    const kf_range frames = { item->first_frame, item->first_frame + item->frame_count - 1 };
    if (kind != KF_OVERLAY_IMAGE)
        return (kf_trapezoid){ frames, crossfades_in ? item->head_frame_count : 0,
                               crossfades_out ? item->tail_frame_count : 0 };
    return (kf_trapezoid){ .frames = {
                               frames.first - (crossfades_in ? item[-1].tail_frame_count : 0),
                               frames.last + (crossfades_out ? item[1].head_frame_count : 0) } };
}

static bool check_timing(const kf_timeline *timeline, const kf_overlay_options *options,
                         int64_t parent_frame_count, kf_error *err)
{
    const kf_interval during = options->during;
    const int64_t start = kf_seconds_to_frames(during.start, timeline->rate);
    const kf_decimal parent_seconds = kf_frames_to_seconds(parent_frame_count, timeline->rate);
    const kf_decimal seconds =
        (during.end == KF_UNSET ? parent_seconds : during.end) - during.start;
    const int fade_count = during.has_start == (during.end != KF_UNSET) ? 2 : 1;
    g_autofree char *name = kf_format_overlay_name(options);
    if (during.has_start && start >= parent_frame_count)
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: starts at %.9g s, but %s lasts %.6g s; give an earlier --during", name,
                       kf_decimal_to_double(during.start),
                       options->slide_index == KF_UNSET ? "the video" : "its slide",
                       kf_decimal_to_double(parent_seconds));
    if (during.end != KF_UNSET && kf_seconds_to_frames(during.end, timeline->rate) == start)
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: lasts %.9g s, which is less than a frame; give a longer --during", name,
                       kf_decimal_to_double(seconds));
    if (options->fade > seconds / fade_count)
        return kf_fail(
            err, KF_ERR_USAGE,
            "%s: lasts %.6g s, which is too short for %s of %.9g s; reduce --overlay-fade", name,
            kf_decimal_to_double(seconds), fade_count == 2 ? "two fades" : "a fade",
            kf_decimal_to_double(options->fade));
    return true;
}

/* `parent` is the frames of the slide or video, and `bounds` those in which it is visible. */
static kf_trapezoid get_requested_frames(const kf_overlay_options *options, kf_rate rate,
                                         kf_range parent, kf_range bounds)
{
    const kf_interval during = options->during;
    const bool has_end = during.end != KF_UNSET;
    /* Without --during, only an explicit --overlay-fade gives fades. */
    const bool fades_with_parent = !during.has_start && !has_end && options->fade > 0;
    const bool fades_in = during.has_start || fades_with_parent;
    const bool fades_out = has_end || fades_with_parent;
    const kf_range frames = { fades_in ? parent.first + kf_seconds_to_frames(during.start, rate)
                                       : bounds.first,
                              has_end ? parent.first + kf_seconds_to_frames(during.end, rate) - 1
                              : fades_out ? parent.last
                                          : bounds.last };
    /* At least one frame has the full level. */
    const int64_t max_fade_frame_count = fades_in && fades_out
                                             ? kf_range_get_count(frames) / 2
                                             : kf_range_get_count(frames) - fades_out;
    const int64_t fade_frame_count =
        MIN(kf_seconds_to_frames(options->fade == KF_UNSET ? DEFAULT_FADE_SECONDS : options->fade,
                                 rate),
            MIN(max_fade_frame_count, KF_MAX_FRAMES));
    return (kf_trapezoid){ frames, fades_in ? fade_frame_count : 0,
                           fades_out ? fade_frame_count : 0 };
}

/* Schedules `list`'s overlays from `first_index` that belong to `item_index`, or to the whole video
 * if that is KF_UNSET. */
static bool add_span(kf_timeline *timeline, kf_overlay_list list, int first_index, int item_index,
                     GArray *overlays, kf_error *err)
{
    kf_timeline_item *item = item_index == KF_UNSET ? nullptr : &timeline->items[item_index];
    kf_overlay_span *span = item ? &item->overlays : &timeline->global_overlays;
    const kf_range parent =
        item ? (kf_range){ item->first_frame, item->first_frame + item->frame_count - 1 }
             : (kf_range){ 0, timeline->frame_count - 1 };
    *span = (kf_overlay_span){ .first = (int)overlays->len };
    for (int i = first_index;
         i < list.count && list.items[i].slide_index == list.items[first_index].slide_index; i++) {
        const kf_overlay_options *options = &list.items[i];
        if (!check_timing(timeline, options, kf_range_get_count(parent), err))
            return false;
        const kf_trapezoid bounds = item ? get_item_bounds(timeline, item_index, options->kind)
                                         : (kf_trapezoid){ .frames = parent };
        const kf_overlay overlay = { .index = i,
                                     .opacity = options->opacity,
                                     .envelopes = { bounds,
                                                    get_requested_frames(options, timeline->rate,
                                                                         parent, bounds.frames) } };
        g_array_append_val(overlays, overlay);
        span->count++;
    }
    return true;
}

static bool contains_frame(kf_range range, int64_t frame_index)
{
    return frame_index >= range.first && frame_index <= range.last;
}

kf_range kf_overlay_get_frames(const kf_overlay *overlay)
{
    const kf_range a = overlay->envelopes[0].frames;
    const kf_range b = overlay->envelopes[1].frames;
    return (kf_range){ MAX(a.first, b.first), MIN(a.last, b.last) };
}

static int compare_events(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* An event is twice a frame index, plus 1 if an overlay starts there, so that ends sort first. */
static bool check_visible_count(const kf_timeline *timeline, guint overlay_count, kf_error *err)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < overlay_count; i++) {
        const kf_range frames = kf_overlay_get_frames(&timeline->overlays[i]);
        g_array_append_vals(events, (int64_t[]){ 2 * frames.first + 1, 2 * (frames.last + 1) }, 2);
    }
    g_array_sort(events, compare_events);
    int visible_count = 0;
    for (guint i = 0; i < events->len; i++) {
        const int64_t event = g_array_index(events, int64_t, i);
        visible_count += event % 2 ? 1 : -1;
        if (visible_count > KF_MAX_SCENE_OVERLAYS)
            return kf_fail(err, KF_ERR_USAGE,
                           "more than %d overlays, texts and captions are visible at %.6g s; "
                           "separate them with --during, or merge them into one image",
                           KF_MAX_SCENE_OVERLAYS,
                           kf_timeline_frames_to_seconds(timeline, MAX(event / 2, 0)));
    }
    return true;
}

bool kf_timeline_add_overlays(kf_timeline *timeline, kf_overlay_list list, kf_error *err)
{
    /* By slide index + 1, so that the whole video is entry 0. */
    g_autofree int *first_indices = g_new0(int, (size_t)timeline->item_count + 1);
    for (int i = 0; i <= timeline->item_count; i++)
        first_indices[i] = list.count;
    for (int i = list.count - 1; i >= 0; i--)
        first_indices[list.items[i].slide_index + 1] = i;
    GArray *overlays = g_array_new(false, false, sizeof(kf_overlay));
    bool ok = add_span(timeline, list, first_indices[0], KF_UNSET, overlays, err);
    for (int i = 0; ok && i < timeline->item_count; i++)
        ok = add_span(timeline, list, first_indices[timeline->items[i].slide_index + 1], i,
                      overlays, err);
    const guint overlay_count = overlays->len;
    timeline->overlays = (void *)g_array_free(overlays, false);
    return ok && check_visible_count(timeline, overlay_count, err);
}

/* Returns the fade-in, the constant part or the fade-out, or all frames before or after those. */
static kf_range find_trapezoid_part(kf_trapezoid trapezoid, int64_t frame_index, bool *is_fade)
{
    const kf_range frames = trapezoid.frames;
    const int64_t starts[] = { INT64_MIN,
                               frames.first,
                               frames.first + trapezoid.fade_in_frame_count,
                               frames.last + 1 - trapezoid.fade_out_frame_count,
                               frames.last + 1,
                               INT64_MAX };
    int part = 0;
    while (frame_index >= starts[part + 1])
        part++;
    *is_fade = part % 2;
    return (kf_range){ starts[part], starts[part + 1] - 1 };
}

static int get_overlay_level(const kf_timeline *timeline, const kf_overlay *overlay,
                             int64_t frame_index)
{
    if (!contains_frame(kf_overlay_get_frames(overlay), frame_index))
        return 0;
    int level = (int)kf_divide_rounded((kf_int128)timeline->full_level * overlay->opacity, KF_ONE);
    for (size_t i = 0; i < G_N_ELEMENTS(overlay->envelopes); i++) {
        const kf_trapezoid envelope = overlay->envelopes[i];
        bool is_fade = false;
        const kf_ramp ramp = { .frames = find_trapezoid_part(envelope, frame_index, &is_fade),
                               .ease = timeline->ease,
                               .is_decreasing = frame_index >= envelope.frames.first +
                                                                   envelope.fade_in_frame_count,
                               .full_level = timeline->full_level,
                               .opacity = overlay->opacity };
        if (is_fade)
            level = MIN(level, kf_ramp_get_level(ramp, frame_index));
    }
    return level;
}

void kf_add_visible_overlays(const kf_timeline *timeline, kf_overlay_span span, int64_t frame_index,
                             kf_attachment attachment, kf_scene *scene)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        const int level = get_overlay_level(timeline, &timeline->overlays[i], frame_index);
        if (level > 0)
            scene->overlays[scene->overlay_count++] =
                (kf_scene_overlay){ timeline->overlays[i].index, (uint16_t)level, attachment };
    }
}

void kf_split_segment_at_overlays(const kf_timeline *timeline, kf_overlay_span span,
                                  int64_t frame_index, kf_segment *segment)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        const kf_overlay *overlay = &timeline->overlays[i];
        const kf_range visible = kf_overlay_get_frames(overlay);
        const bool is_visible = contains_frame(visible, frame_index);
        for (size_t j = 0; j < G_N_ELEMENTS(overlay->envelopes); j++) {
            bool is_fade = false;
            const kf_range part = find_trapezoid_part(
                is_visible ? overlay->envelopes[j] : (kf_trapezoid){ .frames = visible },
                frame_index, &is_fade);
            segment->frames = (kf_range){ MAX(segment->frames.first, part.first),
                                          MIN(segment->frames.last, part.last) };
            segment->is_hold &= !is_fade;
            if (is_fade && segment->kind == KF_SEGMENT_STILL)
                segment->kind = KF_SEGMENT_LINEAR;
        }
    }
}
