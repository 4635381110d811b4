#pragma once

#include <glib.h>
#include <stdint.h>

/* Borrowed bytes. */
typedef struct kf_span {
    const uint8_t *data;
    size_t size;
} kf_span;

static inline kf_span kf_span_from_array(const GByteArray *array)
{
    return (kf_span){ array->data, array->len };
}

/* Removes the first `size` bytes from *rest, which must have that many, and returns them. */
static inline kf_span kf_span_take(kf_span *rest, size_t size)
{
    const kf_span taken = { rest->data, size };
    *rest = (kf_span){ rest->data + size, rest->size - size };
    return taken;
}
