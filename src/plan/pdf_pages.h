/* Expands a slide whose input is a PDF into its pages. */
#pragma once

#include "source/source.h"

/* Appends the kf_input of `slide` to `inputs`, or one for each selected page if it is a PDF.
 * `page_sizes` caches the result of kf_vector_measure for each path. */
[[nodiscard]] bool kf_add_input_or_pages(GArray *inputs, const kf_slide *slide, const kf_job *job,
                                         GHashTable *page_sizes, kf_error *err);

/* Borrows its keys. */
GHashTable *kf_page_size_cache_create(void);
