#include "compare/input/play_count.h"

#include "format/image/image_format.h"
#include "format/png/chunks.h"
#include "util/byte_reader.h"

/* The application extension counts repetitions after the first play. */
static uint32_t read_gif_play_count(GBytes *file)
{
    static const char *const signatures[] = { "!\xff\x0bNETSCAPE2.0\3\1", "!\xff\x0b"
                                                                          "ANIMEXTS1.0\3\1" };
    size_t size = 0;
    const char *data = g_bytes_get_data(file, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        const size_t length = strlen(signatures[i]);
        const char *extension = memmem(data, size, signatures[i], length);
        if (extension) {
            const uint32_t repeat_count = read_le(file, (size_t)(extension - data) + length, 2);
            return repeat_count ? repeat_count + 1 : 0;
        }
    }
    return 1;
}

static uint32_t read_webp_play_count(GBytes *file)
{
    constexpr size_t riff_header_size = 12;
    constexpr size_t chunk_header_size = 8;
    constexpr size_t background_color_size = 4;
    for (size_t offset = riff_header_size; offset < g_bytes_get_size(file);) {
        if (MATCHES_LITERAL(file, offset, "ANIM"))
            return read_le(file, offset + chunk_header_size + background_color_size, 2);
        const size_t payload_size = read_le(file, offset + 4, 4);
        offset += chunk_header_size + payload_size + payload_size % 2;
    }
    return 1;
}

static uint32_t read_png_play_count(GBytes *file)
{
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk; kf_png_next_chunk(&chunks, &chunk);) {
        if (kf_png_chunk_has_type(&chunk, "acTL") && chunk.bytes == 8)
            return kf_png_chunk_read_u32(&chunk, 4);
    }
    return 1;
}

uint32_t kf_read_play_count(GBytes *file)
{
    switch (kf_detect_image_format(file)) {
    case KF_IMAGE_FORMAT_GIF:
        return read_gif_play_count(file);
    case KF_IMAGE_FORMAT_WEBP:
        return read_webp_play_count(file);
    default:
        return read_png_play_count(file);
    }
}
