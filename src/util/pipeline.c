#include "util/pipeline.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct pipeline {
    const kf_pipeline_stages *stages;
    void *self;
    atomic_int started_worker_count;
    atomic_bool failed;

    pthread_mutex_t read_lock;
    size_t read_index;

    pthread_mutex_t write_lock; /* also protects *err */
    pthread_cond_t write_index_changed;
    size_t write_index;
    kf_error *err;
} pipeline;

static void abort_pipeline(pipeline *p, const kf_error *err)
{
    pthread_mutex_lock(&p->write_lock);
    if (!atomic_exchange(&p->failed, true))
        *p->err = *err;
    pthread_cond_broadcast(&p->write_index_changed);
    pthread_mutex_unlock(&p->write_lock);
}

static bool write_in_order(pipeline *p, int worker_index, size_t item_index, kf_error *err)
{
    pthread_mutex_lock(&p->write_lock);
    while (p->write_index != item_index && !p->failed)
        pthread_cond_wait(&p->write_index_changed, &p->write_lock);
    pthread_mutex_unlock(&p->write_lock);
    if (p->failed)
        return true;
    if (!p->stages->write(p->self, worker_index, err))
        return false;
    pthread_mutex_lock(&p->write_lock);
    p->write_index++;
    pthread_cond_broadcast(&p->write_index_changed);
    pthread_mutex_unlock(&p->write_lock);
    return true;
}

static void process_items(pipeline *p, int worker_index)
{
    const kf_pipeline_stages *stages = p->stages;
    kf_error err;
    for (kf_read_result result = KF_READ_ITEM; result == KF_READ_ITEM;) {
        pthread_mutex_lock(&p->read_lock);
        result = p->failed ? KF_READ_END : stages->read(p->self, worker_index, &err);
        const size_t item_index = p->read_index++;
        if (result == KF_READ_FAILED)
            abort_pipeline(p, &err);
        pthread_mutex_unlock(&p->read_lock);

        if (result == KF_READ_ITEM &&
            ((stages->process && !stages->process(p->self, worker_index, &err)) ||
             (stages->write && !write_in_order(p, worker_index, item_index, &err))))
            abort_pipeline(p, &err);
    }
}

static void *run_worker(void *data)
{
    pipeline *p = data;
    process_items(p, ++p->started_worker_count);
    return nullptr;
}

bool kf_pipeline_run(const kf_pipeline_stages *stages, void *self, int worker_count, kf_error *err)
{
    pipeline p = { .stages = stages,
                   .self = self,
                   .read_lock = PTHREAD_MUTEX_INITIALIZER,
                   .write_lock = PTHREAD_MUTEX_INITIALIZER,
                   .write_index_changed = PTHREAD_COND_INITIALIZER,
                   .err = err };
    pthread_t *threads = g_new(pthread_t, (size_t)worker_count);
    int thread_count = 0;
    /* If pthread_create fails, the existing workers process all items. */
    while (thread_count < worker_count - 1 &&
           pthread_create(&threads[thread_count], nullptr, run_worker, &p) == 0)
        thread_count++;
    process_items(&p, 0);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], nullptr);
    g_free(threads);
    return !p.failed;
}
