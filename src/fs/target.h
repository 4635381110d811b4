/* Parses an --out or --check path. */
#pragma once

#include "job/job.h"
#include "job/sequence_pattern.h"

typedef enum kf_target_kind {
    KF_TARGET_UNKNOWN, /* a file with an unsupported extension */
    KF_TARGET_DIRECTORY,
    KF_TARGET_PATTERN,
    KF_TARGET_PNG,
    KF_TARGET_HASH,
    KF_TARGET_VIDEO,
    KF_TARGET_ANIMATION,
    KF_TARGET_STDOUT,
} kf_target_kind;

typedef struct kf_target {
    kf_target_kind kind;
    char *path;           /* as given, with placeholders expanded */
    char *directory;      /* the containing directory, with symbolic links resolved */
    char *name;           /* of a single file, within `directory` */
    kf_pattern pattern;   /* of a sequence */
    int64_t start_number; /* the number in the name of frame 0 */
} kf_target;

/* Returns `text` with {name} and {dir} expanded. A null member of `names` is not expanded. */
char *kf_expand_batch_names(const char *text, kf_batch_names names);

/* The values in `names` are literal, even if they contain %04d. */
kf_target kf_target_parse(const char *text, kf_batch_names names);
void kf_target_release(kf_target *target);

static inline bool kf_target_is_sequence(const kf_target *target)
{
    return target->kind == KF_TARGET_DIRECTORY || target->kind == KF_TARGET_PATTERN;
}

/* Converts frame indices to the numbers in their names. `range` may end at INT64_MAX. */
static inline kf_range kf_target_get_numbers(const kf_target *target, kf_range range)
{
    return (kf_range){ range.first + target->start_number,
                       range.last == INT64_MAX ? INT64_MAX : range.last + target->start_number };
}

/* Return the file name and the path of frame `index`. */
char *kf_target_get_frame_name(const kf_target *target, int64_t index);
char *kf_target_get_frame_path(const kf_target *target, int64_t index);
