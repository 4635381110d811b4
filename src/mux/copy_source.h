/* The clips whose packets are copied into the output. */
#pragma once

#include "decode/media/media_module.h"

#include <libavutil/common.h>
#include <libavutil/mathematics.h>

constexpr int KF_MAX_REORDER_DEPTH = 16;
constexpr int KF_MAX_COPIED_HEADERS = 32;

typedef struct kf_copy_source {
    /* One clip for each distinct extradata. The first gives the track's properties and time base.
     */
    const char *header_paths[KF_MAX_COPIED_HEADERS];
    int header_count; /* 0 if nothing is copied */
    kf_ratio pixel_aspect;
    int reorder_depth; /* the most packets that precede one and are shown after it */
    bool keeps_all_sei;
} kf_copy_source;

/* Consecutive packets of one clip, in decoding order. A PTS is the clip's; a time is the track's.
 */
typedef struct kf_packet_run {
    const char *path;
    int header_index;  /* in kf_copy_source.header_paths */
    int first_size;    /* with first_pts, identifies the first packet after a seek */
    int leading_count; /* packets after the first that are skipped, and not in packet_count */
    int64_t first_pts, packet_count;
    int64_t origin_pts, origin_time; /* the same instant */
    int64_t last_time, end_time;     /* of the last frame that is shown */
} kf_packet_run;

static inline int64_t kf_packet_run_get_time(const kf_packet_run *run, int64_t pts,
                                             AVRational clip_time_base, AVRational track_time_base)
{
    return av_sat_add64(run->origin_time, av_rescale_q(av_sat_sub64(pts, run->origin_pts),
                                                       clip_time_base, track_time_base));
}

/* The greatest timestamps so far, in descending order. */
typedef struct kf_pts_window {
    int64_t times[KF_MAX_REORDER_DEPTH + 1];
    int count;
} kf_pts_window;

/* Returns how many of them exceed `pts`. */
static inline int kf_pts_window_add(kf_pts_window *window, int64_t pts)
{
    int index = 0;
    while (index < window->count && window->times[index] > pts)
        index++;
    window->count += window->count <= KF_MAX_REORDER_DEPTH;
    if (index < window->count) {
        memmove(&window->times[index + 1], &window->times[index],
                (size_t)(window->count - index - 1) * sizeof pts);
        window->times[index] = pts;
    }
    return index;
}
