/* Bounds-checked reads of file headers. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline bool matches_bytes(GBytes *file, size_t offset, const char *expected, size_t size)
{
    const void *data = g_bytes_get_region(file, 1, offset, size);
    return data && memcmp(data, expected, size) == 0;
}
#define MATCHES_LITERAL(file, offset, literal)                                                     \
    matches_bytes(file, offset, literal, sizeof(literal) - 1)

/* Reads a little-endian integer of up to 4 bytes. Returns 0 if out of bounds. */
static inline uint32_t read_le(GBytes *file, size_t offset, size_t size)
{
    const void *data = g_bytes_get_region(file, 1, offset, size);
    uint32_t value = 0;
    if (data)
        memcpy(&value, data, size);
    return value;
}

static inline uint32_t read_be(GBytes *file, size_t offset, size_t size)
{
    return GUINT32_SWAP_LE_BE(read_le(file, offset, size)) >> (32 - 8 * size);
}

static inline uint64_t read_be64(GBytes *file, size_t offset)
{
    return (uint64_t)read_be(file, offset, 4) << 32 | read_be(file, offset + 4, 4);
}

/* Returns nullptr if out of bounds. */
static inline GBytes *slice_bytes(GBytes *file, size_t offset, size_t size)
{
    return g_bytes_get_region(file, 1, offset, size) ? g_bytes_new_from_bytes(file, offset, size)
                                                     : nullptr;
}

/* BMP, TGA and JPEG header layout. */
constexpr int BMP_FILE_SIZE_OFFSET = 2;
constexpr int BMP_HEADER_SIZE_OFFSET = 14;
constexpr int BMP_WIDTH_OFFSET = 18;
constexpr int BMP_OS2_HEADER_SIZE = 12;
constexpr int TGA_COLOR_MAP_TYPE_OFFSET = 1;
constexpr int TGA_TYPE_OFFSET = 2;
constexpr int TGA_WIDTH_OFFSET = 12;
constexpr int TGA_HEIGHT_OFFSET = 14;
constexpr int TGA_DEPTH_OFFSET = 16;
constexpr int TGA_RLE_FLAG = 8; /* bit of the image type */

constexpr int JPEG_FIRST_SEGMENT_OFFSET = 2;
constexpr int JPEG_SEGMENT_HEADER_SIZE = 4;
constexpr int JPEG_MARKER_PREFIX = 0xff;

/* True if a segment that precedes the first scan starts at `offset`. */
static inline bool is_jpeg_header_segment(GBytes *file, size_t offset)
{
    constexpr int START_OF_SCAN = 0xda;
    return read_le(file, offset, 1) == JPEG_MARKER_PREFIX &&
           read_le(file, offset + 1, 1) != START_OF_SCAN;
}

/* A marker may be preceded by 0xff fill bytes. */
static inline size_t skip_jpeg_segment(GBytes *file, size_t offset)
{
    return offset + (read_le(file, offset + 1, 1) == JPEG_MARKER_PREFIX
                         ? 1
                         : 2 + read_be(file, offset + 2, 2));
}
