#pragma once

#include "job/job_result.h"
#include "run/render_loop.h"

/* The command-line form of a job. */
typedef struct kf_job_text {
    const char *command; /* runs only this job, without --update */
    const char *options; /* the options that affect the output, without directory names */
} kf_job_text;

/* Plans the job and, unless it is skipped or a dry run, renders it. */
void kf_run_job(kf_engine *engine, const kf_job *requested, kf_job_text text,
                kf_job_result *result);
