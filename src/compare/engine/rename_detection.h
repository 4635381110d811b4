/* Detects named images that were renamed. */
#pragma once

#include "compare/input/comparison.h"

/* Links each missing image to an extra image that would pass against it. All pairs must have
 * results. Uses the first worker. */
void kf_find_renames(kf_comparison *comparison);
