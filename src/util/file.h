/* Reads and writes whole files. */
#pragma once

#include "util/error.h"

#include <glib.h>

/* Returns the name to use in messages: "standard input" for "-", else `path`. */
const char *kf_get_input_name(const char *path);

/* Reads a whole input; "-" is standard input. A regular file is memory-mapped, so that only the
 * pages accessed are read. */
[[nodiscard]] GBytes *kf_file_read(const char *path, kf_error *err);
/* A regular file is read from its start, whatever the offset of `fd`. */
[[nodiscard]] GBytes *kf_file_read_descriptor(int fd, const char *name, kf_error *err);

/* Returns nullptr, with no error, unless `path` is a readable regular file. For format detection,
 * which must not consume a pipe. */
GBytes *kf_file_try_read(const char *path);

/* These return 0 or an errno value. */
int kf_write_all(int fd, const void *data, size_t size);
int kf_file_write(const char *path, const void *data, size_t size);
