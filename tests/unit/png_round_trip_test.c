/* Round trips between libpng and kfade's PNG decoder and encoder. */
#include "suite.h"

#include "format/png/encode.h"
#include "format/png/inflate.h"

#include <png.h>
#include <stdlib.h>

static kf_image random_image(kf_size size, int channels)
{
    kf_image image = { 0 };
    kf_error err;
    if (!kf_image_reserve(&image, size, kf_format_rgb(channels, 8), &err))
        abort();
    /* A small value range produces ties in the Paeth predictor. */
    const int max_value = random_in(0, 1) ? 255 : 3;
    for (size_t i = 0; i < kf_image_get_data_size(&image); i++)
        image.planes[0][i] = (uint8_t)random_in(0, max_value);
    return image;
}

static kf_size random_size(int iteration)
{
    return iteration == 0 ? (kf_size){ 700, 400 } : (kf_size){ random_in(1, 70), random_in(1, 40) };
}

static void append_bytes(png_structp png, png_bytep data, size_t size)
{
    g_byte_array_append(png_get_io_ptr(png), data, (guint)size);
}

static GBytes *encode_with_libpng(const kf_image *image, int filters)
{
    GByteArray *file = g_byte_array_new();
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, append_bytes, nullptr);
    png_set_filter(png, 0, filters);
    png_set_compression_level(png, random_in(0, 6));
    png_set_compression_buffer_size(png, (size_t)random_in(6, 9000));
    png_set_IHDR(png, info, (png_uint_32)image->size.width, (png_uint_32)image->size.height, 8,
                 image->format.channel_count == KF_RGBA ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 0, 0, 0);
    png_write_info(png, info);
    for (int y = 0; y < image->size.height; y++)
        png_write_row(png, kf_image_get_pixel(image, 0, y));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return g_byte_array_free_to_bytes(file);
}

static void test_fast_decoder_supports_every_filter(void)
{
    static const int filters[] = { PNG_ALL_FILTERS, PNG_FILTER_NONE, PNG_FILTER_SUB,
                                   PNG_FILTER_UP,   PNG_FILTER_AVG,  PNG_FILTER_PAETH };
    for (int iteration = 0; iteration < 300; iteration++) {
        kf_image image = random_image(random_size(iteration), random_in(KF_RGB, KF_RGBA));
        kf_image decoded = random_image(image.size, image.format.channel_count);
        g_autoptr(GBytes) file = encode_with_libpng(&image, filters[iteration % 6]);
        CHECK(kf_png_inflate(file, &decoded) &&
              memcmp(decoded.planes[0], image.planes[0], kf_image_get_data_size(&image)) == 0);
        kf_image_release(&decoded);
        kf_image_release(&image);
    }
}

static void test_libpng_decodes_encoder_output(void)
{
    kf_png_encoder encoder = { 0 };
    for (int iteration = 0; iteration < 200; iteration++) {
        kf_image image = random_image(random_size(iteration / 2), random_in(KF_RGB, KF_RGBA));
        kf_error err;
        png_image decoded = { .version = PNG_IMAGE_VERSION };
        g_autofree uint8_t *pixels = g_malloc(kf_image_get_data_size(&image));
        CHECK(kf_png_encode(&encoder, &image, (kf_png_compression)(iteration % 2), &err) &&
              png_image_begin_read_from_memory(&decoded, encoder.file.data, encoder.file_size) &&
              PNG_IMAGE_SIZE(decoded) == kf_image_get_data_size(&image) &&
              png_image_finish_read(&decoded, nullptr, pixels, 0, nullptr) &&
              memcmp(pixels, image.planes[0], kf_image_get_data_size(&image)) == 0);
        kf_image_release(&image);
    }
    kf_png_encoder_release(&encoder);
}

TESTS(TEST(test_fast_decoder_supports_every_filter), TEST(test_libpng_decodes_encoder_output));
