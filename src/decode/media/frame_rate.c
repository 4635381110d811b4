#include "decode/media/frame_rate.h"

#include "util/limits.h"

#include <glib.h>
#include <libavutil/mathematics.h>
#include <stdlib.h>

static int compare_times(const void *a, const void *b)
{
    const kf_decimal *first = a;
    const kf_decimal *second = b;
    return (*first > *second) - (*first < *second);
}

/* Start times of frames, in ascending order. */
typedef struct time_span {
    const kf_decimal *times;
    size_t count;
} time_span;

static time_span sort_unique(GArray *array)
{
    g_array_sort(array, compare_times);
    kf_decimal *times = (void *)array->data;
    guint count = 0;
    for (guint i = 0; i < array->len; i++) {
        if (count == 0 || times[i] > times[count - 1])
            times[count++] = times[i];
    }
    g_array_set_size(array, count);
    return (time_span){ times, count };
}

/* Selects from the frame displayed at trim.start to the first frame at or after trim.end. */
static time_span select_trimmed(time_span span, kf_trim trim)
{
    while (span.count > 2 && span.times[1] <= trim.start)
        span = (time_span){ span.times + 1, span.count - 1 };
    while (span.count > 2 && trim.end != KF_UNSET && span.times[span.count - 2] >= trim.end)
        span.count--;
    return span;
}

/* Returns the mean of the intervals that differ from `interval` only by rounding to `tick`. */
static kf_decimal remove_rounding(const kf_decimal *intervals, size_t interval_count,
                                  kf_decimal interval, kf_decimal tick)
{
    kf_int128 sum = 0;
    int64_t count = 0;
    for (size_t i = 0; i < interval_count; i++) {
        if (llabs(intervals[i] - interval) <= tick + 1) {
            sum += intervals[i];
            count++;
        }
    }
    return count ? kf_divide_rounded(sum, count) : interval;
}

static kf_rate interval_to_rate(kf_decimal interval)
{
    AVRational rate;
    av_reduce(&rate.num, &rate.den, KF_ONE, CLAMP(interval, KF_ONE / KF_MAX_FPS, KF_ONE * 1000),
              1001);
    return (kf_rate){ rate.num, rate.den };
}

static bool is_rate_near(kf_rate rate, kf_decimal interval)
{
    enum { TOLERANCE_DIVISOR = 25 };
    return rate.num > 0 && rate.den > 0 && rate.num <= (int64_t)rate.den * KF_MAX_FPS &&
           llabs(kf_frames_to_seconds(1, rate) - interval) <= interval / TOLERANCE_DIVISOR;
}

/* Matroska stores frame durations in whole nanoseconds, and some muxers use exactly 29.97. */
static kf_rate snap_to_ntsc(kf_rate rate)
{
    const kf_rate ntsc = { 1000 * (int)kf_seconds_to_frames(KF_ONE, rate), 1001 };
    const kf_decimal interval = kf_frames_to_seconds(1, rate);
    return ntsc.num % 6000 == 0 && ntsc.num &&
                   llabs(kf_frames_to_seconds(1, ntsc) - interval) < interval / 10000
               ? ntsc
               : rate;
}

static kf_rate snap_rate(kf_decimal interval, const kf_rate_hints *hints)
{
    const kf_rate candidates[] = { hints->declared[0],
                                   { (int)kf_divide_rounded(KF_ONE, interval), 1 },
                                   hints->declared[1] };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (is_rate_near(candidates[i], interval))
            return snap_to_ntsc(candidates[i]);
    }
    return interval_to_rate(interval);
}

/* Uses the median frame interval. `end` is the end time of the last frame, or KF_UNSET. */
static kf_rate get_typical_rate(time_span span, kf_decimal end, const kf_rate_hints *hints)
{
    enum { DEFAULT_FPS = 30, MAX_GIF_FPS = 50 };
    g_autofree kf_decimal *intervals = g_new(kf_decimal, span.count);
    size_t count = 0;
    kf_decimal divisor = 0;
    for (size_t i = 0; i < span.count; i++) {
        const kf_decimal next = i + 1 < span.count ? span.times[i + 1] : end;
        if (next > span.times[i]) {
            intervals[count] = next - span.times[i];
            divisor = av_gcd(divisor, intervals[count++]);
        }
    }
    if (!count)
        return (kf_rate){ DEFAULT_FPS, 1 };
    qsort(intervals, count, sizeof *intervals, compare_times);
    if (!hints->is_animation)
        return snap_rate(remove_rounding(intervals, count, intervals[(count - 1) / 2], hints->tick),
                         hints);
    /* An animation's delays vary widely, and its shortest frames must not be dropped. */
    return divisor >= KF_ONE / MAX_GIF_FPS
               ? interval_to_rate(divisor)
               : snap_rate(
                     remove_rounding(intervals, count, intervals[0], MAX(hints->tick, divisor)),
                     hints);
}

