#include "encode/codecs/prores_repair.h"

#include <libavutil/common.h>
#include <libavutil/error.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

/* Byte offsets in the frame, picture and slice headers. */
enum { FRAME_HEADER = 8, VERSION = 11, WIDTH = 16, HEIGHT = 18, CHROMA_FORMAT = 20 };
enum { ALPHA_TYPE = 25, MIN_FRAME_HEADER_END = 28 };
enum { PICTURE_SIZE = 1, LOG2_SLICE_SIZE = 7 };
enum { PLANE_SIZES = 2 };

enum { MIN_HEADER_SIZE = 8 }; /* of a picture, and of a slice that has alpha */
enum { MACROBLOCK_SIZE = 16 };

typedef struct slice_grid {
    int mb_width, max_slice_mb_count, slice_count;
} slice_grid;

/* A picture and a slice both start with the size of their header. */
static int get_header_size(const uint8_t *header)
{
    return header[0] >> 3;
}

static int get_alpha_offset(const uint8_t *slice)
{
    const uint8_t *plane_sizes = slice + PLANE_SIZES;
    return get_header_size(slice) + AV_RB16(plane_sizes) + AV_RB16(plane_sizes + 2) +
           AV_RB16(plane_sizes + 4);
}

/* The picture header's slice count is not used, because it overflows above 65535 slices. */
static slice_grid get_slice_grid(const uint8_t *frame, const uint8_t *picture)
{
    const int mb_width = (AV_RB16(frame + WIDTH) + MACROBLOCK_SIZE - 1) / MACROBLOCK_SIZE;
    const int mb_height = (AV_RB16(frame + HEIGHT) + MACROBLOCK_SIZE - 1) / MACROBLOCK_SIZE;
    const int max_mb_count = 1 << (picture[LOG2_SLICE_SIZE] >> 4 & 3);
    const int row_slice_count =
        mb_width / max_mb_count + av_popcount((unsigned)(mb_width % max_mb_count));
    return (slice_grid){ mb_width, max_mb_count, row_slice_count * mb_height };
}

/* Whether the slice table, every slice and its alpha data start and end within `size` bytes. */
static bool has_valid_slices(const uint8_t *picture, int size, int slice_count)
{
    const int table_end = get_header_size(picture) + 2 * slice_count;
    if (get_header_size(picture) < MIN_HEADER_SIZE || table_end > size)
        return false;
    for (int entry = get_header_size(picture), offset = table_end; entry < table_end; entry += 2) {
        const int slice_size = AV_RB16(picture + entry);
        if (slice_size < MIN_HEADER_SIZE || slice_size >= FFMIN(size - offset + 1, UINT16_MAX) ||
            get_header_size(picture + offset) < MIN_HEADER_SIZE ||
            get_alpha_offset(picture + offset) > slice_size)
            return false;
        offset += slice_size;
    }
    return true;
}

/* Reads up to 25 bits. May read into the packet's padding. */
static unsigned peek_bits(const uint8_t *data, int bit_offset, int bit_count)
{
    return AV_RB32(data + bit_offset / 8) << bit_offset % 8 >> (32 - bit_count);
}

/* 16-bit alpha is coded as (difference, run length) pairs, and prores_ks omitted a final run of
 * length 1. Returns the bit offset of such a run, or -1 if there is none. */
static int find_omitted_run(const uint8_t *alpha, int size, int sample_count)
{
    enum { LONG_DIFF_BITS = 17, SHORT_DIFF_BITS = 8, SHORT_RUN_BITS = 5, LONG_RUN_BITS = 16 };
    for (int bit_offset = 0; sample_count > 0 && bit_offset < 8 * size;) {
        bit_offset += peek_bits(alpha, bit_offset, 1) ? LONG_DIFF_BITS : SHORT_DIFF_BITS;
        if (--sample_count == 0)
            return bit_offset <= 8 * size ? bit_offset : -1;
        const int run_bits = peek_bits(alpha, bit_offset, 1)                ? 1
                             : peek_bits(alpha, bit_offset, SHORT_RUN_BITS) ? SHORT_RUN_BITS
                                                                            : LONG_RUN_BITS;
        sample_count -= run_bits > 1 ? (int)peek_bits(alpha, bit_offset, run_bits) : 0;
        bit_offset += run_bits;
    }
    return -1;
}

