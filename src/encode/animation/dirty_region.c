#include "encode/animation/dirty_region.h"

bool kf_dirty_tracker_init(kf_dirty_tracker *tracker, kf_size size, int block_size,
                           bool use_blending, kf_error *err)
{
    *tracker = (kf_dirty_tracker){ .block_size = block_size, .use_blending = use_blending };
    if (!kf_image_reserve(&tracker->previous, size, kf_format_rgb(KF_RGBA, 8), err) ||
        !kf_buffer_reserve(&tracker->lossy_mask, kf_size_get_area(size), err))
        return false;
    memset(tracker->lossy_mask.data, 0, kf_size_get_area(size));
    return true;
}

void kf_dirty_tracker_release(kf_dirty_tracker *tracker)
{
    kf_image_release(&tracker->previous);
    kf_buffer_release(&tracker->lossy_mask);
}

static size_t get_pixel_offset(kf_size size, int x, int y)
{
    return (size_t)y * (size_t)size.width + (size_t)x;
}

static void diff_and_update(uint32_t *restrict previous, const uint32_t *restrict pixels,
                            uint8_t *restrict mask, size_t pixel_count)
{
    for (size_t i = 0; i < pixel_count; i++) {
        mask[i] = pixels[i] != previous[i];
        previous[i] = pixels[i];
    }
}

static void merge_mask(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixel_count)
{
    for (size_t i = 0; i < pixel_count; i++)
        dst[i] |= src[i];
}

static void align_mask_to_blocks(uint8_t *mask, kf_size size, int block_size)
{
    for (int top = 0; top < size.height; top += block_size) {
        const int bottom = MIN(top + block_size, size.height);
        uint8_t *first = mask + get_pixel_offset(size, 0, top);
        for (int y = top + 1; y < bottom; y++)
            merge_mask(first, mask + get_pixel_offset(size, 0, y), (size_t)size.width);
        for (int x = 0; x < size.width; x += block_size) {
            const size_t width = (size_t)MIN(block_size, size.width - x);
            memset(first + x, memchr(first + x, 1, width) != nullptr, width);
        }
        for (int y = top + 1; y < bottom; y++)
            memcpy(mask + get_pixel_offset(size, 0, y), first, (size_t)size.width);
    }
}

static kf_subframe_rect get_mask_bounds(const uint8_t *mask, kf_size size)
{
    const uint8_t *first = memchr(mask, 1, kf_size_get_area(size));
    if (!first)
        return (kf_subframe_rect){ 0 };
    const int top = (int)((first - mask) / size.width);
    int bottom = top;
    int left = size.width;
    int right = 0;
    for (int y = top; y < size.height; y++) {
        const uint8_t *row = mask + get_pixel_offset(size, 0, y);
        const uint8_t *start = memchr(row, 1, (size_t)size.width);
        if (!start)
            continue;
        const uint8_t *end = memrchr(row, 1, (size_t)size.width);
        left = MIN(left, (int)(start - row));
        right = MAX(right, (int)(end - row));
        bottom = y;
    }
    return (
        kf_subframe_rect){ .x = left, .y = top, .size = { right - left + 1, bottom - top + 1 } };
}

/* A fully dirty rect needs no blending. If blending is not allowed, mark the whole rect dirty. */
static void choose_blend_mode(uint8_t *mask, kf_size size, kf_subframe_rect *rect, bool may_blend)
{
    for (int y = 0; y < rect->size.height; y++) {
        uint8_t *row = mask + get_pixel_offset(size, rect->x, rect->y + y);
        if (!may_blend)
            memset(row, 1, (size_t)rect->size.width);
        else if (memchr(row, 0, (size_t)rect->size.width))
            rect->use_blending = true;
    }
}

kf_subframe_rect kf_dirty_tracker_update(kf_dirty_tracker *tracker, const kf_image *frame,
                                         bool is_lossless, uint8_t *mask)
{
    const size_t pixel_count = kf_size_get_area(frame->size);
    diff_and_update(kf_get_rgba_row(&tracker->previous, 0), kf_get_rgba_row(frame, 0), mask,
                    pixel_count);
    if (!tracker->has_previous)
        memset(mask, 1, pixel_count);
    tracker->has_previous = true;
    if (is_lossless) {
        merge_mask(mask, tracker->lossy_mask.data, pixel_count);
        memset(tracker->lossy_mask.data, 0, pixel_count);
    }
    if (tracker->block_size > 1)
        align_mask_to_blocks(mask, frame->size, tracker->block_size);
    kf_subframe_rect rect = get_mask_bounds(mask, frame->size);
    choose_blend_mode(mask, frame->size, &rect, tracker->use_blending);
    if (!is_lossless)
        merge_mask(tracker->lossy_mask.data, mask, pixel_count);
    return rect;
}

kf_image kf_crop_to_dirty_region(const kf_image *frame, const uint8_t *mask, kf_subframe_rect rect)
{
    const kf_image subframe = kf_image_get_view(frame, rect.x, rect.y, rect.size);
    for (int y = 0; rect.use_blending && y < rect.size.height; y++) {
        uint32_t *restrict pixels = kf_get_rgba_row(&subframe, y);
        const uint8_t *restrict dirty = mask + get_pixel_offset(frame->size, rect.x, rect.y + y);
        for (int x = 0; x < rect.size.width; x++)
            pixels[x] &= dirty[x] ? UINT32_MAX : ~KF_ALPHA_MASK;
    }
    return subframe;
}
