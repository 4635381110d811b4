#include "format/png/inflate.h"

#include "format/png/chunks.h"
#include "format/png/row_filter.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

/* Fits in the CPU cache. */
constexpr int STRIP_SIZE = 1 << 18;

typedef struct inflater {
    struct inflate_state state;
    kf_png_chunk_iterator chunks;
} inflater;

static bool feed_next_idat(inflater *in)
{
    for (kf_png_chunk chunk; kf_png_next_chunk(&in->chunks, &chunk);) {
        if (kf_png_chunk_has_type(&chunk, "IDAT") && chunk.bytes) {
            in->state.next_in = (uint8_t *)chunk.data;
            in->state.avail_in = chunk.bytes;
            return true;
        }
    }
    return false;
}

/* Inflates until `out` is full or the stream ends. Returns the output size, or -1 on error. */
static int64_t inflate_into(inflater *in, uint8_t *out, size_t size)
{
    struct inflate_state *state = &in->state;
    state->next_out = out;
    state->avail_out = (uint32_t)size;
    for (;;) {
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return -1;
        if (state->avail_out == 0 || state->block_state == ISAL_BLOCK_FINISH)
            return (int64_t)(size - state->avail_out);
        if (state->avail_in || !feed_next_idat(in))
            return -1;
    }
}

static bool inflate_rows(inflater *in, kf_image *image, uint8_t *strip, size_t strip_rows,
                         const uint8_t *zero_row)
{
    kf_png_row row = { .above = zero_row,
                       .size = kf_image_get_row_size(image),
                       .bytes_per_pixel = (size_t)image->format.channel_count };
    uint8_t *pixels = image->planes[0];
    for (size_t remaining_rows = (size_t)image->size.height; remaining_rows > 0;) {
        const size_t row_count = MIN(remaining_rows, strip_rows);
        const size_t size = row_count * (row.size + 1);
        if (inflate_into(in, strip, size) != (int64_t)size)
            return false;
        for (size_t offset = 0; offset < size; offset += row.size + 1, pixels += row.size) {
            if (!kf_png_unfilter(&row, strip + offset, pixels))
                return false;
            row.above = pixels;
        }
        remaining_rows -= row_count;
    }
    /* Reading to the end of the stream verifies its Adler-32. */
    return inflate_into(in, strip, 1) == 0;
}

bool kf_png_inflate(GBytes *file, kf_image *image)
{
    const size_t row_size = kf_image_get_row_size(image);
    const size_t strip_rows = MIN(STRIP_SIZE / row_size + 1, (size_t)image->size.height);
    inflater *in = malloc(sizeof *in);
    uint8_t *strip = malloc(strip_rows * (row_size + 1));
    uint8_t *zero_row = calloc(row_size, 1);
    bool ok = in && strip && zero_row && kf_png_has_valid_structure(file);
    if (ok) {
        isal_inflate_init(&in->state);
        in->state.crc_flag = ISAL_ZLIB;
        in->chunks = kf_png_iterate_chunks(file);
        ok = feed_next_idat(in) && inflate_rows(in, image, strip, strip_rows, zero_row);
    }
    free(zero_row);
    free(strip);
    free(in);
    return ok;
}
