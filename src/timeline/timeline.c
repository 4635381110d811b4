#include "timeline/timeline.h"

#include "timeline/overlay_track.h"
#include "timeline/ramp.h"

#include <glib.h>
#include <inttypes.h>

typedef enum item_phase_kind { HOLD, FADE_IN, FADE_OUT, CROSSFADE } item_phase_kind;

typedef struct item_phase {
    item_phase_kind kind;
    int item_index; /* of a crossfade, the outgoing item */
    kf_range range;
    int wipe;
} item_phase;

static int find_item(const kf_timeline *timeline, int64_t frame_index)
{
    int low = 0;
    for (int high = timeline->item_count - 1; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (timeline->items[middle].first_frame <= frame_index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static item_phase get_crossfade_phase(const kf_timeline *timeline, int index)
{
    const kf_timeline_item *next = &timeline->items[index + 1];
    return (item_phase){ CROSSFADE,
                         index,
                         { next->first_frame - timeline->items[index].tail_frame_count,
                           next->first_frame + next->head_frame_count - 1 },
                         next->head_wipe };
}

static item_phase find_phase(const kf_timeline *timeline, int64_t frame_index)
{
    const int index = find_item(timeline, frame_index);
    const kf_timeline_item *item = &timeline->items[index];
    const int64_t end = item->first_frame + item->frame_count;
    const kf_range hold = { item->first_frame + item->head_frame_count,
                            end - item->tail_frame_count - 1 };
    if (frame_index < hold.first)
        return item->crossfades_in
                   ? get_crossfade_phase(timeline, index - 1)
                   : (item_phase){
                         FADE_IN, index, { item->first_frame, hold.first - 1 }, item->head_wipe
                     };
    if (frame_index > hold.last)
        return index + 1 < timeline->item_count && item[1].crossfades_in
                   ? get_crossfade_phase(timeline, index)
                   : (item_phase){ FADE_OUT, index, { hold.last + 1, end - 1 }, item->tail_wipe };
    return (item_phase){ HOLD, index, hold, KF_NO_WIPE };
}

static int get_level(const kf_timeline *timeline, item_phase phase, int64_t frame_index)
{
    const bool is_opaque = phase.kind == CROSSFADE || phase.wipe != KF_NO_WIPE;
    return kf_ramp_get_level((kf_ramp){ .frames = phase.range,
                                        .ease = timeline->ease,
                                        .is_decreasing = phase.kind == FADE_IN,
                                        .full_level = timeline->full_level,
                                        .opacity = is_opaque ? KF_ONE : timeline->opacity },
                             frame_index);
}

static kf_layer get_layer(const kf_timeline *timeline, int index, int64_t frame_index)
{
    const kf_timeline_item *item = &timeline->items[index];
    const int64_t source_index = frame_index - item->first_frame + item->lead_frame_count;
    return (kf_layer){ index, CLAMP(source_index, 0, item->source_frame_count - 1) };
}

/* The overlays of the whole video are above a transition, and under the opening and closing fades.
 */
static void add_overlays(const kf_timeline *timeline, int64_t frame_index, kf_scene *scene)
{
    const bool is_transition = scene->level > 0 && frame_index >= timeline->opening_frame_count &&
                               frame_index < timeline->frame_count - timeline->closing_frame_count;
    kf_add_visible_overlays(timeline, timeline->items[scene->from.item_index].overlays, frame_index,
                            KF_ATTACHMENT_FROM, scene);
    if (kf_scene_is_crossfade(*scene))
        kf_add_visible_overlays(timeline, timeline->items[scene->to.item_index].overlays,
                                frame_index, KF_ATTACHMENT_TO, scene);
    kf_add_visible_overlays(timeline, timeline->global_overlays, frame_index,
                            is_transition ? KF_ATTACHMENT_NONE : KF_ATTACHMENT_FROM, scene);
}

kf_scene kf_timeline_get_scene(const kf_timeline *timeline, int64_t frame_index)
{
    const item_phase phase = find_phase(timeline, frame_index);
    const int level = phase.kind == HOLD ? 0 : get_level(timeline, phase, frame_index);
    kf_scene scene = { .from = get_layer(timeline, phase.item_index, frame_index),
                       .to = { .item_index = KF_COLOR_LAYER },
                       .wipe = KF_NO_WIPE };
    if (level == timeline->full_level) {
        if (phase.kind == CROSSFADE)
            scene.from = get_layer(timeline, phase.item_index + 1, frame_index);
        else
            scene.level = kf_timeline_get_max_level(timeline);
    } else if (level > 0) {
        if (phase.kind == CROSSFADE)
            scene.to = get_layer(timeline, phase.item_index + 1, frame_index);
        scene.level = level;
        scene.wipe = phase.wipe;
        scene.is_wipe_inverted = phase.kind == FADE_IN && phase.wipe != KF_NO_WIPE;
    }
    add_overlays(timeline, frame_index, &scene);
    return scene;
}

bool kf_timeline_is_passthrough(const kf_timeline *timeline, int64_t frame_index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    return scene.level == 0 && scene.overlay_count == 0;
}

static bool source_advances(const kf_timeline *timeline, int item_index, kf_range range)
{
    return get_layer(timeline, item_index, range.first).frame_index !=
           get_layer(timeline, item_index, range.last).frame_index;
}

static kf_segment get_layer_segment(const kf_timeline *timeline, item_phase phase,
                                    int64_t frame_index)
{
    kf_range range = { MAX(phase.range.first, 0),
                       MIN(phase.range.last, timeline->frame_count - 1) };
    if (phase.kind != HOLD) {
        const bool has_motion =
            phase.wipe != KF_NO_WIPE || source_advances(timeline, phase.item_index, range) ||
            (phase.kind == CROSSFADE && source_advances(timeline, phase.item_index + 1, range));
        return (kf_segment){ has_motion ? KF_SEGMENT_MOVING : KF_SEGMENT_LINEAR, range, false };
    }
    const kf_timeline_item *item = &timeline->items[phase.item_index];
    const int64_t source_end =
        item->first_frame - item->lead_frame_count + item->source_frame_count;
    if (item->source_frame_count > 1 && frame_index < source_end)
        return (kf_segment){ KF_SEGMENT_MOVING,
                             { range.first, MIN(range.last, source_end - 1) },
                             true };
    range.first = item->source_frame_count > 1 ? MAX(range.first, source_end) : range.first;
    return (kf_segment){ KF_SEGMENT_STILL, range, true };
}

kf_segment kf_timeline_get_segment(const kf_timeline *timeline, int64_t frame_index)
{
    const item_phase phase = find_phase(timeline, frame_index);
    kf_segment segment = get_layer_segment(timeline, phase, frame_index);
    for (int i = phase.item_index; i <= phase.item_index + (phase.kind == CROSSFADE); i++)
        kf_split_segment_at_overlays(timeline, timeline->items[i].overlays, frame_index, &segment);
    kf_split_segment_at_overlays(timeline, timeline->global_overlays, frame_index, &segment);
    return segment;
}

kf_range kf_timeline_get_static_run(const kf_timeline *timeline, kf_range range)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, range.first);
    int64_t next = range.first + 1;
    while (next <= range.last && kf_scene_equal(kf_timeline_get_scene(timeline, next), scene)) {
        const kf_segment segment = kf_timeline_get_segment(timeline, next);
        next = segment.kind == KF_SEGMENT_STILL ? segment.frames.last + 1 : next + 1;
    }
    return (kf_range){ range.first, MIN(next - 1, range.last) };
}

bool kf_timeline_resolve_range(const kf_timeline *timeline, kf_range requested, kf_range *range,
                               kf_error *err)
{
    const int64_t last = timeline->frame_count - 1;
    *range = (kf_range){ requested.first == KF_LAST_FRAME ? last : requested.first,
                         requested.last == KF_LAST_FRAME ? last : requested.last };
    if (range->first > last || range->last > last)
        return kf_fail(err, KF_ERR_USAGE,
                       "--frames: frame %" PRId64 " is out of range; choose from 0 to %" PRId64,
                       MAX(range->first, range->last), last);
    return true;
}

double kf_timeline_frames_to_seconds(const kf_timeline *timeline, int64_t frame_count)
{
    return (double)(frame_count * timeline->rate.den) / timeline->rate.num;
}

double kf_timeline_get_visibility(const kf_timeline *timeline, int64_t frame_index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    const bool is_uniform_fade = !kf_scene_is_crossfade(scene) && scene.wipe == KF_NO_WIPE;
    return is_uniform_fade ? 1 - (double)scene.level / timeline->full_level : 1;
}
