#include "render/prefetch.h"

#include <pthread.h>

constexpr int NO_WORKER = -1;

struct kf_prefetch {
    kf_loader *loader;
    bool has_thread; /* if false, images are loaded on demand */
    pthread_t thread;

    pthread_mutex_t lock; /* protects the fields below */
    pthread_cond_t changed;
    int ready_worker; /* the worker whose image is next, or NO_WORKER */
    bool is_cancelled, is_finished;
    kf_error error; /* valid once is_finished */
};

static kf_read_result decode_image(void *self, int worker, kf_error *err)
{
    kf_prefetch *prefetch = self;
    pthread_mutex_lock(&prefetch->lock);
    const bool is_cancelled = prefetch->is_cancelled;
    pthread_mutex_unlock(&prefetch->lock);
    return is_cancelled ? KF_READ_END : kf_loader_decode_next(prefetch->loader, worker, err);
}

static bool convert_image(void *self, int worker, kf_error *err)
{
    return kf_loader_convert(((kf_prefetch *)self)->loader, worker, err);
}

static bool publish_image(void *self, int worker, kf_error *)
{
    kf_prefetch *prefetch = self;
    pthread_mutex_lock(&prefetch->lock);
    prefetch->ready_worker = worker;
    pthread_cond_broadcast(&prefetch->changed);
    while (prefetch->ready_worker != NO_WORKER && !prefetch->is_cancelled)
        pthread_cond_wait(&prefetch->changed, &prefetch->lock);
    pthread_mutex_unlock(&prefetch->lock);
    return true;
}

static void *run_loader(void *self)
{
    static const kf_pipeline_stages stages = { .read = decode_image,
                                               .process = convert_image,
                                               .write = publish_image };
    kf_prefetch *prefetch = self;
    (void)kf_pipeline_run(&stages, prefetch, kf_loader_get_worker_count(prefetch->loader),
                          &prefetch->error);
    pthread_mutex_lock(&prefetch->lock);
    prefetch->is_finished = true;
    pthread_cond_broadcast(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    return nullptr;
}

kf_prefetch *kf_prefetch_start(const kf_render_inputs *inputs, kf_range range, int thread_count)
{
    kf_prefetch *prefetch = g_new(kf_prefetch, 1);
    *prefetch = (kf_prefetch){ .loader = kf_loader_create(inputs, range, thread_count),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .ready_worker = NO_WORKER };
    prefetch->has_thread =
        thread_count > 1 && pthread_create(&prefetch->thread, nullptr, run_loader, prefetch) == 0;
    return prefetch;
}

void kf_prefetch_destroy(kf_prefetch *prefetch)
{
    if (!prefetch)
        return;
    pthread_mutex_lock(&prefetch->lock);
    prefetch->is_cancelled = true;
    pthread_cond_broadcast(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    if (prefetch->has_thread)
        pthread_join(prefetch->thread, nullptr);
    kf_loader_destroy(prefetch->loader);
    g_free(prefetch);
}

bool kf_prefetch_wait(kf_prefetch *prefetch, kf_error *err)
{
    if (!prefetch->has_thread && prefetch->ready_worker == NO_WORKER) {
        if (kf_loader_decode_next(prefetch->loader, 0, err) != KF_READ_ITEM ||
            !kf_loader_convert(prefetch->loader, 0, err))
            return false;
        prefetch->ready_worker = 0;
    }
    pthread_mutex_lock(&prefetch->lock);
    while (prefetch->ready_worker == NO_WORKER && !prefetch->is_finished)
        pthread_cond_wait(&prefetch->changed, &prefetch->lock);
    const bool is_ready = prefetch->ready_worker != NO_WORKER;
    pthread_mutex_unlock(&prefetch->lock);
    if (!is_ready)
        *err = prefetch->error;
    return is_ready;
}

bool kf_prefetch_next(kf_prefetch *prefetch, kf_image *image, kf_error *err)
{
    if (!kf_prefetch_wait(prefetch, err))
        return false;
    pthread_mutex_lock(&prefetch->lock);
    kf_loader_swap_image(prefetch->loader, prefetch->ready_worker, image);
    prefetch->ready_worker = NO_WORKER;
    pthread_cond_broadcast(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    return true;
}
