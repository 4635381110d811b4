/* The on-disk state of a staging, under .kfade-UID in the output directory. A later run can recover
 * from a killed one, even on another host. */
#pragma once

#include "fs/commit.h"

typedef struct kf_staging_dir {
    char *directory;    /* the output directory */
    int created_depth;  /* number of its trailing components that this run created */
    char *staging_path; /* holds the new files until the commit */
    char *lease_path;
    int lease_fd;
} kf_staging_dir;

/* Removes the staging files of killed runs from `directory`, rolls back their incomplete commits,
 * and waits for any commit in progress. */
void kf_remove_stale_staging(const char *directory);

/* These return 0 or an errno value. */

/* Creates `directory` if necessary. Discard and release *dir afterwards, even on failure. */
int kf_staging_dir_acquire(kf_staging_dir *dir, const char *directory);
/* Takes the exclusive commit lock. On EBUSY, call kf_remove_stale_staging and retry. */
int kf_staging_dir_lock(const kf_staging_dir *dir);
/* See kf_commit_apply. Releases the commit lock on success, as does kf_staging_dir_discard. */
int kf_staging_dir_apply(const kf_staging_dir *dir, kf_changes changes, bool is_durable);

/* Removes uncommitted files, and any directory created for them. */
void kf_staging_dir_discard(const kf_staging_dir *dir);
void kf_staging_dir_release(kf_staging_dir *dir);
