#include "decode/image/dpx.h"

#include "util/byte_reader.h"

enum {
    ORIENTATION_OFFSET = 768,
    WIDTH_OFFSET = 772,
    HEIGHT_OFFSET = 776,
    TRANSFER_OFFSET = 801,
    DEPTH_OFFSET = 803,
    ASPECT_OFFSET = 1628,
    HEADER_SIZE = 1664,
};

static uint32_t read_field(GBytes *file, size_t offset, size_t size)
{
    return (MATCHES_LITERAL(file, 0, "SDPX") ? read_be : read_le)(file, offset, size);
}

bool kf_dpx_read_header(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    static const int exif_orientations[] = { 1, 2, 4, 3, 5, 6, 8, 7 };
    const uint32_t width = read_field(file, WIDTH_OFFSET, 4);
    const uint32_t height = read_field(file, HEIGHT_OFFSET, 4);
    const uint32_t orientation = read_field(file, ORIENTATION_OFFSET, 2);
    if (g_bytes_get_size(file) < HEADER_SIZE)
        return kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_DPX, KF_TRUNCATED_MESSAGE);
    if (!kf_check_input_size(name, width, height, err))
        return false;
    header->stored_size = (kf_size){ (int)width, (int)height };
    header->depth = read_field(file, DEPTH_OFFSET, 1) > 8 ? 16 : 8;
    if (orientation < G_N_ELEMENTS(exif_orientations))
        header->orientation = exif_orientations[orientation];
    header->pixel_aspect = kf_density_to_pixel_aspect(read_field(file, ASPECT_OFFSET + 4, 4),
                                                      read_field(file, ASPECT_OFFSET, 4));
    return true;
}

bool kf_dpx_is_logarithmic(GBytes *file)
{
    enum { PRINTING_DENSITY = 1, LOGARITHMIC = 3 }; /* SMPTE 268M */
    const uint32_t transfer = read_field(file, TRANSFER_OFFSET, 1);
    return transfer == PRINTING_DENSITY || transfer == LOGARITHMIC;
}
