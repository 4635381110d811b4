#include "decode/image/jpeg.h"

#include "decode/image/image_truncation.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

/* jerror.h requires jpeglib.h. */
#include <jerror.h>

typedef struct jpeg_reader {
    struct jpeg_decompress_struct info;
    struct jpeg_error_mgr errors;
    jmp_buf jump;
    kf_vips_decode_context *decoding;
    int shrink;
    bool hit_eof; /* libjpeg then inserts an EOI marker */
    JSAMPARRAY row;
} jpeg_reader;

[[noreturn]] static void abort_decoding(jpeg_reader *reader, const char *cause)
{
    kf_vips_decode_context *decoding = reader->decoding;
    decoding->has_failed = true;
    if (reader->errors.msg_code == JERR_OUT_OF_MEMORY)
        kf_fail_memory(decoding->err);
    else
        kf_fail_corrupt_image(decoding->err, decoding->name, KF_IMAGE_FORMAT_JPEG,
                              reader->hit_eof ? KF_TRUNCATED_MESSAGE : cause);
    longjmp(reader->jump, 1);
}

static void handle_error(j_common_ptr info)
{
    char cause[JMSG_LENGTH_MAX];
    info->err->format_message(info, cause);
    abort_decoding(info->client_data, cause);
}

/* After any other warning, libjpeg would continue and output invalid pixels. */
static void handle_message(j_common_ptr info, int level)
{
    jpeg_reader *reader = info->client_data;
    const int code = info->err->msg_code;
    reader->hit_eof |= code == JWRN_JPEG_EOF;
    /* Arithmetic coding may omit trailing bytes, so only EOI proves that the data is complete. */
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_NOT_SEQUENTIAL ||
                             code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                             (code == JWRN_JPEG_EOF && !reader->info.arith_code);
    if (level < 0 && !is_harmless)
        handle_error(info);
}

static void read_header(jpeg_reader *reader)
{
    reader->info.err = jpeg_std_error(&reader->errors);
    reader->errors.error_exit = handle_error;
    reader->errors.emit_message = handle_message;
    reader->info.client_data = reader;
    jpeg_create_decompress(&reader->info);
    GBytes *file = reader->decoding->file;
    jpeg_mem_src(&reader->info, g_bytes_get_data(file, nullptr), g_bytes_get_size(file));
    jpeg_read_header(&reader->info, TRUE);
}

/* A component's first scan sets its quant_table, and later scans refine its coefficients. */
static bool has_all_scans(const struct jpeg_decompress_struct *info)
{
    for (int c = 0; c < info->num_components; c++) {
        if (!info->comp_info[c].quant_table)
            return false;
        for (int i = 0; info->progressive_mode && i < DCTSIZE2; i++) {
            if (info->coef_bits[c][i] != 0)
                return false;
        }
    }
    return true;
}

/* Stops after the last scan, because vendor data may follow instead of EOI. */
static void read_scans(jpeg_reader *reader)
{
    for (;;) {
        const int event = jpeg_consume_input(&reader->info);
        if (event == JPEG_SCAN_COMPLETED && has_all_scans(&reader->info))
            break;
        if (event == JPEG_REACHED_EOI && reader->hit_eof)
            abort_decoding(reader, KF_TRUNCATED_MESSAGE);
        if (event == JPEG_REACHED_EOI)
            break;
    }
    jpeg_start_output(&reader->info, reader->info.input_scan_number);
}

static void start_decoding(jpeg_reader *reader)
{
    struct jpeg_decompress_struct *info = &reader->info;
    info->scale_num = 1;
    info->scale_denom = (unsigned)reader->shrink;
    info->buffered_image = jpeg_has_multiple_scans(info);
    jpeg_start_decompress(info);
    if (info->buffered_image)
        read_scans(reader);
    reader->row = info->mem->alloc_sarray(
        (j_common_ptr)info, JPOOL_IMAGE, info->output_width * (unsigned)info->output_components, 1);
}

static bool probe_with_setjmp(jpeg_reader *reader, kf_picture_header *header)
{
    constexpr int MAX_PIXELS_PER_BYTE = 4096;
    if (setjmp(reader->jump))
        return false;
    read_header(reader);
    header->pixel_aspect =
        kf_density_to_pixel_aspect(reader->info.X_density, reader->info.Y_density);
    GBytes *file = reader->decoding->file;
    if (kf_size_get_area(header->stored_size) / MAX_PIXELS_PER_BYTE > g_bytes_get_size(file))
        abort_decoding(reader, "the file is too short for its declared dimensions");
    if (kf_jpeg_has_end_marker(file))
        return true;
    /* Some phones omit EOI. Only decoding shows whether image data is missing too. */
    start_decoding(reader);
    while (reader->info.output_scanline < reader->info.output_height)
        jpeg_read_scanlines(&reader->info, reader->row, 1);
    return true;
}

bool kf_jpeg_probe(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    kf_vips_decode_context decoding = { .name = name, .file = file, .err = err };
    jpeg_reader reader = { .decoding = &decoding, .shrink = DCTSIZE };
    const bool ok = probe_with_setjmp(&reader, header);
    jpeg_destroy_decompress(&reader.info);
    return ok;
}

static void read_rows(jpeg_reader *reader, const VipsRegion *region)
{
    if (!reader->row) {
        read_header(reader);
        start_decoding(reader);
    }
    const size_t row_size = (size_t)region->valid.width * (size_t)reader->info.output_components;
    for (ptrdiff_t y = 0; y < region->valid.height; y++) {
        uint8_t *dst = region->data + y * region->bpl;
        jpeg_read_scanlines(&reader->info, reader->row, 1);
        memcpy(dst, reader->row[0], row_size);
        /* Adobe stores CMYK inverted, and other encoders do the same. */
        for (size_t i = 0; reader->info.out_color_space == JCS_CMYK && i < row_size; i++)
            dst[i] = UINT8_MAX - dst[i];
    }
}

static int generate_region(VipsRegion *region, void *, void *data, void *, gboolean *)
{
    jpeg_reader *reader = data;
    if (reader->decoding->has_failed || region->valid.top != (int)reader->info.output_scanline)
        return -1;
    if (setjmp(reader->jump))
        return -1;
    read_rows(reader, region);
    return 0;
}

static void free_reader(void *data)
{
    jpeg_destroy_decompress(&((jpeg_reader *)data)->info);
    g_free(data);
}

VipsImage *kf_jpeg_open_stream(kf_vips_decode_context *decoding, VipsImage *header_image,
                               int shrink)
{
    AUTO_UNREF VipsImage *rows = kf_vips_new_like(header_image);
    if (!rows)
        return nullptr;
    jpeg_reader *reader = g_new0(jpeg_reader, 1);
    reader->decoding = decoding;
    reader->shrink = shrink;
    g_object_set_data_full(G_OBJECT(rows), "reader", reader, free_reader);
    VipsImage *image = nullptr;
    if (vips_image_generate(rows, nullptr, generate_region, nullptr, reader, nullptr) ||
        vips_sequential(rows, &image, "tile_height", DCTSIZE, nullptr))
        return nullptr;
    return image;
}
