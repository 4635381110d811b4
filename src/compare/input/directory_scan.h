/* Lists the comparable files of a directory tree. */
#pragma once

#include "util/error.h"

#include <glib.h>

typedef enum kf_file_type {
    KF_FILE_IMAGE,
    KF_FILE_VIDEO,
    KF_FILE_UNSUPPORTED_IMAGE, /* has no decoder, so it is compared by its bytes */
    KF_FILE_OTHER,
} kf_file_type;

/* By extension, and by content where the extension is ambiguous. */
kf_file_type kf_get_file_type(const char *path);

/* Returns paths relative to `root`, in natural order. Skips KF_FILE_OTHER, hidden names, report
 * files and the directories in the null-terminated array `skipped`. */
[[nodiscard]] GPtrArray *kf_list_comparable_files(const char *root, const char *const *skipped,
                                                  kf_error *err);
