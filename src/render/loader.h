/* Produces the images for a frame range's texture requests, in order, as pipeline stages. */
#pragma once

#include "render/texture_request.h"
#include "source/overlay_set.h"
#include "util/pipeline.h"

/* The inputs from which textures are produced. They must outlive the loader. */
typedef struct kf_render_inputs {
    const kf_job *job;
    const kf_timeline *timeline;
    const kf_input *inputs;
    const kf_overlay_set *overlays;
    kf_canvas canvas; /* each slide overrides the fit, focus and background */
} kf_render_inputs;

typedef struct kf_loader kf_loader;

kf_loader *kf_loader_create(const kf_render_inputs *inputs, kf_range range, int thread_count);
void kf_loader_destroy(kf_loader *loader);

/* Returns the number of workers that the loader can use. */
int kf_loader_get_worker_count(const kf_loader *loader);

/* Calls to decode_next must be serialised. Workers may then call convert concurrently. */
[[nodiscard]] kf_read_result kf_loader_decode_next(kf_loader *loader, int worker, kf_error *err);
[[nodiscard]] bool kf_loader_convert(kf_loader *loader, int worker, kf_error *err);

/* Swaps a worker's finished image with *image, whose buffer the worker reuses. */
void kf_loader_swap_image(kf_loader *loader, int worker, kf_image *image);
