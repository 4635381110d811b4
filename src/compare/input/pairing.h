/* Pairs expected entries with actual entries. */
#pragma once

#include "compare/input/frame_source.h"
#include "compare/metric/difference.h"

typedef enum kf_compare_result {
    KF_NOT_COMPARED,
    KF_PASSES,
    KF_DIFFERS,
    KF_RESIZED,
    KF_UNREADABLE, /* `detail` is the error message */
    KF_MISSING,    /* only in the expected source */
    KF_EXTRA,
} kf_compare_result;

enum { KF_NO_ENTRY = -1 };

/* The measured properties of one frame of a pair. */
typedef struct kf_frame_info {
    kf_size size; /* zeros if it was not decoded */
    int depth;
    bool has_hash;
    kf_hash hash;
    kf_decimal time, duration; /* zeros unless its source has a rate */
} kf_frame_info;

typedef struct kf_pair {
    int entries[KF_ROLE_COUNT]; /* or KF_NO_ENTRY */
    /* The remaining fields are set by the comparison. */
    kf_compare_result result;
    bool is_measured;           /* false if either frame is only a hash */
    bool has_unhashed_tags;     /* the hash omits the image's colour profile or orientation */
    bool needs_original_format; /* re-encoding as PNG would lose the animation or colour profile */
    kf_difference difference;
    char *detail; /* additional text for a failure; may be null */
    kf_frame_info frames[KF_ROLE_COUNT];
    const struct kf_pair *renamed; /* links a missing and an extra image that are equal */
} kf_pair;

static inline bool kf_pair_fails(const kf_pair *pair)
{
    return pair->result > KF_PASSES;
}

/* A rename is one failure, which is reported under the new name. */
static inline bool kf_pair_is_rename_source(const kf_pair *pair)
{
    return pair->renamed && pair->result == KF_MISSING;
}

static inline bool kf_pair_has_entry(const kf_pair *pair, kf_compare_role role)
{
    return pair->entries[role] != KF_NO_ENTRY;
}

/* Whether `a` is a worse failure than `b`, which may be null. */
bool kf_pair_is_worse(const kf_pair *a, const kf_pair *b);

/* Returns an array of kf_pair that preserves the order of both sources. Entries pair by name, or by
 * order if no name matches and both sources are numbered contiguously. */
GArray *kf_pair_entries(const kf_frame_source sources[KF_ROLE_COUNT], bool *by_order);
