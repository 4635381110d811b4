/* Opens a plan's sink, renders its chunks in parallel, and finishes it. */
#pragma once

#include "plan/plan.h"
#include "render/renderer.h"

constexpr int KF_MAX_CHUNK_RENDERERS = 16;

/* State that persists from one job to the next. */
typedef struct kf_engine {
    int thread_count;
    /* Called before a job starts any thread or loads Mesa. May be null. */
    void (*on_start)(int thread_count, bool is_draw_bound);
    /* Called from any thread, one at a time. May be null. */
    void (*on_progress)(void *listener, double fraction);
    void *listener;
    kf_renderer *renderers[KF_MAX_CHUNK_RENDERERS]; /* created on first use */
} kf_engine;

void kf_engine_release(kf_engine *engine);

/* `staging` is null unless the sink is staged. `command` runs only this job, without --update. An
 * error is stored in result->error. */
bool kf_render_plan(kf_engine *engine, const kf_plan *plan, kf_staging *staging,
                    const char *command, kf_job_result *result);
