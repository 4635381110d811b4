/* The state of --if-changed: a digest of a job's inputs and options, and one of its output. Each
 * output has its own stamp file in .kfade-records, so runs need no lock. A stale or truncated stamp
 * only fails to match. */
#pragma once

#include "plan/plan.h"
#include "util/digest.h"

typedef struct kf_build_stamp {
    kf_digest job, output;
    kf_range frames; /* the frame indices of the output files; zeros for a single file */
    bool is_whole;   /* `frames` is the full sequence, so no later frame may exist */
} kf_build_stamp;

/* Hashes the inputs and `options`; requires only kf_plan_init. Returns false if the job reads a
 * pipe or writes no file. */
bool kf_build_stamp_begin(kf_build_stamp *stamp, const kf_plan *plan, const char *options);

/* Whether the stored stamp matches this job and the existing output. */
bool kf_build_stamp_is_current(const kf_build_stamp *stamp, const kf_plan *plan);

/* Hashes the output while it is staged, where no other run can have changed it. */
bool kf_build_stamp_finish(kf_build_stamp *stamp, const kf_plan *plan, const kf_staging *staging);

/* Returns 0 or an errno value. */
int kf_build_stamp_store(const kf_build_stamp *stamp, const kf_plan *plan);

/* Parses `frames` and `is_whole` from a stored stamp. The other fields are compared as text. */
bool kf_build_stamp_parse_frames(const char *text, kf_build_stamp *stamp);
