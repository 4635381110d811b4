#include "decode/image/picture_header.h"

#include "decode/image/bmp.h"
#include "decode/image/dpx.h"
#include "decode/image/exr.h"
#include "decode/image/heif_module.h"
#include "decode/image/image_truncation.h"
#include "decode/image/png_metadata.h"
#include "decode/image/vector.h"
#include "decode/image/vips_module.h"
#include "format/image/foreign_format.h"
#include "util/byte_reader.h"
#include "util/module.h"

#include <math.h>

/* The planner expands a PDF file into its pages, so this one must serve as a single image. */
static bool probe_vector(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    g_autoptr(GArray) sizes = kf_vector_measure((kf_vector_file){ name, file, false }, header, err);
    if (!sizes)
        return false;
    header->stored_size = g_array_index(sizes, kf_size, 0);
    return sizes->len == 1 ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: has %u pages where one image is expected; name a PDF file as an input for "
                   "a slide of each page",
                   name, sizes->len);
}

static bool probe_by_format(GBytes *file, const char *name, kf_picture_header *header,
                            kf_error *err)
{
    switch (header->image_format) {
    case KF_IMAGE_FORMAT_PNG:
        return kf_png_read_metadata(file, name, header, err);
    case KF_IMAGE_FORMAT_BMP:
        return kf_bmp_read_header(file, name, header, err);
    case KF_IMAGE_FORMAT_TGA:
        header->stored_size = (kf_size){ (int)read_le(file, TGA_WIDTH_OFFSET, 2),
                                         (int)read_le(file, TGA_HEIGHT_OFFSET, 2) };
        return true;
    case KF_IMAGE_FORMAT_EXR:
        return kf_exr_read_header(file, name, header, err);
    case KF_IMAGE_FORMAT_DPX:
        return kf_dpx_read_header(file, name, header, err);
    case KF_IMAGE_FORMAT_SVG:
    case KF_IMAGE_FORMAT_PDF:
        return probe_vector(file, name, header, err);
    case KF_IMAGE_FORMAT_HEIF: {
        const kf_heif_module *heif = kf_module_load("heif", err);
        return heif && heif->probe(file, name, header, err);
    }
    default: {
        const kf_vips_module *vips = kf_module_load("vips", err);
        return vips && vips->probe(file, name, header, err);
    }
    }
}

/* Within 1% of square is rounding error, and an extreme ratio is invalid metadata. */
static bool has_square_pixels(const kf_picture_header *header)
{
    const double aspect = header->pixel_aspect;
    return fabs(aspect - 1) <= 0.01 || aspect < 0.25 || aspect > 4;
}

kf_size kf_picture_get_display_size(const kf_picture_header *header)
{
    const double aspect = has_square_pixels(header) ? 1 : header->pixel_aspect;
    const kf_size size = { (int)lround(header->stored_size.width * MAX(aspect, 1)),
                           (int)lround(header->stored_size.height / MIN(aspect, 1)) };
    return kf_size_apply_orientation(size, header->orientation);
}

static bool check_size(const char *name, kf_size size, kf_error *err)
{
    return kf_check_input_size(name, size.width, size.height, err);
}

bool kf_picture_read_header(GBytes *file, const char *name, kf_picture_header *header,
                            kf_error *err)
{
    const kf_image_format image_format = kf_detect_image_format(file);
    *header = (kf_picture_header){ .image_format = image_format, .depth = 8, .orientation = 1 };
    if (image_format == KF_IMAGE_FORMAT_UNKNOWN)
        return kf_fail_foreign_format(err, name, file);
    if (image_format == KF_IMAGE_FORMAT_TIFF && kf_is_camera_raw(name))
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: camera raw files are not supported; export it as JPEG or TIFF", name);
    if (kf_is_truncated(file, image_format))
        return kf_fail_corrupt_image(err, name, image_format, KF_TRUNCATED_MESSAGE);
    return probe_by_format(file, name, header, err) && check_size(name, header->stored_size, err) &&
           check_size(name, kf_picture_get_display_size(header), err);
}

bool kf_picture_display_tags_equal(const kf_picture_header *a, const kf_picture_header *b)
{
    return a->orientation == b->orientation && kf_color_spaces_equal(&a->color, &b->color) &&
           ((has_square_pixels(a) && has_square_pixels(b)) || a->pixel_aspect == b->pixel_aspect);
}
