#include "plan/chunk_plan.h"

/* A key frame costs a whole picture, but players seek slowly without one. */
static int64_t get_max_chunk_length(const kf_timeline *timeline)
{
    constexpr int64_t MAX_SECONDS = 10;
    return MAX(MAX_SECONDS * timeline->rate.num / timeline->rate.den, 2 * KF_MIN_CHUNK_FRAMES);
}

static bool shows_clip(const kf_timeline *timeline, int64_t frame_index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    return timeline->items[scene.from.item_index].playback == KF_PLAYBACK_CLIP ||
           (kf_scene_is_crossfade(scene) &&
            timeline->items[scene.to.item_index].playback == KF_PLAYBACK_CLIP);
}

/* The moving segment, or else the static run, at the start of `range`. */
static kf_chunk get_first_run(const kf_timeline *timeline, kf_range range)
{
    const kf_segment segment = kf_timeline_get_segment(timeline, range.first);
    if (segment.kind != KF_SEGMENT_MOVING)
        return (kf_chunk){ .frames = kf_timeline_get_static_run(timeline, range) };
    const bool is_video =
        shows_clip(timeline, segment.frames.first) || shows_clip(timeline, segment.frames.last);
    return (kf_chunk){ .frames = { range.first, MIN(segment.frames.last, range.last) },
                       .content = is_video ? KF_CONTENT_VIDEO : KF_CONTENT_MOTION };
}

/* Extends the last chunk if the content is equal or `forces_merge`, unless either has repeats. */
static void append_chunk(GArray *chunks, kf_chunk next, bool forces_merge)
{
    kf_chunk *last = chunks->len ? &g_array_index(chunks, kf_chunk, chunks->len - 1) : nullptr;
    if (last && !last->repeat_count && !next.repeat_count &&
        (forces_merge || last->content == next.content)) {
        last->frames.last = next.frames.last;
        last->content = MAX(last->content, next.content);
    } else {
        g_array_append_val(chunks, next);
    }
}

/* Leaves a few frames at each end, so that the chunks beside the repeats are never too short. */
static void append_hold(GArray *chunks, kf_range hold, int64_t length)
{
    const int64_t first = hold.first + (chunks->len ? KF_MIN_CHUNK_FRAMES : 0);
    const int64_t play_count = (hold.last + 1 - KF_MIN_CHUNK_FRAMES - first) / length;
    if (play_count > 1) {
        if (first > hold.first)
            append_chunk(chunks, (kf_chunk){ .frames = { hold.first, first - 1 } }, false);
        append_chunk(
            chunks,
            (kf_chunk){ .frames = { first, first + length - 1 }, .repeat_count = play_count - 1 },
            false);
        hold.first = first + play_count * length;
    }
    append_chunk(chunks, (kf_chunk){ .frames = hold }, false);
}

static GArray *split_by_content(const kf_timeline *timeline, kf_range range)
{
    GArray *chunks = g_array_new(false, false, sizeof(kf_chunk));
    while (range.first <= range.last) {
        const kf_chunk run = get_first_run(timeline, range);
        if (run.content == KF_CONTENT_STILLS)
            append_hold(chunks, run.frames, get_max_chunk_length(timeline));
        else
            append_chunk(chunks, run, false);
        range.first = run.frames.last + 1;
    }
    return chunks;
}

/* A short hold beside a wipe is not worth two more key frames. */
static bool is_too_short(const kf_timeline *timeline, kf_chunk chunk, kf_content neighbor)
{
    const bool is_pause = chunk.content == KF_CONTENT_STILLS && neighbor == KF_CONTENT_MOTION;
    return kf_range_get_count(chunk.frames) <
           (is_pause ? get_max_chunk_length(timeline) : KF_MIN_CHUNK_FRAMES);
}

static GArray *merge_short_chunks(const kf_timeline *timeline, const GArray *runs)
{
    GArray *chunks = g_array_new(false, false, sizeof(kf_chunk));
    for (guint i = 0; i < runs->len; i++) {
        const kf_chunk next = g_array_index(runs, kf_chunk, i);
        const kf_chunk last = i ? g_array_index(chunks, kf_chunk, chunks->len - 1) : next;
        append_chunk(chunks, next,
                     is_too_short(timeline, last, next.content) ||
                         is_too_short(timeline, next, last.content));
    }
    return chunks;
}

/* After a cut or a dip, a new picture must be loaded and encoded anyway. Within a crossfade there
 * would be two. */
static int64_t find_cheapest_start(const kf_timeline *timeline, int64_t target, kf_range allowed)
{
    const int index = kf_timeline_get_scene(timeline, target).from.item_index;
    for (int i = index; i <= index + 1 && i < timeline->item_count; i++) {
        const kf_timeline_item *item = &timeline->items[i];
        if (!item->crossfades_in && item->first_frame >= allowed.first &&
            item->first_frame <= allowed.last)
            return item->first_frame;
    }
    const kf_segment segment = kf_timeline_get_segment(timeline, target);
    return !segment.is_hold && segment.frames.last <= allowed.last ? segment.frames.last : target;
}

/* The parts are nearly equal, so that those that run in parallel end together. */
static void append_split_chunk(GArray *chunks, const kf_timeline *timeline, kf_chunk rest)
{
    const int64_t max_length = get_max_chunk_length(timeline);
    for (int64_t count = (kf_range_get_count(rest.frames) + max_length - 1) / max_length; count > 1;
         count--) {
        const int64_t first = rest.frames.first;
        const int64_t length = (kf_range_get_count(rest.frames) + count - 1) / count;
        const int64_t tolerance = MAX(length - 1 - KF_MIN_CHUNK_FRAMES, 0) / 6;
        const kf_range allowed = { MAX(first + length - tolerance,
                                       rest.frames.last + 1 - (count - 1) * max_length),
                                   first + MIN(length + tolerance, max_length) };
        rest.frames.first = find_cheapest_start(timeline, first + length, allowed);
        const kf_chunk part = { .frames = { first, rest.frames.first - 1 },
                                .content = rest.content };
        g_array_append_val(chunks, part);
    }
    g_array_append_val(chunks, rest);
}

void kf_plan_chunks(const kf_timeline *timeline, kf_range range, GArray *chunks)
{
    g_autoptr(GArray) runs = split_by_content(timeline, range);
    g_autoptr(GArray) merged = merge_short_chunks(timeline, runs);
    for (guint i = 0; i < merged->len; i++)
        append_split_chunk(chunks, timeline, g_array_index(merged, kf_chunk, i));
}
