/* Finds the file in a directory tree that corresponds to one file of another tree, whose root is
 * not known. */
#pragma once

#include <glib.h>

typedef struct kf_counterpart {
    char *name;        /* relative to the directory; the file may not exist */
    char *alternative; /* another plausible name; nullptr if `name` is unambiguous */
} kf_counterpart;

/* `names` lists the files of `directory`. The caller frees both strings of the result. */
kf_counterpart kf_find_counterpart(const char *path, const char *directory, const GPtrArray *names);
