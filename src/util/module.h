#pragma once

#include "util/error.h"

/* Mesa, libav and libvips each take longer to load than a small job takes to run, so each is behind
 * a module that is loaded on demand and never unloaded. Returns the function table that module
 * `name` exports as kf_module_<name>. */
[[nodiscard]] const void *kf_module_load(const char *name, kf_error *err);

/* Returns the path of lib/kfade/<name>. The caller frees it. */
char *kf_get_private_file_path(const char *name);

#define KF_MODULE_EXPORT __attribute__((visibility("default")))
