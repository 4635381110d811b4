#include "format/png/chunks.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <png.h>
#include <string.h>
#include <unistd.h>

constexpr int SIGNATURE_SIZE = 8;
constexpr int FIELD_SIZE = 4;
constexpr int CHUNK_OVERHEAD = 3 * FIELD_SIZE;

bool kf_png_has_signature(GBytes *file)
{
    return g_bytes_get_size(file) >= SIGNATURE_SIZE &&
           png_sig_cmp(g_bytes_get_data(file, nullptr), 0, SIGNATURE_SIZE) == 0;
}

kf_png_chunk_iterator kf_png_iterate_chunks(GBytes *file)
{
    if (!kf_png_has_signature(file))
        return (kf_png_chunk_iterator){ 0 };
    const uint8_t *data = g_bytes_get_data(file, nullptr);
    return (kf_png_chunk_iterator){ .next = data + SIGNATURE_SIZE,
                                    .end = data + g_bytes_get_size(file) };
}

bool kf_png_next_chunk(kf_png_chunk_iterator *chunks, kf_png_chunk *chunk)
{
    if (!chunks->next || chunks->end - chunks->next < CHUNK_OVERHEAD)
        return false;
    const uint32_t size = png_get_uint_32(chunks->next);
    if (size > (size_t)(chunks->end - chunks->next) - CHUNK_OVERHEAD)
        return false;
    const uint8_t *type = chunks->next + FIELD_SIZE;
    *chunk = (kf_png_chunk){ .type = type, .data = type + FIELD_SIZE, .bytes = size };
    chunks->next = kf_png_chunk_has_type(chunk, "IEND") ? nullptr : chunk->data + size + FIELD_SIZE;
    return true;
}

bool kf_png_chunk_has_type(const kf_png_chunk *chunk, const char type[4])
{
    return memcmp(chunk->type, type, FIELD_SIZE) == 0;
}

uint32_t kf_png_chunk_read_u32(const kf_png_chunk *chunk, size_t offset)
{
    return png_get_uint_32(chunk->data + offset);
}

bool kf_png_chunk_has_valid_crc(const kf_png_chunk *chunk)
{
    return crc32_gzip_refl(0, chunk->type, (uint64_t)chunk->bytes + FIELD_SIZE) ==
           kf_png_chunk_read_u32(chunk, chunk->bytes);
}

bool kf_png_has_valid_structure(GBytes *file)
{
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    kf_png_chunk chunk;
    if (!kf_png_next_chunk(&chunks, &chunk) || !kf_png_chunk_has_type(&chunk, "IHDR"))
        return false;
    int idat_run_count = 0;
    bool previous_is_idat = false;
    while (kf_png_chunk_has_valid_crc(&chunk)) {
        if (kf_png_chunk_has_type(&chunk, "IEND"))
            return idat_run_count == 1;
        const bool is_idat = kf_png_chunk_has_type(&chunk, "IDAT");
        idat_run_count += is_idat && !previous_is_idat;
        previous_is_idat = is_idat;
        if (!kf_png_next_chunk(&chunks, &chunk))
            break;
    }
    return false;
}

bool kf_png_has_text(const char *path, const char *keyword, const char *text)
{
    const size_t offset = strlen(keyword) + 1;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new(path, FALSE, nullptr);
    if (!mapping)
        return false;
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapping);
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk; kf_png_next_chunk(&chunks, &chunk);) {
        if (kf_png_chunk_has_type(&chunk, "tEXt") && chunk.bytes > offset &&
            memcmp(chunk.data, keyword, offset) == 0 &&
            (!text || (chunk.bytes - offset == strlen(text) &&
                       memcmp(chunk.data + offset, text, strlen(text)) == 0)))
            return true;
    }
    return false;
}

bool kf_png_lacks_software_tag(const char *path)
{
    return !kf_png_has_text(path, "Software", KF_PNG_SOFTWARE) &&
           (access(path, F_OK) == 0 || errno != ENOENT);
}
