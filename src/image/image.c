#include "image/image.h"

#include "util/limits.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

/* A multiple of the RGB pixel size and of a rasteriser tile of 16-byte texels. */
constexpr int BLOCK_UNIT_SIZE = 3 * 64 * 4 * 16;
/* Leaves a partial block per plane within GL's limit of 16384 texture rows. */
constexpr int MAX_FULL_BLOCKS = 16000;

bool kf_check_input_size(const char *name, int64_t width, int64_t height, kf_error *err)
{
    if (width < 1 || height < 1)
        return kf_fail(err, KF_ERR_INPUT, "%s: has no pixels; export it again", name);
    if (width > KF_MAX_INPUT_PIXELS / height)
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: %" PRId64 "x%" PRId64
                       " exceeds 2^28 pixels for an input; scale it down",
                       name, width, height);
    return true;
}

static kf_size scale_to_plane(kf_size size, kf_layout layout, int plane)
{
    const bool is_chroma = plane == 1 || plane == 2;
    return (kf_size){ is_chroma && layout >= KF_YUV422 ? (size.width + 1) / 2 : size.width,
                      is_chroma && layout == KF_YUV420 ? (size.height + 1) / 2 : size.height };
}

kf_size kf_image_get_plane_size(const kf_image *image, int plane)
{
    return scale_to_plane(image->size, image->format.layout, plane);
}

bool kf_image_reserve(kf_image *image, kf_size size, kf_pixel_format format, kf_error *err)
{
    kf_image resized = { .size = size, .format = format, .buffer = image->buffer };
    const int plane_count = kf_format_get_plane_count(format);
    /* The layout is computed in samples, so that sample offsets are the same at any bit depth. */
    const size_t unit = kf_format_is_planar(format) ? kf_format_get_sample_size(format) : 1;
    const size_t alignment = kf_format_is_planar(format) ? KF_CACHE_LINE_SIZE * unit : 1;
    size_t plane_sizes[KF_MAX_PLANES] = { 0 };
    size_t total_size = 0;
    for (int i = 0; i < plane_count; i++) {
        const kf_size plane = kf_image_get_plane_size(&resized, i);
        const size_t row_size = (size_t)plane.width * kf_image_get_pixel_step(&resized);
        const size_t stride = (row_size + alignment - 1) / alignment * alignment;
        if (stride > INT32_MAX || ckd_mul(&plane_sizes[i], stride, plane.height) ||
            ckd_add(&total_size, total_size, plane_sizes[i]))
            return kf_fail_memory(err);
        resized.strides[i] = (int)stride;
    }
    const size_t block_bytes =
        (total_size / unit / ((size_t)BLOCK_UNIT_SIZE * MAX_FULL_BLOCKS) + 1) * BLOCK_UNIT_SIZE *
        unit;
    size_t first_blocks[KF_MAX_PLANES + 1] = { 0 };
    for (int i = 0; i < plane_count; i++)
        first_blocks[i + 1] = first_blocks[i] + plane_sizes[i] / block_bytes + 1;
    if (!kf_buffer_reserve(&resized.buffer, first_blocks[plane_count] * block_bytes, err)) {
        *image = (kf_image){ 0 };
        return false;
    }
    for (int i = 0; i < plane_count; i++)
        resized.planes[i] = resized.buffer.data + first_blocks[i] * block_bytes;
    resized.block_size = (int)block_bytes;
    resized.block_count = (int)first_blocks[plane_count];
    *image = resized;
    return true;
}

bool kf_image_copy(kf_image *dst, const kf_image *src, kf_error *err)
{
    if (!kf_image_reserve(dst, src->size, src->format, err))
        return false;
    kf_image_copy_pixels(dst, src);
    return true;
}

void kf_image_release(kf_image *image)
{
    kf_buffer_release(&image->buffer);
    *image = (kf_image){ 0 };
}

kf_image kf_image_get_view(const kf_image *image, int x, int y, kf_size size)
{
    kf_image view = { .size = size, .format = image->format };
    for (int i = 0; i < kf_format_get_plane_count(image->format); i++) {
        const kf_size origin = scale_to_plane((kf_size){ x, y }, image->format.layout, i);
        view.planes[i] = kf_image_get_row(image, i, origin.height) +
                         (size_t)origin.width * kf_image_get_pixel_step(image);
        view.strides[i] = image->strides[i];
    }
    return view;
}

void kf_image_copy_pixels(const kf_image *dst, const kf_image *src)
{
    for (int i = 0; i < kf_format_get_plane_count(src->format); i++) {
        const kf_size plane = kf_image_get_plane_size(src, i);
        for (int y = 0; y < plane.height; y++)
            memcpy(kf_image_get_row(dst, i, y), kf_image_get_row(src, i, y),
                   (size_t)plane.width * kf_image_get_pixel_step(src));
    }
}

/* A pixel is one `pixel_type`, with alpha in the high quarter. When alpha is dropped, each store's
 * excess bytes are overwritten by the next pixel. */
#define DEFINE_NORMALIZE(name, pixel_type)                                                         \
    static bool name(uint8_t *data, size_t pixel_count)                                            \
    {                                                                                              \
        typedef pixel_type pixel;                                                                  \
        const pixel alpha = ~(~(pixel)0 >> 2 * sizeof(pixel));                                     \
        pixel *pixels = (void *)data;                                                              \
        pixel combined_alpha = alpha;                                                              \
        for (size_t i = 0; i < pixel_count; i++) {                                                 \
            combined_alpha &= pixels[i];                                                           \
            pixels[i] = pixels[i] & alpha ? pixels[i] : 0;                                         \
        }                                                                                          \
        for (size_t i = 0; combined_alpha == alpha && i < pixel_count; i++) {                      \
            const pixel opaque = pixels[i];                                                        \
            memcpy(data + i * (sizeof opaque / KF_RGBA * KF_RGB), &opaque, sizeof opaque);         \
        }                                                                                          \
        return combined_alpha == alpha;                                                            \
    }
DEFINE_NORMALIZE(normalize_8_bit, uint32_t)
DEFINE_NORMALIZE(normalize_16_bit, uint64_t)

void kf_image_normalize(kf_image *image)
{
    if (image->format.channel_count == KF_RGBA &&
        (image->format.depth > 8 ? normalize_16_bit : normalize_8_bit)(
            image->planes[0], kf_size_get_area(image->size))) {
        image->format.channel_count = KF_RGB;
        image->strides[0] = (int)kf_image_get_row_size(image);
    }
}