/* Returns the output size, which is `size` or `size` + 1. */
static int copy_slice(uint8_t *output, const uint8_t *slice, int size, int mb_count)
{
    const int alpha_offset = get_alpha_offset(slice);
    const int bit_offset = find_omitted_run(slice + alpha_offset, size - alpha_offset,
                                            mb_count * MACROBLOCK_SIZE * MACROBLOCK_SIZE);
    memcpy(output, slice, (size_t)size);
    if (bit_offset < 0)
        return size;
    if (alpha_offset + bit_offset / 8 == size)
        output[size++] = 0;
    output[alpha_offset + bit_offset / 8] |= 0x80 >> bit_offset % 8;
    return size;
}

/* Returns the output size. */
static int copy_picture(uint8_t *output, const uint8_t *picture, slice_grid grid)
{
    const int table_end = get_header_size(picture) + 2 * grid.slice_count;
    const uint8_t *slice = picture + table_end;
    int size = table_end;
    memcpy(output, picture, (size_t)get_header_size(picture));
    for (int entry = get_header_size(picture), mb_x = 0; entry < table_end; entry += 2) {
        int mb_count = grid.max_slice_mb_count;
        while (mb_x + mb_count > grid.mb_width)
            mb_count /= 2;
        mb_x = (mb_x + mb_count) % grid.mb_width;
        const int slice_size = copy_slice(output + size, slice, AV_RB16(picture + entry), mb_count);
        AV_WB16(output + entry, (uint16_t)slice_size);
        slice += AV_RB16(picture + entry);
        size += slice_size;
    }
    AV_WB32(output + PICTURE_SIZE, (uint32_t)size);
    return size;
}

static int complete_alpha_runs(AVPacket *packet)
{
    const uint8_t *frame = packet->data;
    const int picture = FRAME_HEADER + AV_RB16(frame + FRAME_HEADER);
    if (picture < MIN_FRAME_HEADER_END || picture + MIN_HEADER_SIZE > packet->size)
        return AVERROR_INVALIDDATA;
    const slice_grid grid = get_slice_grid(frame, frame + picture);
    if (!has_valid_slices(frame + picture, packet->size - picture, grid.slice_count))
        return AVERROR_INVALIDDATA;
    AVPacket *copy = av_packet_alloc();
    int code = copy ? av_new_packet(copy, packet->size + grid.slice_count) : AVERROR(ENOMEM);
    if (code >= 0)
        code = av_packet_copy_props(copy, packet);
    if (code >= 0) {
        memcpy(copy->data, frame, (size_t)picture);
        av_shrink_packet(copy, picture + copy_picture(copy->data + picture, frame + picture, grid));
        AV_WB32(copy->data, (uint32_t)copy->size);
        av_packet_unref(packet);
        av_packet_move_ref(packet, copy);
    }
    av_packet_free(&copy);
    return code;
}

int kf_prores_repair(AVPacket *packet)
{
    enum { CHROMA_422 = 2, ALPHA_TYPE_MASK = 0x0f };
    const int code =
        packet->size < MIN_FRAME_HEADER_END ? AVERROR_INVALIDDATA : av_packet_make_writable(packet);
    if (code < 0)
        return code;
    uint8_t *frame = packet->data;
    frame[ALPHA_TYPE] &= ALPHA_TYPE_MASK;
    /* Version 0 has only 4:2:2, and no alpha. */
    frame[VERSION] = frame[CHROMA_FORMAT] >> 6 != CHROMA_422 || frame[ALPHA_TYPE];
    return frame[ALPHA_TYPE] ? complete_alpha_runs(packet) : 0;
}
