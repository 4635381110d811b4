/* The interface of every destination for frames. */
#pragma once

#include "fs/staging.h"
#include "fs/target.h"
#include "job/job_result.h"
#include "timeline/timeline.h"

/* One picture, and the frames that show it. Each worker has its own. */
typedef struct kf_frame {
    int worker_index, chunk_index;
    kf_range indices;
    kf_image image;    /* a view of *storage; the sink may alter its pixels */
    kf_image *storage; /* with kf_sink_caps.exchanges_images, the sink may swap it for another */
    bool is_repeat;    /* this worker's previous frame had the same pixels, and was not redrawn */
} kf_frame;

/* Valid for the lifetime of the sink. */
typedef struct kf_sink_setup {
    const kf_target *target;
    const void *settings; /* the sink's own type */
    const kf_timeline *timeline;
    kf_size size;
    kf_pixel_format format;
    kf_range range;
    kf_staging *staging;   /* if it is staged; the caller commits it after `finish` */
    kf_job_result *result; /* for `open` and `finish` */
    int worker_count;
    int thread_count, chunk_thread_count; /* the cores for the whole job, and for one chunk */
} kf_sink_setup;

/* process_frame, write_frame and finish may be null. */
typedef struct kf_sink_ops {
    void *(*open)(const kf_sink_setup *setup, kf_error *err);
    /* Takes frames in any order, from all workers at once. */
    bool (*process_frame)(void *self, const kf_frame *frame, kf_error *err);
    /* Then takes each chunk's frames in order, one at a time. */
    bool (*write_frame)(void *self, const kf_frame *frame, kf_error *err);
    bool (*finish)(void *self, kf_error *err);
    void (*destroy)(void *self);
} kf_sink_ops;
