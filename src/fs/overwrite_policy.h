/* Decides which files may be replaced or removed. A commit checks every file that it changes;
 * callers may check earlier, to fail before rendering. */
#pragma once

#include "util/error.h"

#include <glib.h>

typedef struct kf_overwrite_policy kf_overwrite_policy;

/* True if kfade wrote the regular file at `path`, or the user named it explicitly. */
typedef bool kf_ownership_predicate(const char *path, const void *context);

/* Protects the files at the paths in `inputs`, which may be nullptr, under any name or link. */
kf_overwrite_policy *kf_overwrite_policy_create(const GPtrArray *inputs);
/* Protects another input. "-" is standard input. */
void kf_overwrite_policy_add_input(kf_overwrite_policy *policy, const char *path);
void kf_overwrite_policy_destroy(kf_overwrite_policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_overwrite_policy, kf_overwrite_policy_destroy)

/* For generated output names: also protects every file for which `is_owned` is false. `option` is
 * the option to name in errors, such as "--out". The arguments are borrowed. */
void kf_overwrite_policy_require_ownership(kf_overwrite_policy *policy,
                                           kf_ownership_predicate *is_owned, const void *context,
                                           const char *option);

/* True if `path` does not exist, or is a regular file that is neither protected nor read-only.
 * Fails with KF_ERR_USAGE for an input, otherwise KF_ERR_OUTPUT. Thread-safe. */
[[nodiscard]] bool kf_overwrite_policy_permits(const kf_overwrite_policy *policy, const char *path,
                                               kf_error *err);