/* Returns the minimum mean frame interval over any window of at least 0.25 s, or 0 if `span` is
 * shorter. A window is a multiple of 4 intervals, the period of 3:2 pulldown. */
static kf_decimal get_sustained_interval(time_span span)
{
    enum { PERIOD = 4, MAX_WINDOW_INTERVALS = KF_MAX_FPS / 4 };
    kf_decimal min_interval = 0;
    for (size_t first = 0; first < span.count; first++) {
        for (size_t count = PERIOD; first + count < span.count; count += PERIOD) {
            const kf_decimal duration = span.times[first + count] - span.times[first];
            if (duration >= KF_ONE / 4 || count > MAX_WINDOW_INTERVALS) {
                const kf_decimal interval = duration / (kf_decimal)count;
                min_interval = min_interval ? MIN(min_interval, interval) : interval;
                break;
            }
        }
    }
    return min_interval;
}

/* A frame whose nearest output frame is taken moves to the next free one. Returns the longest such
 * move at `rate`, in seconds. */
static kf_decimal get_max_delay(time_span span, kf_rate rate)
{
    int64_t index = INT64_MIN;
    int64_t max_delay = 0;
    for (size_t i = 0; i < span.count; i++) {
        const int64_t nearest = kf_seconds_to_frames(MAX(span.times[i], 0), rate);
        index = MAX(index + 1, nearest);
        max_delay = MAX(max_delay, index - nearest);
    }
    return kf_frames_to_seconds(max_delay, rate);
}

static bool is_constant_rate(time_span span, kf_rate rate)
{
    for (size_t i = 0; i < span.count; i++) {
        if (kf_seconds_to_frames(span.times[i] - span.times[0], rate) != (int64_t)i)
            return false;
    }
    return true;
}

static kf_rate choose_variable_rate(time_span span, kf_rate typical, const kf_rate_hints *hints)
{
    constexpr kf_decimal jitter_delay = KF_ONE / 14; /* a frame at 15 fps */
    constexpr kf_decimal burst_delay = KF_ONE / 4;
    const kf_decimal interval = get_sustained_interval(span);
    const kf_rate measured = interval ? interval_to_rate(interval) : typical;
    const kf_rate film = { 24000, 1001 };
    const kf_rate exact = snap_to_ntsc(measured);
    const bool is_pulldown = exact.num == film.num && exact.den == film.den;
    const kf_rate candidates[] = { is_pulldown ? film : typical,
                                   interval ? snap_rate(interval, hints) : typical, exact };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (get_max_delay(span, candidates[i]) <= jitter_delay)
            return candidates[i];
    }
    /* Bursts that are too short to count as sustained are spread over the frames after them. */
    kf_rate rate = { 30, 1 };
    while (rate.num < KF_MAX_FPS && (kf_seconds_to_frames(KF_ONE, measured) > rate.num ||
                                     get_max_delay(span, rate) > burst_delay))
        rate.num = MIN(2 * rate.num, KF_MAX_FPS);
    return rate;
}

void kf_choose_rate(kf_video_info *info, GArray *times, kf_trim trim, kf_rate_hints hints)
{
    const time_span all = sort_unique(times);
    info->rate = get_typical_rate(all, info->seconds, &hints);
    info->is_variable_rate = !hints.is_animation && !is_constant_rate(all, info->rate);
    if (!info->is_variable_rate)
        return;
    const time_span used = select_trimmed(all, trim);
    const kf_rate used_rate = get_typical_rate(used, KF_UNSET, &hints);
    /* Jitter makes a short part's median imprecise, so it counts only if it differs by a fifth. */
    const kf_decimal interval = kf_frames_to_seconds(1, info->rate);
    const bool differs = llabs(kf_frames_to_seconds(1, used_rate) - interval) > interval / 5;
    info->rate = choose_variable_rate(used, differs ? used_rate : info->rate, &hints);
}
