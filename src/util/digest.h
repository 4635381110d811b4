/* 128-bit XXH3 hashes of strings and files, for change detection. */
#pragma once

#include <glib.h>

typedef struct kf_digest {
    char hex[sizeof "0123456789abcdef0123456789abcdef"];
} kf_digest;

/* Does not allocate. */
kf_digest kf_digest_text(const char *text);
kf_digest kf_digest_bytes(GBytes *bytes);

/* Returns false unless `path` is a readable regular file. Not thread-safe. */
bool kf_digest_file(const char *path, kf_digest *digest);
