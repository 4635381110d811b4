#pragma once

#include "util/error.h"

/* A three-stage parallel pipeline. One worker runs all three stages on an item, so the item stays
 * in its CPU cache and at most `worker_count` items are in flight. */
typedef enum kf_read_result { KF_READ_ITEM, KF_READ_END, KF_READ_FAILED } kf_read_result;

typedef struct kf_pipeline_stages {
    /* Serialised. */
    kf_read_result (*read)(void *self, int worker_index, kf_error *err);
    /* Runs concurrently. May be nullptr. */
    bool (*process)(void *self, int worker_index, kf_error *err);
    /* Serialised, in input order. May be nullptr. */
    bool (*write)(void *self, int worker_index, kf_error *err);
} kf_pipeline_stages;

/* The calling thread is worker 0. Stops at the first failure. */
[[nodiscard]] bool kf_pipeline_run(const kf_pipeline_stages *stages, void *self, int worker_count,
                                   kf_error *err);
