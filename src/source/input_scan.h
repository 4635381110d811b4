/* Expands a command-line input into a list of files. */
#pragma once

#include "job/job.h"

#include <glib.h>

typedef struct kf_scan_entry {
    char *path;
    char *dir; /* its directory, relative to the input; "." at the top level */
    bool is_from_directory;
} kf_scan_entry;

/* An array that owns pointers to kf_scan_entry. */
GPtrArray *kf_scan_list_create(void);

static inline const kf_scan_entry *kf_scan_list_get(const GPtrArray *entries, guint index)
{
    return entries->pdata[index];
}

/* Appends `input`, or its contents if it is a directory. A sequence directory is one entry. Reports
 * skipped files in `notes`, which may be nullptr. */
[[nodiscard]] bool kf_scan_input(const char *input, const kf_scan_options *options,
                                 GPtrArray *entries, GPtrArray *notes, kf_error *err);

/* Appends the path of each image directly in `directory` to `paths`, in natural order. */
[[nodiscard]] bool kf_scan_sequence_frames(const char *directory, GPtrArray *paths, kf_error *err);
