/* Detects conflicting file accesses between the jobs of a batch. */
#pragma once

#include "fs/target.h"

#include <glib.h>

/* A file, or some frames of a sequence, that a job writes or reads. */
typedef struct kf_path_access {
    guint job;
    char *display_path; /* for messages */
    kf_pattern pattern; /* the prefix is a resolved path; the suffix is null for a single file */
    kf_range frames;
} kf_path_access;

kf_path_access *kf_path_access_from_file(guint job, const char *path);
kf_path_access *kf_path_access_from_target(guint job, const kf_target *target, kf_range frames);
void kf_path_access_destroy(void *access);

typedef struct kf_access_set kf_access_set;

kf_access_set *kf_access_set_create(void);
void kf_access_set_destroy(kf_access_set *set);

/* Borrows `access`. */
void kf_access_set_add(kf_access_set *set, kf_path_access *access);

/* Returns another job's access that can overlap `access`, or null. If two sequence patterns differ,
 * only the lookup with the longer prefix is guaranteed to find the conflict. */
const kf_path_access *kf_access_set_find_conflict(const kf_access_set *set,
                                                  const kf_path_access *access);
