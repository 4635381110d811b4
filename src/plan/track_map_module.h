/* The "track_map" module: decides what a video keeps of its clips. */
#pragma once

#include "plan/plan.h"

typedef struct kf_track_map_module {
    /* Fills plan->video.contents, and appends to plan->streams all but the main video stream. */
    bool (*map_clip)(kf_plan *plan, kf_error *err);
    /* The same for several inputs. `clips` has each kf_input that libavformat can read. */
    bool (*map_join)(kf_plan *plan, const GPtrArray *clips, kf_error *err);
} kf_track_map_module;
