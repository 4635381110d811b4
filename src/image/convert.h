/* Converts pixel format, colour space and size with zimg. */
#pragma once

#include "image/image.h"

/* A rectangle with subpixel precision. */
typedef struct kf_region {
    double x, y, width, height;
} kf_region;

/* Caches the filter graph and buffers across frames. Not thread-safe. Zero-initialise it. */
typedef struct kf_converter {
    struct zimg_filter_graph *graph;
    kf_pixel_format formats[2]; /* with `sizes` and `region`, the key of the cached graph */
    kf_size sizes[2];
    kf_region region;
    kf_buffer scratch;
    kf_image planar[2]; /* temporary copies of images that zimg cannot use directly */
} kf_converter;

void kf_converter_release(kf_converter *converter);

/* Converts `region` of `src` (nullptr for all) into `dst`, an image or view, whose subsampled
 * dimensions must be even. If `dst` has no alpha, alpha is dropped, not composited. As in browsers,
 * all SDR transfer functions are treated as sRGB and all narrow gamuts as BT.709. HDR is not
 * tone-mapped. Scaling alone uses integer arithmetic, so it is bit-exact on any CPU. */
[[nodiscard]] bool kf_convert(kf_converter *converter, const kf_image *src, const kf_region *region,
                              const kf_image *dst, kf_error *err);

/* Converts a whole image with a temporary converter. */
[[nodiscard]] bool kf_convert_once(const kf_image *src, const kf_image *dst, kf_error *err);

/* Replicates the last column and row of `inner` into the image's padding of at most one pixel. */
void kf_image_replicate_edges(const kf_image *image, kf_size inner);

/* Fills an image or view of any format with an sRGB colour, converted by kf_convert. */
[[nodiscard]] bool kf_image_fill(const kf_image *image, const uint8_t rgba[4], kf_error *err);
