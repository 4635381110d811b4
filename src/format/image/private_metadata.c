#include "format/image/private_metadata.h"

#include "util/byte_reader.h"

/* Each returns the size of the block at `offset`, or 0 if there are no more blocks. */

static size_t inspect_jpeg_segment(GBytes *file, size_t offset, bool *is_private)
{
    enum { START_OF_SCAN = 0xda, EXIF_OR_XMP = 0xe1, IPTC = 0xed, COMMENT = 0xfe, PREFIX = 0xff };
    const uint32_t marker = read_be(file, offset + 1, 1);
    *is_private = marker == EXIF_OR_XMP || marker == IPTC || marker == COMMENT;
    if (read_be(file, offset, 1) != PREFIX || marker == START_OF_SCAN)
        return 0;
    return marker == PREFIX ? 1 : 2 + (size_t)read_be(file, offset + 2, 2);
}

static size_t inspect_png_chunk(GBytes *file, size_t offset, bool *is_private)
{
    constexpr size_t LENGTH_TYPE_AND_CRC_SIZE = 12;
    *is_private =
        MATCHES_LITERAL(file, offset + 4, "eXIf") || MATCHES_LITERAL(file, offset + 4, "tEXt") ||
        MATCHES_LITERAL(file, offset + 4, "zTXt") || MATCHES_LITERAL(file, offset + 4, "iTXt");
    return LENGTH_TYPE_AND_CRC_SIZE + read_be(file, offset, 4);
}

GByteArray *kf_strip_private_metadata(GBytes *file)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    const bool is_jpeg = MATCHES_LITERAL(file, 0, "\xff\xd8");
    size_t offset = is_jpeg ? 2 : MATCHES_LITERAL(file, 0, "\x89PNG\r\n\x1a\n") ? 8 : size;
    GByteArray *copy = g_byte_array_new();
    size_t kept_start = 0;
    while (offset < size) {
        bool is_private = false;
        const size_t block_size =
            (is_jpeg ? inspect_jpeg_segment : inspect_png_chunk)(file, offset, &is_private);
        if (!block_size)
            break;
        const size_t end = offset + MIN(block_size, size - offset);
        if (is_private) {
            g_byte_array_append(copy, data + kept_start, (guint)(offset - kept_start));
            kept_start = end;
        }
        offset = end;
    }
    return kept_start < size
               ? g_byte_array_append(copy, data + kept_start, (guint)(size - kept_start))
               : copy;
}
