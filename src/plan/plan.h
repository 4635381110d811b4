/* A job with every default resolved and every decision made. Nothing changes it after planning. */
#pragma once

#include "job/stream_mapping.h"
#include "sink/sink_caps.h"
#include "sink/video_plan.h"
#include "source/overlay_set.h"

typedef struct kf_plan {
    /* From kf_plan_init. */
    const kf_job *job;
    kf_target target; /* --out, or the golden */
    kf_sink_caps caps;
    kf_input *inputs; /* one for each slide */
    int input_count;
    kf_overlay_set overlays;
    GPtrArray *scan_entries; /* owns their paths */
    GPtrArray *files;        /* the path of every file that the job reads, except its golden */

    /* From kf_plan_timeline. */
    kf_job resolved_job; /* `job` points here if the only input sets its defaults */
    kf_timeline timeline;
    kf_range range;

    /* From kf_plan_output. */
    kf_canvas canvas;
    kf_mixer_setup audio;
    int64_t output_frame_count, copied_frame_count;
    kf_video_plan video; /* all zeros unless the output is a video */
    GArray *streams;     /* of kf_stream_mapping */
} kf_plan;

/* The steps, in order. Release *plan even after a failure. `notes` may be null. */

/* Finds the files, and rejects incompatible options. It decodes nothing. */
[[nodiscard]] bool kf_plan_init(kf_plan *plan, const kf_job *job, GPtrArray *notes, kf_error *err);
[[nodiscard]] bool kf_plan_timeline(kf_plan *plan, GPtrArray *notes, kf_error *err);
/* Checks every picture's header, and chooses the frame size, the chunks and the stream map. */
[[nodiscard]] bool kf_plan_output(kf_plan *plan, GPtrArray *notes, kf_error *err);

void kf_plan_release(kf_plan *plan);

/* Whether kf_plan_timeline must open clips or decode audio. */
bool kf_plan_timing_reads_media(const kf_plan *plan);

/* Probes the job's clips if necessary. If the job is invalid, returns a default rate, and leaves
 * the error to its plan. */
kf_rate kf_find_output_rate(const kf_job *job);
