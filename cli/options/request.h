/* One kfade-render job, and the storage for its strings. */
#pragma once

#include "cli/options/slide_list.h"
#include "run/run_job.h"

typedef struct kf_request {
    char **argv; /* the arguments of its job line, or null */
    kf_args args;
    kf_settings settings;
    kf_slide_list slides;
    char *name;
} kf_request;

/* Parses request->args into a complete job. `dir` is the value of {dir}, or null outside a batch.
 */
[[nodiscard]] bool kf_request_resolve(kf_request *request, const char *dir, kf_error *err);
void kf_request_release(kf_request *request);

void kf_request_run(const kf_request *request, kf_engine *engine, kf_job_result *result);
