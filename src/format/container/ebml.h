/* Finds EBML elements: Matroska and WebM. */
#pragma once

#include "format/container/boxes.h"

/* Advances *offset past an element's size field. Returns 0 for an unknown size. */
uint64_t kf_ebml_read_size(GBytes *file, size_t *offset);

/* Returns the first child with that ID, or an empty box. `id` includes its length marker. */
kf_box kf_ebml_find(GBytes *file, kf_box parent, uint32_t id);
