#include "timeline/durations.h"

#include "util/limits.h"

#include <glib.h>
#include <inttypes.h>

constexpr kf_decimal DEFAULT_SLIDE_SECONDS = 5 * KF_ONE;

/* A slide's duration is specified by the user, taken from its clip, or unspecified. */
typedef struct duration_sums {
    kf_int128 specified, clips;
    int64_t clip_frame_count;
    int unspecified_count;
} duration_sums;

kf_overlap kf_get_item_overlap(const kf_timeline *timeline, int index)
{
    const int count = timeline->item_count;
    const kf_timeline_item *previous = &timeline->items[(index + count - 1) % count];
    const kf_timeline_item *next = &timeline->items[(index + 1) % count];
    return (kf_overlap){ timeline->items[index].crossfades_in ? previous->tail_frame_count : 0,
                         next->crossfades_in ? next->head_frame_count : 0 };
}

static bool has_clip_duration(const kf_slide_timing *entry)
{
    return entry->slide->seconds == KF_UNSET && entry->playback == KF_PLAYBACK_CLIP;
}

/* If no slide's duration is unspecified, --seconds scales all clips' by the same factor. */
static bool scales_clips(const kf_schedule *schedule)
{
    for (int i = 0; schedule->timing->seconds != KF_UNSET && i < schedule->slide_count; i++) {
        const kf_slide_timing *entry = &schedule->slide_timings[i];
        if (entry->slide->seconds == KF_UNSET && entry->playback != KF_PLAYBACK_CLIP)
            return false;
    }
    return schedule->timing->seconds != KF_UNSET;
}

bool kf_slide_lasts_for_clip(const kf_schedule *schedule, int index)
{
    return has_clip_duration(&schedule->slide_timings[index]) && !scales_clips(schedule);
}

/* A clip's default duration. It is counted in frames, so that none is dropped or repeated. */
static int64_t count_clip_frames(const kf_schedule *schedule, const kf_timeline *timeline,
                                 int index)
{
    const kf_overlap overlap = kf_get_item_overlap(timeline, index);
    const int64_t frame_count =
        kf_seconds_to_frames(schedule->slide_timings[index].clip_seconds, timeline->rate);
    /* Only a clip that --seconds scales can be shorter than its crossfades. */
    const int64_t min_frame_count = MAX(frame_count / 2 - 1, 1);
    return MAX(frame_count - overlap.lead_frame_count - overlap.trail_frame_count, min_frame_count);
}

static duration_sums sum_durations(const kf_schedule *schedule, const kf_timeline *timeline)
{
    duration_sums sums = { 0 };
    for (int i = 0; i < schedule->slide_count; i++) {
        const kf_slide_timing *entry = &schedule->slide_timings[i];
        if (has_clip_duration(entry))
            sums.clip_frame_count += count_clip_frames(schedule, timeline, i);
        else if (entry->slide->seconds != KF_UNSET)
            sums.specified += entry->slide->seconds;
        else
            sums.unspecified_count++;
    }
    sums.clips =
        (kf_int128)sums.clip_frame_count * timeline->rate.den * KF_ONE / timeline->rate.num;
    return sums;
}

/* Slides with no duration divide the remainder equally. */
static kf_decimal get_slide_duration(const kf_schedule *schedule, const kf_timeline *timeline,
                                     int index, duration_sums sums, kf_int128 total)
{
    const kf_slide_timing *entry = &schedule->slide_timings[index];
    if (entry->slide->seconds != KF_UNSET)
        return entry->slide->seconds;
    if (sums.unspecified_count == 0)
        return kf_divide_rounded((total - sums.specified) *
                                     count_clip_frames(schedule, timeline, index),
                                 sums.clip_frame_count);
    return (kf_decimal)((total - sums.specified - sums.clips + sums.unspecified_count - 1) /
                        sums.unspecified_count);
}

static bool check_total_duration(duration_sums sums, kf_int128 total, kf_error *err)
{
    const kf_int128 fixed = sums.specified + (sums.unspecified_count ? sums.clips : 0);
    if (sums.unspecified_count || sums.clips ? total > fixed : total == fixed)
        return true;
    return kf_fail(err, KF_ERR_USAGE,
                   "--seconds: is %.9g s, but the slides with a fixed duration total %.9g s%s",
                   (double)total / KF_ONE, (double)fixed / KF_ONE,
                   sums.unspecified_count ? "; raise it or shorten them"
                                          : "; omit it, or omit one slide's duration");
}

bool kf_assign_durations(const kf_schedule *schedule, kf_timeline *timeline, kf_decimal *seconds,
                         kf_error *err)
{
    const kf_timing *timing = schedule->timing;
    const int slide_count = schedule->slide_count;
    const duration_sums sums = sum_durations(schedule, timeline);
    const kf_int128 total = timing->seconds != KF_UNSET
                                ? timing->seconds
                                : sums.specified + sums.clips +
                                      (kf_int128)DEFAULT_SLIDE_SECONDS * sums.unspecified_count;
    const int64_t frame_count = kf_seconds_to_frames(total, timing->rate);
    if (frame_count > KF_MAX_FRAMES)
        return kf_fail(err, KF_ERR_USAGE,
                       "%" PRId64 " frames exceeds the limit of 1000000; lower --seconds or --fps",
                       frame_count);
    if (!check_total_duration(sums, total, err))
        return false;
    timeline->frame_count = MAX(frame_count, 1);

    /* Rounding errors accumulate only over the slides whose durations are in seconds. */
    const bool has_exact_clips = !scales_clips(schedule);
    const int64_t rounded_frame_count =
        timeline->frame_count - (has_exact_clips ? sums.clip_frame_count : 0);
    int last_rounded_index = slide_count - 1;
    while (has_exact_clips && last_rounded_index > 0 &&
           has_clip_duration(&schedule->slide_timings[last_rounded_index]))
        last_rounded_index--;
    kf_int128 elapsed = 0;
    int64_t rounded_end = 0;
    for (int i = 0; i < slide_count; i++) {
        kf_timeline_item *item = &timeline->items[i];
        item->first_frame = i ? item[-1].first_frame + item[-1].frame_count : 0;
        if (has_exact_clips && has_clip_duration(&schedule->slide_timings[i])) {
            item->frame_count = count_clip_frames(schedule, timeline, i);
            continue;
        }
        seconds[i] = get_slide_duration(schedule, timeline, i, sums, total);
        elapsed += seconds[i];
        const int64_t end =
            i == last_rounded_index ? rounded_frame_count
            : sums.unspecified_count < slide_count
                ? kf_seconds_to_frames(elapsed, timing->rate)
                : kf_divide_rounded((kf_int128)timeline->frame_count * (i + 1), slide_count);
        item->frame_count = end - rounded_end;
        rounded_end = end;
        if (item->frame_count < 1)
            return kf_fail(err, KF_ERR_USAGE,
                           "picture %d of %d would get none of the %" PRId64
                           " frames; increase its duration or raise --fps",
                           i + 1, slide_count, timeline->frame_count);
    }
    return true;
}
