#pragma once

#include "util/span.h"

#include <glib.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void assert_same_bytes(kf_span actual, kf_span expected)
{
    g_assert(actual.size == expected.size &&
             (expected.size == 0 || memcmp(actual.data, expected.data, expected.size) == 0));
}
