#include "decode/image/bmp.h"

#include "util/byte_reader.h"

#include <stdlib.h>

constexpr int PIXEL_DATA_OFFSET = 10;
constexpr int HEIGHT_OFFSET = 22;
constexpr int BIT_COUNT_OFFSET = 28;
constexpr int COMPRESSION_OFFSET = 30;
constexpr int DENSITY_OFFSET = 38;
constexpr int MASKS_OFFSET = 54;

constexpr int BI_BITFIELDS = 3;
constexpr int BI_ALPHABITFIELDS = 6;
constexpr int MIN_HEADER_SIZE_WITH_DENSITY = 32;
constexpr int MIN_HEADER_SIZE_WITH_ALPHA = 56;

bool kf_bmp_read_header(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    const uint32_t header_size = read_le(file, BMP_HEADER_SIZE_OFFSET, 4);
    const size_t field_size = header_size == BMP_OS2_HEADER_SIZE ? 2 : 4;
    const int64_t width = (int32_t)read_le(file, BMP_WIDTH_OFFSET, field_size);
    const int64_t height = llabs((int32_t)read_le(file, BMP_WIDTH_OFFSET + field_size, field_size));
    if (!kf_check_input_size(name, width, height, err))
        return false;
    header->stored_size = (kf_size){ (int)width, (int)height };
    if (header_size >= MIN_HEADER_SIZE_WITH_DENSITY)
        header->pixel_aspect = kf_density_to_pixel_aspect(read_le(file, DENSITY_OFFSET, 4),
                                                          read_le(file, DENSITY_OFFSET + 4, 4));
    return true;
}

static uint32_t get_channel_mask(GBytes *file, size_t channel)
{
    const bool has_alpha = read_le(file, BMP_HEADER_SIZE_OFFSET, 4) >= MIN_HEADER_SIZE_WITH_ALPHA ||
                           read_le(file, COMPRESSION_OFFSET, 4) == BI_ALPHABITFIELDS;
    return channel < KF_RGB || has_alpha ? read_le(file, MASKS_OFFSET + 4 * channel, 4) : 0;
}

bool kf_bmp_needs_unpacking(GBytes *file)
{
    const uint32_t compression = read_le(file, COMPRESSION_OFFSET, 4);
    const uint32_t bit_count = read_le(file, BIT_COUNT_OFFSET, 2);
    const uint32_t red = get_channel_mask(file, 0);
    const uint32_t blue = get_channel_mask(file, 2);
    const bool is_565_555_or_444 =
        bit_count == 16 && compression == BI_BITFIELDS && !get_channel_mask(file, KF_RGB) &&
        (((red == 0xf800 || red == 0x7c00) && blue == 0x1f) || (red == 0xf00 && blue == 0xf));
    return read_le(file, BMP_HEADER_SIZE_OFFSET, 4) != BMP_OS2_HEADER_SIZE &&
           (bit_count == 16 || bit_count == 32) &&
           (compression == BI_BITFIELDS || compression == BI_ALPHABITFIELDS) && !is_565_555_or_444;
}

static uint8_t extract_channel(uint32_t pixel, uint32_t mask)
{
    return mask ? (uint8_t)(((uint64_t)(pixel & mask) * UINT8_MAX + mask / 2) / mask) : 0;
}

bool kf_bmp_unpack(GBytes *file, const char *name, kf_size size, kf_image *image, kf_error *err)
{
    const size_t bytes_per_pixel = read_le(file, BIT_COUNT_OFFSET, 2) / 8;
    const size_t stride = ((size_t)size.width * bytes_per_pixel + 3) / 4 * 4;
    const uint8_t *rows =
        g_bytes_get_region(file, stride, read_le(file, PIXEL_DATA_OFFSET, 4), (size_t)size.height);
    if (!rows)
        return kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_BMP, KF_TRUNCATED_MESSAGE);
    if (!kf_image_reserve(image, size, kf_format_rgb(KF_RGBA, 8), err))
        return false;
    const bool is_top_down = (int32_t)read_le(file, HEIGHT_OFFSET, 4) < 0;
    const uint32_t masks[KF_RGBA] = { get_channel_mask(file, 0), get_channel_mask(file, 1),
                                      get_channel_mask(file, 2), get_channel_mask(file, 3) };
    for (int y = 0; y < size.height; y++, rows += stride) {
        uint8_t *dst = kf_image_get_row(image, 0, is_top_down ? y : size.height - 1 - y);
        for (size_t x = 0; x < (size_t)size.width; x++) {
            uint32_t pixel = 0;
            memcpy(&pixel, rows + x * bytes_per_pixel, bytes_per_pixel);
            for (size_t c = 0; c < KF_RGBA; c++)
                *dst++ = extract_channel(pixel, masks[c]);
        }
    }
    return true;
}
