/* Path and directory utilities. */
#pragma once

#include "util/error.h"

#include <glib.h>

/* Lists the non-hidden names in `directory`, in natural order: 2 before 10. */
[[nodiscard]] GPtrArray *kf_list_directory(const char *directory, kf_error *err);

bool kf_is_directory(const char *path);
bool kf_is_same_file(const char *a, const char *b);

/* Returns the text after the last dot of the last component, or "". */
const char *kf_path_get_extension(const char *path);
/* `extensions` is a lowercase, space-separated list. Matching is case-insensitive. */
bool kf_has_extension(const char *path, const char *extensions);

/* Returns a file's base name without its extension, or a directory's base name. */
char *kf_path_get_stem(const char *path);

/* Returns the canonical absolute path, resolving symlinks, including dangling ones. */
char *kf_path_resolve(const char *path);
