/* Finds the existing frames of an output image sequence. */
#pragma once

#include "fs/target.h"

#include <glib.h>

/* The returned arrays own their file names. */

/* Lists the existing frames with indices in `range`, which may end at INT64_MAX. */
GPtrArray *kf_sequence_list_existing(const kf_target *target, kf_range range);

/* Lists the frames of an earlier, longer render that follow frames 0 to `last_index`. */
GPtrArray *kf_sequence_list_stale(const kf_target *target, int64_t last_index);

/* img110.png is frame 10 of img1%d.png and frame 0 of img11%d.png. So if a pattern has digits
 * adjacent to its frame number, each frame records them in a tEXt chunk. Returns that complete
 * chunk, or nullptr. */
GBytes *kf_sequence_make_text_chunk(const kf_target *target);
