#include "run/render_loop.h"

#include "compare/engine/check_sink.h"
#include "encode/core/image_encoder_options.h"
#include "run/chunk_renderer.h"
#include "util/module.h"

#include <pthread.h>

typedef struct render_loop {
    kf_engine *engine;
    const kf_plan *plan;
    kf_render_inputs inputs;
    kf_render_settings settings;
    kf_sink_setup setup;
    const kf_sink_ops *ops;
    void *sink;
    kf_error load_error;

    const kf_chunk *chunks;
    int chunk_count, next_chunk;
    int renderer_count;
    int current_chunks[KF_MAX_CHUNK_RENDERERS];
    int first_encoded_chunk;
    kf_prefetch *first_prefetch; /* for that chunk; it starts before Mesa is loaded */

    pthread_mutex_t progress_lock; /* protects the rest */
    int64_t started_frame_count, total_frame_count;
    bool has_failed;
} render_loop;

void kf_engine_release(kf_engine *engine)
{
    for (int i = 0; i < KF_MAX_CHUNK_RENDERERS; i++)
        g_clear_pointer(&engine->renderers[i], kf_renderer_destroy);
}

static bool report_progress(void *self, int64_t frame_count)
{
    render_loop *loop = self;
    const kf_engine *engine = loop->engine;
    pthread_mutex_lock(&loop->progress_lock);
    if (engine->on_progress)
        engine->on_progress(engine->listener,
                            (double)loop->started_frame_count / (double)loop->total_frame_count);
    loop->started_frame_count += frame_count;
    const bool continues = !loop->has_failed;
    pthread_mutex_unlock(&loop->progress_lock);
    return continues;
}

static bool create_renderer(const render_loop *loop, int index, kf_error *err)
{
    kf_renderer **renderer = &loop->engine->renderers[index];
    if (!*renderer)
        *renderer = kf_renderer_create(err);
    return *renderer;
}

static int find_encoded_chunk(const render_loop *loop, int index)
{
    while (index < loop->chunk_count && kf_chunk_is_copied(&loop->chunks[index]))
        index++;
    return index;
}

static kf_read_result start_next_chunk(void *self, int index, kf_error *err)
{
    render_loop *loop = self;
    loop->next_chunk = find_encoded_chunk(loop, loop->next_chunk);
    if (loop->next_chunk == loop->chunk_count)
        return KF_READ_END;
    loop->current_chunks[index] = loop->next_chunk++;
    return create_renderer(loop, index, err) ? KF_READ_ITEM : KF_READ_FAILED;
}

static bool render_chunk(void *self, int index, kf_error *err)
{
    render_loop *loop = self;
    const int chunk_index = loop->current_chunks[index];
    const kf_range range = loop->chunks[chunk_index].frames;
    const int worker_count = MAX(loop->setup.worker_count / loop->renderer_count, 1);
    const int max_workers = loop->plan->caps.max_chunk_workers;
    const kf_chunk_renderer renderer = {
        .inputs = &loop->inputs,
        .settings = &loop->settings,
        .renderer = loop->engine->renderers[index],
        .prefetch =
            chunk_index == loop->first_encoded_chunk
                ? g_steal_pointer(&loop->first_prefetch)
                : kf_prefetch_start(&loop->inputs, range,
                                    MAX(loop->engine->thread_count / loop->renderer_count, 1)),
        .caps = &loop->plan->caps,
        .ops = loop->ops,
        .sink = loop->sink,
        .chunk_index = chunk_index,
        .range = range,
        .first_worker = index * worker_count,
        .worker_count = max_workers ? MIN(worker_count, max_workers) : worker_count,
        .on_frames = report_progress,
        .listener = loop,
    };
    const bool ok = kf_render_chunk(&renderer, err);
    pthread_mutex_lock(&loop->progress_lock);
    loop->has_failed |= !ok;
    pthread_mutex_unlock(&loop->progress_lock);
    kf_prefetch_destroy(renderer.prefetch);
    return ok;
}

static void *load_sink(void *self)
{
    render_loop *loop = self;
    loop->ops =
        loop->plan->caps.ops ? loop->plan->caps.ops : kf_module_load("video", &loop->load_error);
    return nullptr;
}

/* Only one library can load at a time, but one can while Mesa compiles shaders. */
static bool warm_up_and_load_sink(render_loop *loop, kf_error *err)
{
    pthread_t loader;
    const bool has_thread = !loop->plan->caps.ops && loop->engine->thread_count > 1 &&
                            pthread_create(&loader, nullptr, load_sink, loop) == 0;
    const bool is_warm = kf_renderer_warm_up(loop->engine->renderers[0], &loop->settings, err);
    if (has_thread)
        pthread_join(loader, nullptr);
    else
        load_sink(loop);
    if (!loop->ops)
        *err = loop->load_error;
    return is_warm && loop->ops;
}

/* The first picture loads meanwhile. No frame is allocated until it has, so a small file that
 * claims to be huge costs little. */
