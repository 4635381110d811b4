/* The image type used throughout, from decoders to encoders. */
#pragma once

#include "image/pixel_format.h"
#include "util/buffer.h"
#include "util/size.h"

/* Fails with KF_ERR_INPUT if the image is empty or exceeds KF_MAX_INPUT_PIXELS. */
[[nodiscard]] bool kf_check_input_size(const char *name, int64_t width, int64_t height,
                                       kf_error *err);

/* The alpha mask of an 8-bit RGBA pixel read as a uint32_t. */
constexpr uint32_t KF_ALPHA_MASK = 0xff000000;
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "pixels are read as little-endian integers");

/* Top-down, with straight alpha. Zero-initialise it for an empty image. After kf_image_reserve,
 * interleaved rows have no padding and planar rows are SIMD-aligned. The buffer is a whole number
 * of blocks, each plane starts at a block boundary, and at least one sample of padding follows. A
 * planar sample's block and index within it are independent of the bit depth. The renderer uploads
 * each block as one texture row. */
typedef struct kf_image {
    kf_size size;
    kf_pixel_format format;
    uint8_t *planes[KF_MAX_PLANES];
    int strides[KF_MAX_PLANES]; /* in bytes */
    /* These are zero in a view, which borrows its pixels. */
    kf_buffer buffer;
    int block_size, block_count;
} kf_image;

/* The width is in samples for a planar image, and in pixels for an interleaved one. */
kf_size kf_image_get_plane_size(const kf_image *image, int plane);

/* The size of one pixel of an interleaved image, or one sample of a planar one. */
static inline size_t kf_image_get_pixel_step(const kf_image *image)
{
    const int samples = kf_format_is_planar(image->format) ? 1 : image->format.channel_count;
    return (size_t)samples * kf_format_get_sample_size(image->format);
}

static inline uint8_t *kf_image_get_row(const kf_image *image, int plane, int y)
{
    return image->planes[plane] + (ptrdiff_t)image->strides[plane] * y;
}

static inline uint16_t kf_get_sample(const uint8_t *row, ptrdiff_t x, bool is_high_depth)
{
    return is_high_depth ? ((const uint16_t *)(const void *)row)[x] : row[x];
}

/* The next three functions require an interleaved image. */
static inline size_t kf_image_get_row_size(const kf_image *image)
{
    return (size_t)image->size.width * kf_image_get_pixel_step(image);
}

static inline size_t kf_image_get_data_size(const kf_image *image)
{
    return kf_image_get_row_size(image) * (size_t)image->size.height;
}

static inline uint8_t *kf_image_get_pixel(const kf_image *image, int x, int y)
{
    return kf_image_get_row(image, 0, y) + (size_t)x * kf_image_get_pixel_step(image);
}

/* Sets the size and format, reusing the buffer if it is large enough. The pixels are undefined. */
[[nodiscard]] bool kf_image_reserve(kf_image *image, kf_size size, kf_pixel_format format,
                                    kf_error *err);
[[nodiscard]] bool kf_image_copy(kf_image *dst, const kf_image *src, kf_error *err);
void kf_image_release(kf_image *image);

/* Returns a view of a rectangle. `x` and `y` must be even on subsampled axes. */
kf_image kf_image_get_view(const kf_image *image, int x, int y, kf_size size);
/* Both images or views must have the same size and format. */
void kf_image_copy_pixels(const kf_image *dst, const kf_image *src);

/* Canonicalises an interleaved, unpadded image, so that equal images have equal bytes: RGB if fully
 * opaque, else RGBA with transparent pixels zeroed. */
void kf_image_normalize(kf_image *image);

/* Interpolates by level / max_level, with the rounding that all blending must use. */
static inline unsigned kf_blend_samples(unsigned from, unsigned to, unsigned level,
                                        unsigned max_level)
{
    return (from * (max_level - level) + to * level + max_level / 2) / max_level;
}
