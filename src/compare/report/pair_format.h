/* Formats the name and result of one pair, as text and as JSON. */
#pragma once

#include "compare/input/comparison.h"
#include "compare/report/json_string.h"

const char *kf_get_result_name(kf_compare_result result);

/* The actual entry, or the expected entry if there is no actual entry; and its name. */
const kf_frame_entry *kf_pair_get_named_entry(const kf_comparison *comparison, const kf_pair *pair);
const char *kf_pair_get_name(const kf_comparison *comparison, const kf_pair *pair);
/* KF_NO_NUMBER unless the pair's source is numbered. */
int64_t kf_pair_get_number(const kf_comparison *comparison, const kf_pair *pair);
/* The frame number in a sequence, else the file name; for one pair and for a range of pairs. */
char *kf_pair_format_label(const kf_comparison *comparison, const kf_pair *pair);
char *kf_format_range_label(const kf_comparison *comparison, const kf_pair *first,
                            const kf_pair *last);

/* The failure of `pair`: as text, as text prefixed with its label, and as JSON. */
char *kf_pair_format_failure(const kf_comparison *comparison, const kf_pair *pair);
char *kf_pair_format_description(const kf_comparison *comparison, const kf_pair *pair);
json_t *kf_pair_to_json(const kf_comparison *comparison, const kf_pair *pair);
json_t *kf_pixel_box_to_json(kf_pixel_box box);
