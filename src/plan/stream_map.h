#pragma once

#include "plan/plan.h"

/* Fills plan->streams, and adds notes on dropped streams. Each clip's main video stream is mapped
 * to KF_STREAM_ENCODE, which kf_plan_video may change. */
void kf_plan_streams(kf_plan *plan, GPtrArray *notes);

/* Fills plan->video.contents. For a video, it also maps everything but the main video stream of
 * each clip, and adds notes on what is lost. Call it last. */
[[nodiscard]] bool kf_plan_contents(kf_plan *plan, GPtrArray *notes, kf_error *err);
void kf_release_contents(kf_contents_plan *contents);
