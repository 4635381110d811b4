#include "decode/image/image_truncation.h"

#include "format/container/boxes.h"

static size_t get_gif_palette_size(uint32_t flags)
{
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* Returns the end offset of the last block. Valid files often omit the trailer. */
static size_t find_gif_end(GBytes *file, int *frame_count)
{
    constexpr int SCREEN_FLAGS_OFFSET = 10;
    constexpr int HEADER_SIZE = 13;
    constexpr int IMAGE_FLAGS_OFFSET = 9;
    constexpr int IMAGE_HEADER_SIZE = 11;
    constexpr int EXTENSION_HEADER_SIZE = 2;
    size_t offset = HEADER_SIZE + get_gif_palette_size(read_le(file, SCREEN_FLAGS_OFFSET, 1));
    for (uint32_t block; (block = read_le(file, offset, 1)) == ',' || block == '!'; offset++) {
        *frame_count += block == ',';
        if (block == '!')
            offset += EXTENSION_HEADER_SIZE;
        else
            offset += IMAGE_HEADER_SIZE +
                      get_gif_palette_size(read_le(file, offset + IMAGE_FLAGS_OFFSET, 1));
        for (uint32_t size; (size = read_le(file, offset, 1));)
            offset += 1 + size;
    }
    return offset;
}

int kf_gif_count_frames(GBytes *file)
{
    int frame_count = 0;
    find_gif_end(file, &frame_count);
    return frame_count;
}

static size_t find_tga_end(GBytes *file)
{
    constexpr int ID_LENGTH_OFFSET = 0;
    constexpr int MAP_LENGTH_OFFSET = 5;
    constexpr int MAP_DEPTH_OFFSET = 7;
    constexpr int HEADER_SIZE = 18;
    constexpr int RLE_PACKET_FLAG = 0x80;
    const size_t bytes_per_pixel = (read_le(file, TGA_DEPTH_OFFSET, 1) + 7) / 8;
    const size_t map_size = (size_t)read_le(file, MAP_LENGTH_OFFSET, 2) *
                            ((read_le(file, MAP_DEPTH_OFFSET, 1) + 7) / 8);
    size_t offset = HEADER_SIZE + read_le(file, ID_LENGTH_OFFSET, 1) +
                    (read_le(file, TGA_COLOR_MAP_TYPE_OFFSET, 1) ? map_size : 0);
    const size_t pixel_count =
        (size_t)read_le(file, TGA_WIDTH_OFFSET, 2) * read_le(file, TGA_HEIGHT_OFFSET, 2);
    if (!(read_le(file, TGA_TYPE_OFFSET, 1) & TGA_RLE_FLAG))
        return offset + pixel_count * bytes_per_pixel;
    for (size_t decoded_count = 0;
         decoded_count < pixel_count && offset <= g_bytes_get_size(file);) {
        const uint32_t packet = read_le(file, offset, 1);
        const size_t run_length = packet % RLE_PACKET_FLAG + 1;
        offset += 1 + bytes_per_pixel * (packet & RLE_PACKET_FLAG ? 1 : run_length);
        decoded_count += run_length;
    }
    return offset;
}

/* Only mdat and meta count, because arbitrary data may follow the last box. */
static bool heif_is_truncated(GBytes *file)
{
    kf_box remaining = kf_box_get_root(file);
    for (kf_box box; kf_box_next(file, &remaining, &box);)
        continue;
    const kf_box overrun = { .start = remaining.data };
    return kf_box_has_type(file, overrun, "mdat") || kf_box_has_type(file, overrun, "meta");
}

/* EOI cannot occur in entropy-coded data, but can in an earlier thumbnail or in trailing data. */
bool kf_jpeg_has_end_marker(GBytes *file)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    if (MATCHES_LITERAL(file, size - 2, "\xff\xd9"))
        return true;
    size_t offset = JPEG_FIRST_SEGMENT_OFFSET;
    while (is_jpeg_header_segment(file, offset))
        offset = skip_jpeg_segment(file, offset);
    return offset < size && memmem(data + offset, size - offset, "\xff\xd9", 2);
}

/* Readers accept up to 1024 bytes after the marker. Some writers also pad with null bytes. */
static bool pdf_has_end_marker(GBytes *file)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    while (size && !data[size - 1])
        size--;
    const size_t tail_size = MIN(size, 1024);
    return memmem(data + size - tail_size, tail_size, "%%EOF", 5);
}

bool kf_is_truncated(GBytes *file, kf_image_format image_format)
{
    const size_t size = g_bytes_get_size(file);
    switch (image_format) {
    case KF_IMAGE_FORMAT_HEIF:
        return heif_is_truncated(file);
    case KF_IMAGE_FORMAT_WEBP:
        return (size_t)read_le(file, 4, 4) + 8 > size;
    case KF_IMAGE_FORMAT_GIF:
        return find_gif_end(file, &(int){ 0 }) > size;
    case KF_IMAGE_FORMAT_BMP:
        return read_le(file, BMP_FILE_SIZE_OFFSET, 4) > size;
    case KF_IMAGE_FORMAT_TGA:
        return find_tga_end(file) > size;
    case KF_IMAGE_FORMAT_PDF:
        return !pdf_has_end_marker(file);
    default:
        return false;
    }
}
