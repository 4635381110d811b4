/* Fuzzes the image header parsers that run before the decoder libraries. */
#include "fuzz.h"

#include "compare/input/play_count.h"
#include "decode/image/bmp.h"
#include "decode/image/dpx.h"
#include "decode/image/exif.h"
#include "decode/image/exr.h"
#include "decode/image/heif_boxes.h"
#include "decode/image/image_truncation.h"
#include "decode/image/metadata_blocks.h"
#include "decode/image/tiff.h"
#include "format/image/foreign_format.h"
#include "format/image/private_metadata.h"
#include "source/file_metadata.h"

#include <tiffio.h>

static void read_bmp(GBytes *file)
{
    kf_picture_header header = { 0 };
    kf_image image = { 0 };
    kf_error err;
    if (kf_bmp_read_header(file, "x", &header, &err) && kf_bmp_needs_unpacking(file) &&
        kf_bmp_unpack(file, "x", header.stored_size, &image, &err))
        g_assert(image.size.width > 0 && image.size.height > 0);
    kf_image_release(&image);
}

static void read_heif(GBytes *file)
{
    g_autoptr(GBytes) patched = kf_heif_patch_references(file);
    g_assert(g_bytes_get_size(patched) == g_bytes_get_size(file));
    g_assert(kf_heif_get_pixel_aspect(patched) >= 0);
    g_bytes_unref(kf_heif_get_item_data(patched, 1));
}

static void read_tiff(GBytes *file)
{
    kf_picture_header header = { 0 };
    kf_error err;
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
    g_assert(kf_tiff_probe(file, "x", &header, &err) || err.status == KF_ERR_INPUT);
}

static void check_orientation(GBytes *file)
{
    g_auto(kf_metadata) metadata = kf_metadata_find(file);
    const int orientation = kf_exif_get_orientation(metadata.exif);
    g_assert(orientation >= 1 && orientation <= 8);
}

/* The metadata reader must find nothing in a stripped JPEG or PNG file. */
static void check_stripped_copy(GBytes *file)
{
    g_autoptr(GBytes) copy = g_byte_array_free_to_bytes(kf_strip_private_metadata(file));
    g_auto(kf_metadata) metadata = kf_metadata_find(copy);
    g_assert(g_bytes_get_size(copy) <= g_bytes_get_size(file));
    g_assert(!metadata.exif && !metadata.xmp && !metadata.description);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    const kf_image_format format = kf_detect_image_format(file);
    kf_is_truncated(file, format);
    kf_read_play_count(file);
    kf_error err;
    if (format == KF_IMAGE_FORMAT_UNKNOWN)
        g_assert(!kf_fail_foreign_format(&err, "x", file) && err.status == KF_ERR_INPUT);
    if (format == KF_IMAGE_FORMAT_TIFF)
        read_tiff(file);
    if (format == KF_IMAGE_FORMAT_JPEG || format == KF_IMAGE_FORMAT_PNG)
        check_stripped_copy(file);
    if (format == KF_IMAGE_FORMAT_JPEG)
        kf_jpeg_has_end_marker(file);
    if (format == KF_IMAGE_FORMAT_BMP)
        read_bmp(file);
    if (format == KF_IMAGE_FORMAT_DPX)
        kf_dpx_is_logarithmic(file);
    if (format == KF_IMAGE_FORMAT_EXR || format == KF_IMAGE_FORMAT_DPX) {
        g_auto(kf_picture_header) header = { 0 };
        if ((format == KF_IMAGE_FORMAT_EXR ? kf_exr_read_header
                                           : kf_dpx_read_header)(file, "x", &header, &err))
            g_assert(header.stored_size.width > 0 && header.stored_size.height > 0);
    }
    if (format == KF_IMAGE_FORMAT_HEIF) {
        read_heif(file);
        return 0; /* libheif parses HEIF metadata */
    }
    check_orientation(file);
    kf_file_metadata metadata = kf_file_metadata_parse(file);
    g_assert(!metadata.description || g_utf8_validate(metadata.description, -1, nullptr));
    kf_file_metadata_release(&metadata);
    return 0;
}
