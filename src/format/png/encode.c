#include "format/png/encode.h"

#include "format/png/chunks.h"
#include "format/png/row_filter.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <png.h>
#include <string.h>

constexpr int STRIP_SIZE = 1 << 17; /* fits in the CPU cache */
constexpr int MAX_OVERHEAD = 1024;  /* upper bound for all but the IDAT data */
constexpr int LIBDEFLATE_LEVEL = 7;

static void byteswap_samples(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(uint16_t)) {
        uint16_t sample;
        memcpy(&sample, data + i, sizeof sample);
        sample = GUINT16_SWAP_LE_BE_CONSTANT(sample);
        memcpy(data + i, &sample, sizeof sample);
    }
}

/* Filters `row_count` rows, starting at `first_row`, into encoder->filtered. */
static void filter_rows(const kf_png_encoder *encoder, const kf_image *image, int filter,
                        int first_row, int row_count)
{
    kf_png_row row = { .size = kf_image_get_row_size(image),
                       .bytes_per_pixel = kf_image_get_pixel_step(image) };
    uint8_t *out = encoder->filtered.data;
    for (int y = first_row; y < first_row + row_count; y++, out += row.size + 1) {
        /* The first row has no previous row, so it uses Sub, which ignores it. */
        row.above = kf_image_get_pixel(image, 0, MAX(y - 1, 0));
        kf_png_filter(&row, y ? filter : PNG_FILTER_VALUE_SUB, kf_image_get_pixel(image, 0, y),
                      out);
        /* Filters work per byte, so the swap to big-endian can follow them. */
        if (image->format.depth > 8)
            byteswap_samples(out + 1, row.size);
    }
}

/* The output of ISA-L 2.30 depends on the address of `stream` if its main loop reads the first
 * byte. So that byte gets a block of its own. */
static bool flush_first_byte(struct isal_zstream *stream)
{
    const uint32_t remaining_size = stream->avail_in - 1;
    stream->avail_in = 1;
    stream->flush = SYNC_FLUSH;
    const bool ok = isal_deflate(stream) == COMP_OK;
    stream->avail_in += remaining_size;
    stream->flush = NO_FLUSH;
    return ok;
}

/* deflate_fast and deflate_small return the size of encoder->deflated, or 0 if out of memory. */

static size_t deflate_fast(kf_png_encoder *encoder, const kf_image *image, kf_error *err)
{
    const size_t filtered_row_size = kf_image_get_row_size(image) + 1;
    const int strip_rows = (int)(STRIP_SIZE / filtered_row_size) + 1;
    if (!kf_buffer_reserve(&encoder->filtered, filtered_row_size * (size_t)strip_rows, err) ||
        !kf_buffer_reserve(&encoder->workspace, ISAL_DEF_LVL1_DEFAULT, err))
        return 0;
    struct isal_zstream stream;
    isal_deflate_init(&stream);
    stream.level = 1;
    stream.level_buf = encoder->workspace.data;
    stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream.gzip_flag = IGZIP_ZLIB;
    stream.next_out = encoder->deflated.data;
    stream.avail_out = (uint32_t)encoder->deflated.capacity;
    for (int y = 0; y < image->size.height; y += strip_rows) {
        const int row_count = MIN(strip_rows, image->size.height - y);
        filter_rows(encoder, image, PNG_FILTER_VALUE_UP, y, row_count);
        stream.next_in = encoder->filtered.data;
        stream.avail_in = (uint32_t)(filtered_row_size * (size_t)row_count);
        if (y == 0 && !flush_first_byte(&stream))
            break;
        stream.end_of_stream = y + row_count == image->size.height;
        if (isal_deflate(&stream) != COMP_OK || stream.avail_in)
            break;
    }
    return stream.internal_state.state == ZSTATE_END ? stream.total_out : 0;
}

static size_t compress_rows(kf_png_encoder *encoder, struct libdeflate_compressor *compressor,
                            const kf_image *image, int filter, int first_row, int row_count)
{
    filter_rows(encoder, image, filter, first_row, row_count);
    return libdeflate_zlib_compress(compressor, encoder->filtered.data,
                                    (kf_image_get_row_size(image) + 1) * (size_t)row_count,
                                    encoder->deflated.data, encoder->deflated.capacity);
}

