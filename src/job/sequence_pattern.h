/* The file names of a numbered sequence, such as frame_%06d.png. */
#pragma once

#include <stdint.h>

#define KF_DIGITS "0123456789"

typedef struct kf_pattern {
    char *prefix, *suffix;
    int min_digits; /* minimum width; shorter numbers are zero-padded */
} kf_pattern;

/* The pattern for frames written to a directory. */
kf_pattern kf_pattern_create_default(void);

/* Splits at the last %0Nd, or %d not followed by a letter. Returns false for a literal name. */
bool kf_pattern_parse(const char *name, kf_pattern *pattern);

/* Splits at the last run of digits. Returns false if there is none. */
bool kf_pattern_infer(const char *name, kf_pattern *pattern, int64_t *number);

void kf_pattern_release(kf_pattern *pattern);

char *kf_pattern_format(const kf_pattern *pattern, int64_t number);

/* True if `name` is the pattern's exact output for some number, which is stored in *number. */
bool kf_pattern_match(const kf_pattern *pattern, const char *name, int64_t *number);

bool kf_pattern_equal(const kf_pattern *a, const kf_pattern *b);

/* True if both patterns can generate the same name from valid frame numbers. */
bool kf_patterns_overlap(const kf_pattern *a, const kf_pattern *b);
