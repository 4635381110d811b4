/* Frames are always RGBA, because transparent pixels preserve the previous frame. */
#include "encode/animation/animation_codec.h"
#include "format/png/chunks.h"
#include "format/png/encode.h"

#include <isa-l/crc.h>
#include <png.h>

constexpr int CHUNK_TYPE_SIZE = 4;
constexpr int BLOCK_SIZE = 8;
constexpr int TICKS_PER_SECOND = 1000;

static void release_encoder(void *encoder)
{
    kf_png_encoder_release(encoder);
}

static bool is_frame_lossless(const kf_image_encoder_options *, const kf_image *, bool)
{
    return true;
}

static bool encode_subframe(void *self, const kf_image_encoder_options *options,
                            const kf_subframe *subframe, GByteArray *out, kf_error *err)
{
    kf_png_encoder *encoder = self;
    kf_subframe_zero_transparent(subframe);
    const size_t size = kf_png_deflate(encoder, &subframe->image, options->compression, err);
    g_byte_array_append(out, encoder->deflated.data, (guint)size);
    return size;
}

static void write_be32(FILE *file, size_t value)
{
    const uint32_t big_endian = GUINT32_TO_BE((uint32_t)value);
    kf_write_bytes(file, &big_endian, sizeof big_endian);
}

/* The chunk data is `fields` followed by `payload`, which may be nullptr. */
static void write_chunk(FILE *file, const char type[CHUNK_TYPE_SIZE], const void *fields,
                        size_t fields_size, const GByteArray *payload)
{
    write_be32(file, fields_size + (payload ? payload->len : 0));
    kf_write_bytes(file, type, CHUNK_TYPE_SIZE);
    kf_write_bytes(file, fields, fields_size);
    uint32_t crc = crc32_gzip_refl(0, (const uint8_t *)type, CHUNK_TYPE_SIZE);
    crc = crc32_gzip_refl(crc, fields, fields_size);
    if (payload) {
        kf_write_bytes(file, payload->data, payload->len);
        crc = crc32_gzip_refl(crc, payload->data, payload->len);
    }
    write_be32(file, crc);
}

static void write_header(FILE *file, const kf_animation_header *header)
{
    static const char signature[] = "\x89PNG\r\n\x1a\n";
    static const char software[] = "Software\0" KF_PNG_SOFTWARE;
    const uint8_t intent = PNG_sRGB_INTENT_PERCEPTUAL;
    const struct __attribute__((packed)) {
        uint32_t width, height;
        uint8_t depth, color_type, compression, filter, interlace;
    } ihdr = { .width = GUINT32_TO_BE((uint32_t)header->size.width),
               .height = GUINT32_TO_BE((uint32_t)header->size.height),
               .depth = 8,
               .color_type = PNG_COLOR_TYPE_RGBA };
    const struct {
        uint32_t num_frames, num_plays;
    } control = { .num_frames = GUINT32_TO_BE(header->frame_count) };
    kf_write_bytes(file, signature, sizeof signature - 1);
    write_chunk(file, "IHDR", &ihdr, sizeof ihdr, nullptr);
    write_chunk(file, "acTL", &control, sizeof control, nullptr);
    write_chunk(file, "sRGB", &intent, sizeof intent, nullptr);
    write_chunk(file, "tEXt", software, sizeof software - 1, nullptr);
}

/* fcTL and fdAT have sequence numbers; the first frame's IDAT has none. */
static void write_packet(FILE *file, const kf_animation_packet *packet, uint32_t index,
                         uint32_t delay)
{
    const kf_subframe_rect *rect = &packet->rect;
    const struct __attribute__((packed)) {
        uint32_t sequence, width, height, x, y;
        uint16_t delay_num, delay_den;
        uint8_t dispose, blend;
    } control = { .sequence = GUINT32_TO_BE(index ? 2 * index - 1 : 0),
                  .width = GUINT32_TO_BE((uint32_t)rect->size.width),
                  .height = GUINT32_TO_BE((uint32_t)rect->size.height),
                  .x = GUINT32_TO_BE((uint32_t)rect->x),
                  .y = GUINT32_TO_BE((uint32_t)rect->y),
                  .delay_num = GUINT16_TO_BE((uint16_t)delay),
                  .delay_den = GUINT16_TO_BE(TICKS_PER_SECOND),
                  .blend = rect->use_blending };
    const uint32_t sequence = GUINT32_TO_BE(2 * index);
    write_chunk(file, "fcTL", &control, sizeof control, nullptr);
    write_chunk(file, index ? "fdAT" : "IDAT", &sequence, index ? sizeof sequence : 0,
                packet->data);
}

static void write_trailer(FILE *file)
{
    write_chunk(file, "IEND", "", 0, nullptr);
}

const kf_animation_codec kf_apng_codec = { .block_size = BLOCK_SIZE,
                                           .encoder_size = sizeof(kf_png_encoder),
                                           .release = release_encoder,
                                           .is_lossless = is_frame_lossless,
                                           .encode = encode_subframe,
                                           .write_header = write_header,
                                           .write_packet = write_packet,
                                           .write_trailer = write_trailer };
