#include "util/buffer.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <sys/mman.h>

bool kf_buffer_reserve(kf_buffer *buffer, size_t size, kf_error *err)
{
    if (buffer->data && size <= buffer->capacity)
        return true;
    kf_buffer_release(buffer);
    /* With small pages, a frame's page faults take longer than rendering it. */
    const bool use_huge_pages = size >= KF_HUGE_PAGE_SIZE;
    const size_t alignment = use_huge_pages ? KF_HUGE_PAGE_SIZE : KF_CACHE_LINE_SIZE;
    size_t padded_size = 0;
    if (ckd_add(&padded_size, size, KF_CACHE_LINE_SIZE + alignment - 1))
        return kf_fail_memory(err);
    padded_size -= padded_size % alignment;
    buffer->data = aligned_alloc(alignment, padded_size);
    if (!buffer->data)
        return kf_fail_memory(err);
    if (use_huge_pages)
        madvise(buffer->data, size - size % KF_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    buffer->capacity = padded_size - KF_CACHE_LINE_SIZE;
    return true;
}

void kf_buffer_release(kf_buffer *buffer)
{
    free(buffer->data);
    *buffer = (kf_buffer){ 0 };
}
