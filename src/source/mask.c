#include "source/mask.h"

#include "decode/image/picture.h"

#include <math.h>

typedef enum wipe_kind { LEFT, RIGHT, UP, DOWN, IRIS, IMAGE_FILE } wipe_kind;

static wipe_kind parse_wipe_kind(const char *wipe)
{
    static const char *const names[IMAGE_FILE] = { "left", "right", "up", "down", "iris" };
    wipe_kind kind = LEFT;
    while (kind < IMAGE_FILE && g_ascii_strcasecmp(wipe, names[kind]) != 0)
        kind++;
    return kind;
}

bool kf_wipe_is_image_file(const char *wipe)
{
    return parse_wipe_kind(wipe) == IMAGE_FILE;
}

bool kf_wipe_check(const char *wipe, kf_error *err)
{
    if (!kf_wipe_is_image_file(wipe))
        return true;
    if (!g_file_test(wipe, G_FILE_TEST_IS_REGULAR))
        return kf_fail(err, strpbrk(wipe, "./") ? KF_ERR_INPUT : KF_ERR_USAGE,
                       "--wipe %s: is neither a direction nor a file; "
                       "use left, right, up, down, iris or an image file",
                       wipe);
    kf_picture picture;
    const bool ok = kf_picture_probe(&picture, wipe, err);
    kf_picture_release(&picture);
    return ok;
}

/* Returns the value at a pixel, from 0 to 65535. */
typedef unsigned mask_sampler(const void *context, int x, int y);

static void store_level(uint8_t *sample, unsigned value, size_t sample_size)
{
    const uint16_t level = (uint16_t)(sample_size == 1 ? (value + 128) / 257 : value);
    memcpy(sample, &level, sample_size);
}

static void clear_mask(const kf_image *mask)
{
    memset(mask->buffer.data, 0, (size_t)mask->block_size * (size_t)mask->block_count);
}

/* A subsampled chroma sample gets the mean of the pixels that it covers. */
static void fill_mask(const kf_image *mask, mask_sampler *get_value, const void *context)
{
    const size_t sample_size = kf_format_get_sample_size(mask->format);
    const size_t step = kf_image_get_pixel_step(mask);
    for (int plane_index = 0; plane_index < kf_format_get_plane_count(mask->format);
         plane_index++) {
        const kf_size plane = kf_image_get_plane_size(mask, plane_index);
        const int subsampling_x = mask->size.width / plane.width;
        const int subsampling_y = mask->size.height / plane.height;
        const unsigned pixel_count = (unsigned)(subsampling_x * subsampling_y);
        for (int y = 0; y < plane.height; y++) {
            uint8_t *sample = kf_image_get_row(mask, plane_index, y);
            for (int x = 0; x < plane.width; x++) {
                unsigned sum = pixel_count / 2;
                for (int row = y * subsampling_y; row < (y + 1) * subsampling_y; row++) {
                    for (int column = x * subsampling_x; column < (x + 1) * subsampling_x; column++)
                        sum += get_value(context, column, row);
                }
                for (const uint8_t *end = sample + step; sample < end; sample += sample_size)
                    store_level(sample, pixel_count == 1 ? sum : sum / pixel_count, sample_size);
            }
        }
    }
}

static unsigned get_sample(const kf_image *image, int x, int y, int channel)
{
    const uint8_t *pixel = kf_image_get_pixel(image, x, y);
    return image->format.depth > 8 ? ((const uint16_t *)(const void *)pixel)[channel]
                                   : pixel[channel] * 257U;
}

static unsigned read_alpha(const void *context, int x, int y)
{
    return get_sample(context, x, y, KF_RGB);
}

void kf_mask_from_alpha(const kf_image *mask, const kf_image *rgba, int x, int y)
{
    const kf_image window = kf_image_get_view(mask, x, y, rgba->size);
    clear_mask(mask);
    fill_mask(&window, read_alpha, rgba);
}

/* BT.709 coefficients, scaled by 256. */
static unsigned read_luma(const void *context, int x, int y)
{
    return (54 * get_sample(context, x, y, 0) + 183 * get_sample(context, x, y, 1) +
            19 * get_sample(context, x, y, 2) + 128) /
           256;
}

typedef struct wipe_gradient {
    wipe_kind kind;
    kf_size size;
} wipe_gradient;

static unsigned read_gradient(const void *context, int x, int y)
{
    const wipe_gradient *gradient = context;
    const int64_t right = MAX(gradient->size.width - 1, 1);
    const int64_t bottom = MAX(gradient->size.height - 1, 1);
    x = MIN(x, gradient->size.width - 1);
    y = MIN(y, gradient->size.height - 1);
    if (gradient->kind == IRIS) {
        /* Division and the square root are correctly rounded, so every CPU gives the same result.
         */
        const int64_t dx = 2 * (int64_t)x - right;
        const int64_t dy = 2 * (int64_t)y - bottom;
        const double squared =
            (double)(dx * dx + dy * dy) / (double)(right * right + bottom * bottom);
        return (unsigned)lround(UINT16_MAX * sqrt(squared));
    }
    const int64_t span = gradient->kind <= RIGHT ? right : bottom;
    const int64_t position = gradient->kind <= RIGHT ? x : y;
    const int64_t distance =
        gradient->kind == RIGHT || gradient->kind == DOWN ? position : span - position;
    return (unsigned)((UINT16_MAX * distance + span / 2) / span);
}

bool kf_mask_from_wipe(const kf_image *mask, const char *wipe, const kf_canvas *canvas,
                       int thread_count, kf_error *err)
{
    const wipe_kind kind = parse_wipe_kind(wipe);
    clear_mask(mask);
    if (kind != IMAGE_FILE) {
        fill_mask(mask, read_gradient, &(wipe_gradient){ kind, canvas->size });
        return true;
    }
    const kf_canvas stretched = { .size = canvas->size,
                                  .padded_size = canvas->padded_size,
                                  .format = kf_format_rgb(KF_RGB, canvas->format.depth),
                                  .fit = KF_FIT_STRETCH,
                                  .background = { .kind = KF_BACKGROUND_COLOR,
                                                  .color = { { 255, 255, 255, 255 } } } };
    kf_picture picture;
    kf_image image = { 0 };
    const bool ok = kf_picture_probe(&picture, wipe, err) &&
                    kf_picture_load(&picture, &stretched, thread_count, &image, err);
    if (ok)
        fill_mask(mask, read_luma, &image);
    kf_image_release(&image);
    kf_picture_release(&picture);
    return ok;
}
