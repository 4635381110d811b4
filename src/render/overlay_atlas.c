#include "render/overlay_atlas.h"

#include <glib.h>

static bool is_zero(const uint8_t *bytes, int size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)size - 1) == 0;
}

static void add_plane(kf_overlay_atlas *atlas, const kf_image *mask, int plane)
{
    const int stride = mask->strides[plane];
    const int row_count = kf_image_get_plane_size(mask, plane).height;
    int top = row_count, bottom = 0, left = stride, right = 0; /* in rows and bytes, half-open */
    for (int y = 0; y < row_count; y++) {
        const uint8_t *row = kf_image_get_row(mask, plane, y);
        if (is_zero(row, stride))
            continue;
        top = MIN(top, y);
        bottom = y + 1;
        int start = 0, end = stride;
        while (start < left && !row[start])
            start++;
        while (end > right && !row[end - 1])
            end--;
        left = start;
        right = end;
    }
    if (!bottom)
        return;
    const int origin = (int)(kf_image_get_row(mask, plane, top) - mask->buffer.data) + left;
    const int last_byte = origin + (bottom - top - 1) * stride + right - left - 1;
    /* A row may start and end inside a texel. */
    const kf_size size = { (right - left + 2 * (KF_TEXEL_SIZE - 1)) / KF_TEXEL_SIZE, bottom - top };
    atlas->windows[plane] = (kf_overlay_window){ origin, stride, atlas->size.width, size };
    atlas->blocks[plane] =
        (kf_block_range){ origin / mask->block_size, last_byte / mask->block_size + 1 };
    atlas->size = (kf_size){ atlas->size.width + size.width, MAX(atlas->size.height, size.height) };
}

kf_overlay_atlas kf_overlay_atlas_from_mask(const kf_image *mask)
{
    kf_overlay_atlas atlas = { .size.height = 1 };
    for (int plane = 0; plane < kf_format_get_plane_count(mask->format); plane++)
        add_plane(&atlas, mask, plane);
    atlas.size.width = MAX(atlas.size.width, 1);
    return atlas;
}

bool kf_overlay_atlas_pack(const kf_overlay_atlas *atlas, const kf_image *image, kf_buffer *texels,
                           kf_error *err)
{
    const size_t row_size = (size_t)atlas->size.width * KF_TEXEL_SIZE;
    const size_t image_size = (size_t)image->block_size * (size_t)image->block_count;
    if (!kf_buffer_reserve(texels, row_size * (size_t)atlas->size.height, err))
        return false;
    for (int plane = 0; plane < KF_MAX_PLANES; plane++) {
        const kf_overlay_window window = atlas->windows[plane];
        for (int y = 0; y < window.size.height; y++) {
            const size_t start =
                (size_t)(window.origin + y * window.stride) / KF_TEXEL_SIZE * KF_TEXEL_SIZE;
            memcpy(texels->data + (size_t)y * row_size + (size_t)window.x * KF_TEXEL_SIZE,
                   image->buffer.data + start,
                   MIN((size_t)window.size.width * KF_TEXEL_SIZE, image_size - start));
        }
    }
    return true;
}
