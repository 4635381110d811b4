/* Detects frames that match the golden at another frame index. */
#pragma once

#include "compare/input/comparison.h"

typedef struct kf_frame_offset {
    guint first, last; /* pair indices */
    int shift;         /* golden index minus actual index */
} kf_frame_offset;

/* Returns the longest offset ranges, in order, as an array of kf_frame_offset. All pairs must have
 * results. */
GArray *kf_find_offsets(kf_comparison *comparison);
