/* Checks the PNG encoder against libpng's decoder. */
#include "suite.h"

#include "format/png/encode.h"

#include <png.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static kf_image random_image(kf_size size, kf_pixel_format format)
{
    kf_image image = { 0 };
    kf_error err;
    if (!kf_image_reserve(&image, size, format, &err))
        abort();
    /* Gradients with some noise, so that each filter is selected for some rows. */
    const size_t x_slope = (size_t)random_in(0, 3);
    const size_t y_slope = (size_t)random_in(0, 3);
    const int noise = random_in(0, 2) ? random_in(0, 3) : 255;
    const size_t row_size = kf_image_get_row_size(&image);
    for (size_t i = 0; i < kf_image_get_data_size(&image); i++)
        image.planes[0][i] = (uint8_t)(i % row_size * x_slope + i / row_size * y_slope +
                                       (size_t)random_in(0, noise));
    return image;
}

static int count_row_mismatches(const uint8_t *stored, const kf_image *image, int y)
{
    const void *row = kf_image_get_pixel(image, 0, y);
    int mismatch_count = 0;
    for (size_t i = 0; i < (size_t)image->size.width * (size_t)image->format.channel_count; i++)
        mismatch_count += image->format.depth == 8 ? stored[i] != ((const uint8_t *)row)[i]
                                                   : stored[2 * i] * 256 + stored[2 * i + 1] !=
                                                         ((const uint16_t *)row)[i];
    return mismatch_count;
}

static void check_with_libpng(const kf_png_encoder *encoder, const kf_image *image)
{
    FILE *file = fmemopen(encoder->file.data, encoder->file_size, "r");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
    if (CHECK_EQUAL(png_get_bit_depth(png, info), image->format.depth) &&
        CHECK_EQUAL(png_get_channels(png, info), image->format.channel_count) &&
        CHECK_EQUAL(png_get_image_width(png, info), image->size.width) &&
        CHECK_EQUAL(png_get_image_height(png, info), image->size.height)) {
        int mismatch_count = 0;
        for (int y = 0; y < image->size.height; y++)
            mismatch_count += count_row_mismatches(png_get_rows(png, info)[y], image, y);
        CHECK_EQUAL(mismatch_count, 0);
    }
    png_destroy_read_struct(&png, &info, nullptr);
    CHECK_EQUAL(fclose(file), 0);
}

static void test_every_depth_and_subimage_round_trips_through_libpng(void)
{
    kf_png_encoder encoder = { 0 };
    for (int iteration = 0; iteration < 200; iteration++) {
        const kf_pixel_format format =
            kf_format_rgb(iteration & 1 ? KF_RGBA : KF_RGB, iteration & 2 ? 16 : 8);
        /* The first image of each format and compression level spans several strips. */
        const kf_size size =
            iteration < 8 ? (kf_size){ 401, 230 } : (kf_size){ random_in(1, 70), random_in(1, 40) };
        kf_image image = random_image(size, format);
        const int x = random_in(0, size.width / 4);
        const int y = random_in(0, size.height / 4);
        const kf_image view =
            kf_image_get_view(&image, x, y, (kf_size){ size.width - x, size.height - y });
        kf_error err;
        if (CHECK(kf_png_encode(&encoder, &view,
                                iteration & 4 ? KF_COMPRESSION_SMALL : KF_COMPRESSION_FAST, &err)))
            check_with_libpng(&encoder, &view);
        kf_image_release(&image);
    }
    kf_png_encoder_release(&encoder);
}

static void *encode_to_bytes(void *image)
{
    kf_png_encoder encoder = { 0 };
    kf_error err;
    g_assert(kf_png_encode(&encoder, image, KF_COMPRESSION_FAST, &err));
    GBytes *file = g_bytes_new(encoder.file.data, encoder.file_size);
    kf_png_encoder_release(&encoder);
    return file;
}

/* A black first row exposes the first hash table entries. */
static void test_file_does_not_depend_on_the_stack_address(void)
{
    constexpr size_t STACK_COUNT = 2048;
    constexpr size_t STACK_STEP = 1 << 16;
    constexpr size_t STACK_SIZE = 1 << 20;
    kf_image image = random_image((kf_size){ 8, 2 }, kf_format_rgb(KF_RGB, 8));
    memset(image.planes[0], 0, kf_image_get_row_size(&image));
    g_autoptr(GBytes) expected = encode_to_bytes(&image);
    uint8_t *stacks = aligned_alloc(STACK_STEP, STACK_COUNT * STACK_STEP + STACK_SIZE);
    pthread_attr_t attributes;
    g_assert(stacks && pthread_attr_init(&attributes) == 0);
    int mismatch_count = 0;
    for (size_t i = 0; i < STACK_COUNT; i++) {
        pthread_t thread;
        void *actual = nullptr;
        g_assert(pthread_attr_setstack(&attributes, stacks + i * STACK_STEP, STACK_SIZE) == 0 &&
                 pthread_create(&thread, &attributes, encode_to_bytes, &image) == 0 &&
                 pthread_join(thread, &actual) == 0);
        mismatch_count += !g_bytes_equal(actual, expected);
        g_bytes_unref(actual);
    }
    CHECK_EQUAL(mismatch_count, 0);
    pthread_attr_destroy(&attributes);
    free(stacks);
    kf_image_release(&image);
}

TESTS(TEST(test_every_depth_and_subimage_round_trips_through_libpng),
      TEST(test_file_does_not_depend_on_the_stack_address));
