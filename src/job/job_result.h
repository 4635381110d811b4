/* The result of a job. It outlives the job's plan, so `strings` owns its strings. */
#pragma once

#include "job/job.h"
#include "job/stream_mapping.h"

#include <glib.h>

typedef struct kf_ramp_info {
    const char *kind; /* "fade", "crossfade" or "dip" */
    const char *wipe; /* may be null */
    int64_t frame_count;
} kf_ramp_info;

typedef struct kf_slide_info {
    const char *path, *title, *caption, *motion; /* each may be null */
    int page;                                    /* of a PDF, from 1; else 0 */
    int64_t first_frame, frame_count, hold_frame_count;
    kf_ramp_info in, out;
} kf_slide_info;

typedef struct kf_overlay_info {
    const char *path, *text; /* one is null */
    int64_t first_frame, frame_count;
} kf_overlay_info;

typedef struct kf_chunk_info {
    int64_t first_frame, frame_count;
    kf_stream_action action;
} kf_chunk_info;

typedef struct kf_check_result {
    const char *json; /* the summary in report.json; null if nothing was compared */
    GPtrArray *summary_lines;
    const char *report_path; /* may be null */
    bool is_updated, has_unreadable_frames;
} kf_check_result;

typedef enum kf_skip_reason { KF_NOT_SKIPPED, KF_SKIP_EXISTS, KF_SKIP_UNCHANGED } kf_skip_reason;

typedef struct kf_job_result {
    kf_error error;     /* its status is the job's */
    GPtrArray *notes;   /* of strings */
    int64_t start_time; /* from g_get_monotonic_time */
    GStringChunk *strings;

    const char *target_path; /* may be null */
    bool is_golden;
    kf_skip_reason skip_reason;

    int64_t frame_count;        /* 0 until the output is planned */
    int64_t copied_frame_count; /* KF_UNSET unless a clip is written to a video */
    kf_size frame_size;
    double fps, seconds;
    int64_t output_size; /* in bytes; KF_UNSET until the output is complete */
    kf_check_result check;

    /* Null except in a dry run. The last two also require a clip and a video output. */
    GArray *slides;   /* of kf_slide_info */
    GArray *overlays; /* of kf_overlay_info, without captions; null if there are none */
    GArray *chunks;   /* of kf_chunk_info */
    GArray *streams;  /* of kf_stream_mapping */
} kf_job_result;

void kf_job_result_init(kf_job_result *result);
void kf_job_result_release(kf_job_result *result);

/* Returns a copy of `text` that `result` owns, or null if `text` is null. */
const char *kf_job_result_copy_string(kf_job_result *result, const char *text);
double kf_job_result_get_elapsed_seconds(const kf_job_result *result);
