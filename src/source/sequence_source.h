/* The source for an image sequence: one file per frame. */
#pragma once

#include "source/source.h"

/* The slide's path is a directory or a pattern. */
extern const kf_source_ops kf_sequence_source;

/* Whether the last path component has a %d, and no file has that literal name. */
bool kf_is_sequence_pattern(const char *path);

/* Returns a probed sequence's duration after trimming, at the output `rate`. */
[[nodiscard]] bool kf_sequence_get_duration(const kf_input *input, kf_rate rate,
                                            kf_decimal *seconds, kf_error *err);
