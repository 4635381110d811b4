/* The .hash format, as kfade-compare(1) defines it. */
#pragma once

#include "image/image.h"
#include "util/values.h"

#include <glib.h>
#include <string.h>

typedef struct kf_hash {
    uint8_t bytes[16];
} kf_hash;

static inline bool kf_hash_equal(const kf_hash *a, const kf_hash *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Requires kf_image_normalize first. Equal pixels have the same hash at 8 and 16 bits. */
kf_hash kf_hash_pixels(const kf_image *image);

typedef struct kf_frame_hash {
    int64_t index;
    kf_hash hash;
} kf_frame_hash;

typedef struct kf_hash_file {
    kf_size size;
    int depth;      /* 8 in version 1, and 16 in version 2 */
    kf_rate rate;   /* zeros if unknown */
    GArray *frames; /* of kf_frame_hash, by ascending index */
} kf_hash_file;

/* On success the caller frees file->frames. */
[[nodiscard]] bool kf_hash_file_parse(GBytes *text, const char *name, kf_hash_file *file,
                                      kf_error *err);
/* Returns the text of the file. */
char *kf_hash_file_format(const kf_hash_file *file);
