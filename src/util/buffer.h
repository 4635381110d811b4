#pragma once

#include "util/error.h"

#include <stddef.h>
#include <stdint.h>

constexpr int KF_CACHE_LINE_SIZE = 64;
constexpr int KF_HUGE_PAGE_SIZE = 2 << 20;

/* A large allocation that is reused across frames. Zero-initialise it. */
typedef struct kf_buffer {
    uint8_t *data;
    size_t capacity;
} kf_buffer;

/* Reserves `size` bytes, plus padding for SIMD overruns. Does not preserve the contents. */
[[nodiscard]] bool kf_buffer_reserve(kf_buffer *buffer, size_t size, kf_error *err);
void kf_buffer_release(kf_buffer *buffer);
