/* Runs a loader on background threads, ahead of the renderer. */
#pragma once

#include "render/loader.h"

typedef struct kf_prefetch kf_prefetch;

kf_prefetch *kf_prefetch_start(const kf_render_inputs *inputs, kf_range range, int thread_count);
/* Accepts nullptr. */
void kf_prefetch_destroy(kf_prefetch *prefetch);

/* Waits until the next image has been loaded, or has failed. */
[[nodiscard]] bool kf_prefetch_wait(kf_prefetch *prefetch, kf_error *err);

/* Swaps *image with the next image, in the order of kf_texture_tracker_next_request. */
[[nodiscard]] bool kf_prefetch_next(kf_prefetch *prefetch, kf_image *image, kf_error *err);
