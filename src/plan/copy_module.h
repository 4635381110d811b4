/* The "copy" module: finds the runs of GOPs that nothing changes and that one track can hold. */
#pragma once

#include "sink/video_plan.h"

typedef struct kf_copy_plan {
    GArray *chunks;         /* of kf_chunk: the copied ones, in order */
    const char **obstacles; /* for each input, why nothing of it is copied, or null */

    /* The rest is set only if there are chunks. */
    const kf_input *model; /* the first copied clip, which all other frames must match */
    kf_copy_source source;
    kf_h264_splice_limits h264_limits;
    kf_hevc_splice_limits hevc_limits;
    kf_color_tags stated_tags; /* the primaries, transfer and matrix, with no defaults filled in */
} kf_copy_plan;

typedef struct kf_copy_request {
    const kf_timeline *timeline;
    const kf_input *inputs;
    int input_count;
    const char *const *obstacles; /* for each input; null if it is a clip in the output's format */
} kf_copy_request;

typedef struct kf_copy_module {
    /* Release *plan even after a failure. */
    bool (*plan)(const kf_copy_request *request, kf_copy_plan *plan, kf_error *err);
} kf_copy_module;

static inline void kf_copy_plan_release(kf_copy_plan *plan)
{
    g_clear_pointer(&plan->chunks, g_array_unref);
    g_clear_pointer(&plan->obstacles, g_free);
}
