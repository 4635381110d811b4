/* Replaces a set of files in one transaction. Private to staging.c and staging_dir.c. */
#pragma once

#include "util/digest.h"

#include <stddef.h>

enum { KF_CHANGE_WRITE = '+', KF_CHANGE_REMOVE = '-' };

/* Each entry is a KF_CHANGE_ byte, a relative path and a NUL. The journal has the same format. */
typedef struct kf_changes {
    const char *data;
    size_t size;
} kf_changes;

/* Returns the entry after `change`, or the first for nullptr. Skips a truncated last entry. */
const char *kf_changes_get_next(kf_changes changes, const char *change);

#define KF_FOR_EACH_CHANGE(change, changes)                                                        \
    for (const char *(change) = nullptr; ((change) = kf_changes_get_next(changes, change));)

/* True if `changes` take at most one rename, and so need neither a journal nor a lock. */
bool kf_changes_are_atomic(kf_changes changes);

typedef struct kf_commit {
    int output_fd, staging_fd, backup_fd; /* directories on one file system */
    int journal_fd;                       /* holds `changes` while they are being applied */
    kf_changes changes;
    bool is_durable; /* flush so that a power failure leaves the old or the new set */
} kf_commit;

/* Returns a file's name in the staging and backup directories, which are flat: `name` itself, or if
 * it contains a slash, its hash, stored in `buffer`. */
const char *kf_get_staged_name(const char *name, kf_digest *buffer);

/* Waits until the data of `fd`, a file or a directory, is on disk. Returns 0 or an errno value. */
[[nodiscard]] int kf_flush_descriptor(int fd);

/* Returns 0, or an errno value with the output directory unchanged. */
int kf_commit_apply(const kf_commit *commit);

/* Rolls back the changes that were applied. Idempotent, even if interrupted. Returns 0, or an errno
 * value if some backups were not restored. */
int kf_commit_roll_back(const kf_commit *commit);
