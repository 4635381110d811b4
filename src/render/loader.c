#include "render/loader.h"

#include "image/convert.h"
#include "image/edge_bleed.h"
#include "source/mask.h"

#include <pthread.h>
#include <stdatomic.h>

/* A timeline item's source. Reference-counted, because workers may still be converting its frames
 * when the loader releases it. */
typedef struct shared_source {
    atomic_int reference_count; /* ThreadSanitizer cannot see the ordering of GLib's counters */
    int item_index;
    kf_source_setup setup;
    void *state; /* nullptr if it could not be opened */
    kf_error error;
} shared_source;

typedef struct load_task {
    kf_texture_request request;
    shared_source *source;
    kf_image image;
} load_task;

struct kf_loader {
    const kf_render_inputs *inputs;
    int thread_count, worker_count;
    kf_range remaining; /* the frames that may have further texture requests */
    int last_item_index;
    kf_texture_tracker tracker;
    shared_source *sources[KF_LAYER_SLOT_COUNT];
    shared_source *preloaded; /* if not nullptr, `preload_thread` is opening it */
    pthread_t preload_thread;
    kf_image overlay; /* RGBA, kept between an overlay's alpha and colour requests */
    kf_rect overlay_window;
    load_task tasks[];
};

static void unref_source(shared_source **reference)
{
    shared_source *source = g_steal_pointer(reference);
    if (!source || atomic_fetch_sub(&source->reference_count, 1) > 1)
        return;
    if (source->state)
        source->setup.input->ops->close(source->state);
    g_free(source);
}

static shared_source *create_source(const kf_loader *loader, int item_index)
{
    const kf_render_inputs *inputs = loader->inputs;
    const kf_input *input = &inputs->inputs[inputs->timeline->items[item_index].slide_index];
    shared_source *source = g_new0(shared_source, 1);
    atomic_init(&source->reference_count, 1);
    source->item_index = item_index;
    source->setup =
        (kf_source_setup){ .job = inputs->job,
                           .input = input,
                           .canvas = inputs->canvas,
                           .rate = inputs->timeline->rate,
                           .frame_count = inputs->timeline->items[item_index].source_frame_count,
                           .worker_count = loader->worker_count,
                           .thread_count = loader->thread_count };
    source->setup.canvas.fit = input->slide.fit;
    source->setup.canvas.focus = input->slide.focus;
    source->setup.canvas.background = input->slide.background;
    return source;
}

static void *open_source(void *data)
{
    shared_source *source = data;
    source->state = source->setup.input->ops->open(&source->setup, &source->error);
    return nullptr;
}

static shared_source *wait_for_preload(kf_loader *loader)
{
    if (loader->preloaded)
        pthread_join(loader->preload_thread, nullptr);
    return g_steal_pointer(&loader->preloaded);
}

/* After a still, the next source is opened immediately anyway. After any other source it would be
 * opened only a few frames before it is shown, which is too late to decode a photograph. */
static void preload_next_source(kf_loader *loader, const shared_source *current)
{
    if (loader->thread_count == 1 || current->setup.frame_count == 1 ||
        current->item_index >= loader->last_item_index)
        return;
    loader->preloaded = create_source(loader, current->item_index + 1);
    if (pthread_create(&loader->preload_thread, nullptr, open_source, loader->preloaded) != 0)
        unref_source(&loader->preloaded);
}

static bool open_item(kf_loader *loader, int item_index, shared_source **source, kf_error *err)
{
    unref_source(source);
    *source = wait_for_preload(loader);
    if (!*source || (*source)->item_index != item_index) {
        unref_source(source);
        *source = create_source(loader, item_index);
        open_source(*source);
    }
    if (!(*source)->state) {
        *err = (*source)->error;
        return false;
    }
    preload_next_source(loader, *source);
    return true;
}

static bool decode_layer(kf_loader *loader, int worker, kf_error *err)
{
    load_task *task = &loader->tasks[worker];
    const kf_layer layer = task->request.layer;
    shared_source **source = &loader->sources[task->request.slot];
    if ((!*source || (*source)->item_index != layer.item_index) &&
        !open_item(loader, layer.item_index, source, err))
        return false;
    task->source = *source;
    atomic_fetch_add(&task->source->reference_count, 1);
    if (layer.frame_index == task->source->setup.frame_count - 1)
        unref_source(source);
    const kf_source_ops *ops = task->source->setup.input->ops;
    return !ops->decode_frame ||
           ops->decode_frame(task->source->state, worker, layer.frame_index, err);
}

static bool reserve_frame(const kf_loader *loader, kf_image *image, kf_error *err)
{
    const kf_canvas *canvas = &loader->inputs->canvas;
    return kf_image_reserve(image, canvas->padded_size, canvas->format, err);
}

/* The mask has the alpha. Subsampled chroma mixes in the colours of transparent pixels, so those
 * are replaced by their visible neighbours'. */
