#include "run/chunk_renderer.h"

typedef struct worker_state {
    kf_frame frame;
    kf_image image;
    bool has_scene;
    kf_scene scene; /* of the pixels in `image` */
} worker_state;

typedef struct chunk_state {
    const kf_chunk_renderer *chunk;
    kf_texture_tracker textures;
    kf_range remaining;
    worker_state *workers;
} chunk_state;

/* Whether a source's frame can go to the sink without a draw, and is not needed again. */
static bool can_skip_draw(const chunk_state *state, int64_t frame_index, kf_layer layer)
{
    const kf_render_settings *settings = state->chunk->settings;
    const kf_timeline *timeline = state->chunk->inputs->timeline;
    return kf_timeline_is_passthrough(timeline, frame_index) &&
           settings->format.channel_count == KF_RGB &&
           kf_format_equal(settings->format, settings->input_format) &&
           (state->remaining.first > state->remaining.last ||
            !kf_scene_has_layer(kf_timeline_get_scene(timeline, state->remaining.first), layer));
}

static bool render_scene(chunk_state *state, int64_t frame_index, kf_scene scene, kf_image *image,
                         kf_error *err)
{
    const kf_chunk_renderer *chunk = state->chunk;
    for (kf_texture_request request;
         kf_texture_tracker_next_request(&state->textures, scene, &request);) {
        if (!kf_prefetch_next(chunk->prefetch, image, err))
            return false;
        if (request.kind == KF_TEXTURE_LAYER && can_skip_draw(state, frame_index, request.layer))
            return true;
        if (!kf_renderer_load(chunk->renderer, request, image, err))
            return false;
    }
    return kf_image_reserve(image, chunk->inputs->canvas.padded_size, chunk->settings->format,
                            err) &&
           kf_renderer_draw(chunk->renderer, scene, image, err);
}

static kf_read_result render_next_run(void *self, int worker_index, kf_error *err)
{
    chunk_state *state = self;
    const kf_chunk_renderer *chunk = state->chunk;
    const kf_timeline *timeline = chunk->inputs->timeline;
    kf_range run = state->remaining;
    if (run.first > run.last)
        return KF_READ_END;
    if (chunk->caps->max_run_length)
        run.last = MIN(run.last, run.first + chunk->caps->max_run_length - 1);
    run = kf_timeline_get_static_run(timeline, run);
    state->remaining.first = run.last + 1;
    if (!chunk->on_frames(chunk->listener, kf_range_get_count(run)))
        return KF_READ_END;

    worker_state *worker = &state->workers[worker_index];
    const kf_scene scene = kf_timeline_get_scene(timeline, run.first);
    const bool is_repeat = worker->has_scene && kf_scene_equal(worker->scene, scene);
    worker->has_scene = !chunk->caps->exchanges_images;
    worker->scene = scene;
    if (!is_repeat && !render_scene(state, run.first, scene, &worker->image, err))
        return KF_READ_FAILED;
    worker->frame =
        (kf_frame){ .worker_index = chunk->first_worker + worker_index,
                    .chunk_index = chunk->chunk_index,
                    .indices = run,
                    .image = kf_image_get_view(&worker->image, 0, 0, worker->image.size),
                    .storage = &worker->image,
                    .is_repeat = is_repeat };
    return KF_READ_ITEM;
}

static bool process_run(void *self, int worker_index, kf_error *err)
{
    const chunk_state *state = self;
    return state->chunk->ops->process_frame(state->chunk->sink, &state->workers[worker_index].frame,
                                            err);
}

static bool write_run(void *self, int worker_index, kf_error *err)
{
    const chunk_state *state = self;
    return state->chunk->ops->write_frame(state->chunk->sink, &state->workers[worker_index].frame,
                                          err);
}

bool kf_render_chunk(const kf_chunk_renderer *chunk, kf_error *err)
{
    const kf_pipeline_stages stages = { .read = render_next_run,
                                        .process =
                                            chunk->ops->process_frame ? process_run : nullptr,
                                        .write = chunk->ops->write_frame ? write_run : nullptr };
    chunk_state state = { .chunk = chunk,
                          .textures = kf_texture_tracker_create(),
                          .remaining = chunk->range,
                          .workers = g_new0(worker_state, (size_t)chunk->worker_count) };
    const bool ok = kf_renderer_begin(chunk->renderer, chunk->settings, err) &&
                    kf_pipeline_run(&stages, &state, chunk->worker_count, err);
    for (int i = 0; i < chunk->worker_count; i++)
        kf_image_release(&state.workers[i].image);
    g_free(state.workers);
    return ok;
}
