/* Fuzzes the PNG colour and orientation metadata parser, and the fast decoder. */
#include "fuzz.h"

#include "decode/image/png_metadata.h"
#include "format/png/chunks.h"
#include "format/png/decode.h"

#include <zlib.h>

/* Without this, nearly every mutation would be rejected by a CRC check. */
static void recompute_checksums(GBytes *file)
{
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk; kf_png_next_chunk(&chunks, &chunk);) {
        const guint32 crc = GUINT32_TO_BE((guint32)crc32(0, chunk.type, chunk.bytes + 4));
        memcpy((uint8_t *)chunk.data + chunk.bytes, &crc, sizeof crc);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MAX_PIXELS = 1 << 16 };
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    recompute_checksums(file);
    g_auto(kf_picture_header) header = { 0 };
    kf_error err;
    if (!kf_png_read_metadata(file, "x.png", &header, &err))
        return 0;
    g_assert(header.orientation >= 1 && header.orientation <= 8);
    kf_image image = { 0 };
    if (kf_size_get_area(header.stored_size) <= MAX_PIXELS &&
        kf_png_decode(file, "x.png", header.color.icc ? 16 : 8, &image, &err))
        g_assert(kf_size_equal(image.size, header.stored_size));
    kf_image_release(&image);

    return 0;
}
