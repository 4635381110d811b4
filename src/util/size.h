#pragma once

#include <stddef.h>

typedef struct kf_size {
    int width, height;
} kf_size;

static inline size_t kf_size_get_area(kf_size size)
{
    return (size_t)size.width * (size_t)size.height;
}

static inline bool kf_size_equal(kf_size a, kf_size b)
{
    return a.width == b.width && a.height == b.height;
}

/* Rounds each dimension up to an even number, as 4:2:0 requires. */
static inline kf_size kf_size_round_up_to_even(kf_size size)
{
    return (kf_size){ size.width + size.width % 2, size.height + size.height % 2 };
}
