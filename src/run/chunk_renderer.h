/* Renders one range of frames into a sink. */
#pragma once

#include "render/prefetch.h"
#include "render/renderer.h"
#include "sink/sink_caps.h"

typedef struct kf_chunk_renderer {
    const kf_render_inputs *inputs;
    const kf_render_settings *settings;
    kf_renderer *renderer;
    kf_prefetch *prefetch; /* of `range` */
    const kf_sink_caps *caps;
    const kf_sink_ops *ops;
    void *sink;
    int chunk_index;
    kf_range range;
    int first_worker, worker_count;
    /* Called as each static run starts. False stops rendering, without an error. */
    bool (*on_frames)(void *listener, int64_t frame_count);
    void *listener;
} kf_chunk_renderer;

[[nodiscard]] bool kf_render_chunk(const kf_chunk_renderer *chunk, kf_error *err);
