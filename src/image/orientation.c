#include "image/orientation.h"

#include <glib.h>

/* The source address of a plane's first output sample, and the source step per output x and y. */
typedef struct plane_traversal {
    const uint8_t *start;
    ptrdiff_t x_step, y_step;
} plane_traversal;

static inline __attribute__((always_inline)) void
copy_plane(plane_traversal src, const kf_image *dst, int plane, size_t step)
{
    /* A strip is narrow enough for its source rows to stay in the cache. */
    enum { STRIP_WIDTH = 64 };
    const kf_size size = kf_image_get_plane_size(dst, plane);
    for (int left = 0; left < size.width; left += STRIP_WIDTH) {
        const int right = MIN(left + STRIP_WIDTH, size.width);
        for (int y = 0; y < size.height; y++) {
            uint8_t *row = kf_image_get_row(dst, plane, y);
#pragma GCC unroll 8
            for (int x = left; x < right; x++)
                memcpy(row + (size_t)x * step, src.start + y * src.y_step + x * src.x_step, step);
        }
    }
}

static plane_traversal get_traversal(const kf_image *src, int plane, kf_orientation orientation)
{
    const kf_size size = kf_orient_size(orientation, kf_image_get_plane_size(src, plane));
    const ptrdiff_t step = (ptrdiff_t)kf_image_get_pixel_step(src);
    const ptrdiff_t stride = src->strides[plane];
    plane_traversal traversal = { src->planes[plane], orientation.transposes ? stride : step,
                                  orientation.transposes ? step : stride };
    if (orientation.flips_x) {
        traversal.start += traversal.x_step * (size.width - 1);
        traversal.x_step = -traversal.x_step;
    }
    if (orientation.flips_y) {
        traversal.start += traversal.y_step * (size.height - 1);
        traversal.y_step = -traversal.y_step;
    }
    return traversal;
}

void kf_orient_image(const kf_image *src, kf_orientation orientation, const kf_image *dst)
{
    const size_t step = kf_image_get_pixel_step(src);
    for (int plane = 0; plane < kf_format_get_plane_count(src->format); plane++) {
        const plane_traversal traversal = get_traversal(src, plane, orientation);
        /* Constant steps make each copy one instruction. */
        if (step == 1)
            copy_plane(traversal, dst, plane, 1);
        else if (step == 2)
            copy_plane(traversal, dst, plane, 2);
        else
            copy_plane(traversal, dst, plane, step);
    }
}

void kf_rotator_release(kf_rotator *rotator)
{
    kf_converter_release(&rotator->converter);
    kf_image_release(&rotator->upsampled);
    kf_image_release(&rotator->rotated);
}

/* Updates the chroma location of a subsampled `format`. False if H.273 has none for the result. */
static bool rotate_chroma_location(kf_pixel_format *format, kf_size size,
                                   kf_orientation orientation)
{
    /* Offsets from the centre of a 2x2 block, in half pixels, indexed by chroma location. */
    static const struct {
        int x, y;
    } offsets[] = { { -1, 0 }, { 0, 0 }, { -1, -1 }, { 0, -1 }, { -1, 1 }, { 0, 1 } };
    const bool is_420 = format->layout == KF_YUV420;
    const kf_size rotated_size = kf_orient_size(orientation, size);
    /* Flipping an odd side moves the block boundaries. */
    if ((orientation.transposes && !is_420) || (orientation.flips_x && rotated_size.width % 2) ||
        (orientation.flips_y && is_420 && rotated_size.height % 2))
        return false;
    auto offset = offsets[format->tags.chroma_location];
    const int x = (orientation.transposes ? offset.y : offset.x) * (orientation.flips_x ? -1 : 1);
    const int y = (orientation.transposes ? offset.x : offset.y) * (orientation.flips_y ? -1 : 1);
    for (int location = 0; location < (int)G_N_ELEMENTS(offsets); location++) {
        if (offsets[location].x == x && offsets[location].y == y) {
            format->tags.chroma_location = location;
            return true;
        }
    }
    return false;
}

const kf_image *kf_rotate_frame(kf_rotator *rotator, const kf_image *source,
                                kf_orientation orientation, bool keeps_siting, kf_error *err)
{
    if (kf_orientation_is_upright(orientation))
        return source;
    kf_pixel_format format = source->format;
    if (!keeps_siting && format.layout >= KF_YUV422 &&
        !rotate_chroma_location(&format, source->size, orientation)) {
        format.layout = KF_YUV444;
        if (!kf_image_reserve(&rotator->upsampled, source->size, format, err) ||
            !kf_convert(&rotator->converter, source, nullptr, &rotator->upsampled, err))
            return nullptr;
        source = &rotator->upsampled;
    }
    if (!kf_image_reserve(&rotator->rotated, kf_orient_size(orientation, source->size), format,
                          err))
        return nullptr;
    kf_orient_image(source, orientation, &rotator->rotated);
    return &rotator->rotated;
}
