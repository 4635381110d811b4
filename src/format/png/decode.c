#include "format/png/decode.h"

#include "format/png/chunks.h"
#include "format/png/inflate.h"

#include <errno.h>
#include <png.h>
#include <stdckdint.h>
#include <string.h>

typedef struct png_reader {
    GBytes *file;
    size_t offset;
    const char *name;
    kf_error *err;
    png_structp png;
    png_infop info;
    /* Exactly one of `header` and `image` is set, and selects what is read. */
    kf_png_header *header;
    kf_image *image;
    int max_depth;
} png_reader;

static void handle_error(png_structp png, const char *message)
{
    const png_reader *reader = png_get_error_ptr(png);
    if (errno == ENOMEM)
        kf_fail_memory(reader->err);
    else
        kf_set_error(reader->err, KF_ERR_INPUT, "%s: corrupt PNG (%s); copy or export it again",
                     reader->name, message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp, const char *)
{
}

static void read_data(png_structp png, png_bytep out, size_t size)
{
    png_reader *reader = png_get_io_ptr(png);
    const void *data = g_bytes_get_region(reader->file, 1, reader->offset, size);
    if (!data)
        png_error(png, "the file is truncated");
    memcpy(out, data, size);
    reader->offset += size;
}

static kf_size get_image_size(const png_reader *reader)
{
    return (kf_size){ (int)png_get_image_width(reader->png, reader->info),
                      (int)png_get_image_height(reader->png, reader->info) };
}

static void fill_header(const png_reader *reader)
{
    png_charp name = nullptr;
    png_bytep profile = nullptr;
    png_uint_32 profile_size = 0;
    int compression_type = 0;
    reader->header->size = get_image_size(reader);
    reader->header->depth = MAX(png_get_bit_depth(reader->png, reader->info), 8);
    reader->header->is_grey =
        !(png_get_color_type(reader->png, reader->info) & PNG_COLOR_MASK_COLOR);
    if (png_get_iCCP(reader->png, reader->info, &name, &compression_type, &profile, &profile_size))
        reader->header->icc = g_bytes_new(profile, profile_size);
}

static bool supports_fast_path(const png_reader *reader)
{
    const int type = png_get_color_type(reader->png, reader->info);
    return (type == PNG_COLOR_TYPE_RGB || type == PNG_COLOR_TYPE_RGBA) &&
           png_get_bit_depth(reader->png, reader->info) == 8 &&
           png_get_interlace_type(reader->png, reader->info) == PNG_INTERLACE_NONE &&
           !png_get_valid(reader->png, reader->info, PNG_INFO_tRNS);
}

static bool read_pixels(const png_reader *reader)
{
    const bool use_fast_path = supports_fast_path(reader);
    png_set_expand(reader->png);
    png_set_gray_to_rgb(reader->png);
    if (reader->max_depth == 8)
        png_set_scale_16(reader->png);
    else
        png_set_swap(reader->png);
    const int pass_count = png_set_interlace_handling(reader->png);
    png_read_update_info(reader->png, reader->info);

    kf_image *image = reader->image;
    const kf_pixel_format format = kf_format_rgb(png_get_channels(reader->png, reader->info),
                                                 png_get_bit_depth(reader->png, reader->info));
    if (!kf_image_reserve(image, get_image_size(reader), format, reader->err))
        return false;
    if (use_fast_path && kf_png_inflate(reader->file, image))
        return true;
    for (int pass = 0; pass < pass_count; pass++) {
        for (int y = 0; y < image->size.height; y++)
            png_read_row(reader->png, kf_image_get_pixel(image, 0, y), nullptr);
    }
    png_read_end(reader->png, reader->info);
    return true;
}

static bool read_with_setjmp(png_reader *reader)
{
    /* libpng discards a valid ICC profile that conflicts with these chunks. Text is unused. */
    static const png_byte ignored_chunks[] = "gAMA\0cHRM\0sRGB\0zTXt\0iTXt\0tEXt\0iCCP";
    constexpr int CHUNK_NAME_SIZE = 5;
    constexpr int MAX_DEFLATE_RATIO = 1032;
    if (setjmp(png_jmpbuf(reader->png)))
        return false;
    errno = 0; /* libpng has no error codes; detect ENOMEM from malloc */
    png_set_read_fn(reader->png, reader, read_data);
    png_set_user_limits(reader->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(reader->png, PNG_HANDLE_CHUNK_NEVER, ignored_chunks,
                                (int)(sizeof ignored_chunks / CHUNK_NAME_SIZE) -
                                    (reader->header != nullptr));
    png_set_option(reader->png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(reader->png, reader->info);
    if (!kf_check_input_size(reader->name, get_image_size(reader).width,
                             get_image_size(reader).height, reader->err))
        return false;
    size_t data_size = 0;
    if (ckd_mul(&data_size, png_get_rowbytes(reader->png, reader->info),
                get_image_size(reader).height) ||
        data_size / MAX_DEFLATE_RATIO > g_bytes_get_size(reader->file))
        png_error(reader->png, "the file is too short for its declared dimensions");
    if (!reader->header)
        return read_pixels(reader);
    fill_header(reader);
    return true;
}

static bool read_png(png_reader *reader)
{
    if (!kf_png_has_signature(reader->file))
        return kf_fail(reader->err, KF_ERR_INPUT,
                       "%s: not a PNG (its signature is wrong); copy or export it again",
                       reader->name);
    reader->png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, handle_error, ignore_warning);
    reader->info = png_create_info_struct(reader->png);
    const bool ok = reader->info ? read_with_setjmp(reader) : kf_fail_memory(reader->err);
    png_destroy_read_struct(&reader->png, &reader->info, nullptr);
    return ok;
}

bool kf_png_read_header(GBytes *file, const char *name, kf_png_header *header, kf_error *err)
{
    *header = (kf_png_header){ 0 };
    return read_png(&(png_reader){ .file = file, .name = name, .err = err, .header = header });
}

bool kf_png_decode(GBytes *file, const char *name, int max_depth, kf_image *image, kf_error *err)
{
    return read_png(&(png_reader){
        .file = file, .name = name, .err = err, .image = image, .max_depth = max_depth });
}