/* Paeth suits most photographs and None most screenshots, so test each on sample strips. */
static int choose_filter(kf_png_encoder *encoder, struct libdeflate_compressor *compressor,
                         const kf_image *image)
{
    constexpr int STRIP_COUNT = 4;
    constexpr int STRIP_ROWS = 8;
    constexpr int PAETH_BIAS_PERCENT = 2;
    const int row_count = MIN(STRIP_ROWS, image->size.height);
    int best = PNG_FILTER_VALUE_PAETH;
    size_t min_size = SIZE_MAX;
    for (int filter = PNG_FILTER_VALUE_PAETH; filter >= PNG_FILTER_VALUE_NONE; filter--) {
        size_t size = 0;
        for (int strip = 0; strip < STRIP_COUNT; strip++)
            size += compress_rows(
                encoder, compressor, image, filter,
                (image->size.height - row_count) * (2 * strip + 1) / (2 * STRIP_COUNT), row_count);
        if (filter != PNG_FILTER_VALUE_PAETH)
            size += size * PAETH_BIAS_PERCENT / 100;
        if (size < min_size) {
            min_size = size;
            best = filter;
        }
    }
    return best;
}

static size_t deflate_small(kf_png_encoder *encoder, const kf_image *image, kf_error *err)
{
    if (!kf_buffer_reserve(&encoder->filtered,
                           kf_image_get_data_size(image) + (size_t)image->size.height, err))
        return 0;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LIBDEFLATE_LEVEL);
    if (!compressor)
        return 0;
    const int filter = choose_filter(encoder, compressor, image);
    const size_t compressed_size =
        compress_rows(encoder, compressor, image, filter, 0, image->size.height);
    libdeflate_free_compressor(compressor);
    return compressed_size;
}

static void append_bytes(png_structp png, png_bytep data, size_t size)
{
    kf_png_encoder *encoder = png_get_io_ptr(png);
    memcpy(encoder->file.data + encoder->file_size, data, size);
    encoder->file_size += size;
}

static bool write_with_setjmp(png_structp png, png_infop info, kf_png_encoder *encoder,
                              const kf_image *image, size_t deflated_size)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, encoder, append_bytes, nullptr);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)image->size.width, (png_uint_32)image->size.height,
                 image->format.depth,
                 image->format.channel_count == KF_RGBA ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    char key[] = "Software";
    char software[] = KF_PNG_SOFTWARE;
    const png_text text = { .compression = PNG_TEXT_COMPRESSION_NONE,
                            .key = key,
                            .text = software };
    png_set_text(png, info, &text, 1);
    png_write_info(png, info);
    for (size_t offset = 0; offset < deflated_size; offset += PNG_UINT_31_MAX)
        png_write_chunk(png, (png_const_bytep) "IDAT", encoder->deflated.data + offset,
                        MIN(deflated_size - offset, PNG_UINT_31_MAX));
    /* png_write_end would fail, because libpng wrote no rows itself. */
    png_write_chunk(png, (png_const_bytep) "IEND", nullptr, 0);
    return true;
}

size_t kf_png_deflate(kf_png_encoder *encoder, const kf_image *image,
                      kf_png_compression compression, kf_error *err)
{
    /* Deflate slightly expands incompressible data. */
    const size_t raw_size = kf_image_get_data_size(image) + (size_t)image->size.height;
    if (!kf_buffer_reserve(&encoder->deflated, raw_size + raw_size / 4 + MAX_OVERHEAD, err))
        return 0;
    const size_t size =
        (compression == KF_COMPRESSION_SMALL ? deflate_small : deflate_fast)(encoder, image, err);
    return size ? size : kf_fail_memory(err);
}

bool kf_png_encode(kf_png_encoder *encoder, const kf_image *image, kf_png_compression compression,
                   kf_error *err)
{
    const size_t deflated_size = kf_png_deflate(encoder, image, compression, err);
    if (!deflated_size ||
        !kf_buffer_reserve(&encoder->file, encoder->deflated.capacity + MAX_OVERHEAD, err))
        return false;
    encoder->file_size = 0;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const bool ok = info && write_with_setjmp(png, info, encoder, image, deflated_size);
    png_destroy_write_struct(&png, &info);
    return ok || kf_fail_memory(err);
}

void kf_png_encoder_release(kf_png_encoder *encoder)
{
    kf_buffer_release(&encoder->file);
    kf_buffer_release(&encoder->filtered);
    kf_buffer_release(&encoder->deflated);
    kf_buffer_release(&encoder->workspace);
}