static bool open_sink(render_loop *loop, kf_error *err)
{
    if (loop->first_encoded_chunk < loop->chunk_count)
        loop->first_prefetch =
            kf_prefetch_start(&loop->inputs, loop->chunks[loop->first_encoded_chunk].frames,
                              loop->engine->thread_count);
    if (create_renderer(loop, 0, err) && warm_up_and_load_sink(loop, err) &&
        (!loop->first_prefetch || kf_prefetch_wait(loop->first_prefetch, err)))
        loop->sink = loop->ops->open(&loop->setup, err);
    return loop->sink;
}

static void allocate_threads(render_loop *loop)
{
    /* Passing a smaller frame to another thread takes longer than processing it. */
    constexpr size_t MAX_SERIAL_AREA = 160 * 120;
    /* Each encoder holds up to about 20 frames. */
    constexpr size_t MAX_PARALLEL_AREA = 4 * 3840 * 2160;
    kf_sink_setup *setup = &loop->setup;
    const size_t area = kf_size_get_area(setup->size);
    setup->thread_count = area <= MAX_SERIAL_AREA ? 1 : loop->engine->thread_count;
    setup->worker_count = (int)MIN(setup->thread_count, kf_range_get_count(setup->range));
    int encoded_count = 0;
    for (int i = 0; i < loop->chunk_count; i++) {
        if (!kf_chunk_is_copied(&loop->chunks[i])) {
            encoded_count++;
            loop->total_frame_count += kf_range_get_count(loop->chunks[i].frames);
        }
    }
    /* An intra-only chunk uses every worker, and is too large to buffer. */
    const kf_video_codec *codec = loop->plan->caps.codec;
    const int max_count = !codec || codec->has_global_state || codec->is_intra_only
                              ? 1
                              : (int)MIN(MAX_PARALLEL_AREA / area, KF_MAX_CHUNK_RENDERERS);
    loop->renderer_count = MAX(MIN(MIN(encoded_count, setup->worker_count), max_count), 1);
    /* Chunks differ in length, so each may also use the cores of one that has ended. */
    setup->chunk_thread_count =
        MIN(2 * setup->thread_count / loop->renderer_count, setup->thread_count);
}

bool kf_render_plan(kf_engine *engine, const kf_plan *plan, kf_staging *staging,
                    const char *command, kf_job_result *result)
{
    static const kf_pipeline_stages stages = { .read = start_next_chunk, .process = render_chunk };
    const kf_job *job = plan->job;
    const kf_timeline *timeline = &plan->timeline;
    const kf_chunk whole_range = { .frames = plan->range };
    const kf_image_encoder_options image_options = { .quality = job->quality,
                                                     .compression = job->compression };
    const kf_check_settings check_settings = { .golden = job->golden,
                                               .batch_names = job->batch_names,
                                               .options = &job->check,
                                               .compression = job->compression,
                                               .input_paths = job->inputs,
                                               .files = plan->files,
                                               .audio = &plan->audio,
                                               .holds_one_frame = plan->caps.holds_one_frame,
                                               .command = command };
    const GArray *chunks = plan->video.chunks;
    render_loop loop = {
        .engine = engine,
        .plan = plan,
        .inputs = { .job = job,
                    .timeline = timeline,
                    .inputs = plan->inputs,
                    .overlays = &plan->overlays,
                    .canvas = plan->canvas },
        .settings = { .format = plan->caps.format,
                      .input_format = plan->canvas.format,
                      .color = job->color,
                      .full_level = timeline->full_level,
                      .max_level = kf_timeline_get_max_level(timeline) },
        .setup = { .target = &plan->target,
                   .settings = !job->out ? (const void *)&check_settings
                               : chunks  ? (const void *)&plan->video
                                         : &image_options,
                   .timeline = timeline,
                   .size = plan->canvas.padded_size,
                   .format = plan->caps.format,
                   .range = plan->range,
                   .staging = staging,
                   .result = result },
        .chunks = chunks ? (const void *)chunks->data : &whole_range,
        .chunk_count = chunks ? (int)chunks->len : 1,
        .progress_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    loop.first_encoded_chunk = find_encoded_chunk(&loop, 0);
    allocate_threads(&loop);
    const kf_encoder_settings *encoder = &plan->video.encoder;
    if (engine->on_start)
        engine->on_start(loop.setup.thread_count,
                         plan->caps.is_draw_bound ||
                             (encoder->interpolates && encoder->max_content == KF_CONTENT_STILLS));
    kf_error *err = &result->error;
    const bool ok = open_sink(&loop, err) &&
                    kf_pipeline_run(&stages, &loop, loop.renderer_count, err) &&
                    (!loop.ops->finish || loop.ops->finish(loop.sink, err));
    if (loop.sink)
        loop.ops->destroy(loop.sink);
    kf_prefetch_destroy(loop.first_prefetch);
    return ok;
}