static void make_opaque(const kf_image *rgba)
{
    const size_t sample_size = kf_format_get_sample_size(rgba->format);
    const size_t step = kf_image_get_pixel_step(rgba);
    uint8_t *const end = rgba->planes[0] + kf_image_get_data_size(rgba);
    kf_bleed_edges(rgba);
    for (uint8_t *pixel = rgba->planes[0]; pixel < end; pixel += step)
        pixel[step - sample_size] = pixel[step - 1] = UINT8_MAX;
}

/* Produces any texture but a layer, in the worker's reused frame buffer. */
static bool render_texture(kf_loader *loader, load_task *task, kf_error *err)
{
    const kf_render_inputs *inputs = loader->inputs;
    if (!reserve_frame(loader, &task->image, err))
        return false;
    if (task->request.kind == KF_TEXTURE_WIPE)
        return kf_mask_from_wipe(&task->image, inputs->timeline->wipes[task->request.index],
                                 &inputs->canvas, loader->thread_count, err);
    kf_rect *window = &loader->overlay_window;
    if (task->request.kind == KF_TEXTURE_OVERLAY_ALPHA) {
        if (!kf_overlay_set_draw(inputs->overlays, task->request.index, &inputs->canvas,
                                 loader->thread_count, &loader->overlay, window, err))
            return false;
        kf_mask_from_alpha(&task->image, &loader->overlay, window->x, window->y);
        return true;
    }
    make_opaque(&loader->overlay);
    /* Samples outside the window stay undefined: their mask is 0. */
    const kf_image view = kf_image_get_view(&task->image, window->x, window->y, window->size);
    const bool ok = kf_convert_once(&loader->overlay, &view, err);
    kf_image_release(&loader->overlay);
    return ok;
}

kf_read_result kf_loader_decode_next(kf_loader *loader, int worker, kf_error *err)
{
    const kf_timeline *timeline = loader->inputs->timeline;
    load_task *task = &loader->tasks[worker];
    for (;; loader->remaining.first =
                kf_timeline_get_static_run(timeline, loader->remaining).last + 1) {
        if (loader->remaining.first > loader->remaining.last)
            return KF_READ_END;
        if (kf_texture_tracker_next_request(
                &loader->tracker, kf_timeline_get_scene(timeline, loader->remaining.first),
                &task->request))
            break;
    }
    const bool ok = task->request.kind == KF_TEXTURE_LAYER ? decode_layer(loader, worker, err)
                                                           : render_texture(loader, task, err);
    return ok ? KF_READ_ITEM : KF_READ_FAILED;
}

bool kf_loader_convert(kf_loader *loader, int worker, kf_error *err)
{
    load_task *task = &loader->tasks[worker];
    if (!task->source)
        return true;
    const bool ok = reserve_frame(loader, &task->image, err) &&
                    task->source->setup.input->ops->convert_frame(task->source->state, worker,
                                                                  task->request.layer.frame_index,
                                                                  &task->image, err);
    unref_source(&task->source);
    return ok;
}

void kf_loader_swap_image(kf_loader *loader, int worker, kf_image *image)
{
    const kf_image finished = loader->tasks[worker].image;
    loader->tasks[worker].image = *image;
    *image = finished;
}

kf_loader *kf_loader_create(const kf_render_inputs *inputs, kf_range range, int thread_count)
{
    enum { MAX_WORKERS = 16 };
    const kf_timeline *timeline = inputs->timeline;
    const kf_scene last_scene = kf_timeline_get_scene(timeline, range.last);
    const int last_item_index = MAX(last_scene.from.item_index, last_scene.to.item_index);
    int worker_count = 1;
    for (int i = kf_timeline_get_scene(timeline, range.first).from.item_index; i <= last_item_index;
         i++)
        worker_count = timeline->items[i].source_frame_count > 1 ? MIN(thread_count, MAX_WORKERS)
                                                                 : worker_count;
    kf_loader *loader = g_malloc0(sizeof *loader + (size_t)worker_count * sizeof(load_task));
    loader->inputs = inputs;
    loader->thread_count = thread_count;
    loader->worker_count = worker_count;
    loader->remaining = range;
    loader->last_item_index = last_item_index;
    loader->tracker = kf_texture_tracker_create();
    return loader;
}

int kf_loader_get_worker_count(const kf_loader *loader)
{
    return loader->worker_count;
}

void kf_loader_destroy(kf_loader *loader)
{
    shared_source *preloaded = wait_for_preload(loader);
    unref_source(&preloaded);
    for (int i = 0; i < KF_LAYER_SLOT_COUNT; i++)
        unref_source(&loader->sources[i]);
    for (int i = 0; i < loader->worker_count; i++) {
        unref_source(&loader->tasks[i].source);
        kf_image_release(&loader->tasks[i].image);
    }
    kf_image_release(&loader->overlay);
    g_free(loader);
}
