/* Output files are written to a hidden staging directory inside the output directory, and renamed
 * into place only when all are complete. */
#pragma once

#include "fs/overwrite_policy.h"

#include <stddef.h>
#include <stdint.h>

typedef struct kf_staging kf_staging;

/* Creates `directory` if necessary, and removes stale staging files from it. Borrows `policy`. */
[[nodiscard]] kf_staging *kf_staging_create(const char *directory,
                                            const kf_overwrite_policy *policy, kf_error *err);

/* Discards uncommitted files, and any directory created for them. Accepts nullptr. */
void kf_staging_close(kf_staging *staging);

/* Makes the commit flush the files to disk even if they replace nothing. Call it before adding any.
 */
void kf_staging_require_flush(kf_staging *staging);

/* These three are thread-safe. `name` may include subdirectories, which the commit creates. */
[[nodiscard]] bool kf_staging_write(kf_staging *staging, const char *name, const void *data,
                                    size_t size, kf_error *err);
/* Registers a file that the caller writes itself, and returns its staged path. */
char *kf_staging_add(kf_staging *staging, const char *name);
/* The commit will also remove `name`. */
void kf_staging_remove(kf_staging *staging, const char *name);

/* Returns the path of `name` in the staging directory. */
char *kf_staging_get_path(const kf_staging *staging, const char *name);

/* Takes the directory's commit lock, which blocks other multi-file commits until this staging is
 * committed or closed. A commit takes it implicitly; call this first if the files to remove depend
 * on the directory's contents. */
[[nodiscard]] bool kf_staging_lock(kf_staging *staging, kf_error *err);

/* Applies all changes if the overwrite policy permits them all, otherwise none. Stores the total
 * size of the new files in *size, unless `size` is nullptr. */
[[nodiscard]] bool kf_staging_commit(kf_staging *staging, int64_t *size, kf_error *err);

/* For a terminating process: discards every open staging, and blocks all further use. */
void kf_staging_abandon_all(void);
