/* Collects the failures of the HTML report, and their images. */
#pragma once

#include "compare/report/failure_images.h"
#include "fs/staging.h"

/* One named image, or consecutive frames with the same result. */
typedef struct kf_failure_item {
    const kf_pair *first, *last, *worst;
    struct json_t *images, *regions; /* of `worst`, as the page reads them */
} kf_failure_item;

typedef struct kf_failure_list kf_failure_list;

/* Images that exceed the inline size limit are written to `staging`, and their names are removed
 * from `old_files`. */
kf_failure_list *kf_failure_list_create(const kf_comparison *comparison, kf_staging *staging,
                                        GHashTable *old_files);
void kf_failure_list_destroy(kf_failure_list *failure_list);

/* Adds worker->pair, a failed named image. Thread-safe across workers. */
bool kf_failure_list_add_image(kf_failure_list *failure_list, kf_compare_worker *worker,
                               kf_error *err);

/* Call kf_failure_list_add_frame for every pair of a sequence, serially and in order. If
 * kf_failure_list_needs_pixels is true, `pair` must be worker->pair. */
bool kf_failure_list_needs_pixels(const kf_failure_list *failure_list, const kf_pair *pair);
bool kf_failure_list_add_frame(kf_failure_list *failure_list, const kf_pair *pair,
                               kf_compare_worker *worker, kf_error *err);

/* Stages diff-N.png, and returns a borrowed, sorted array of kf_failure_item. */
[[nodiscard]] const GArray *kf_failure_list_finish(kf_failure_list *failure_list, kf_error *err);
