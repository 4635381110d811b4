#include "pixels.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static size_t get_frame_size(const rgba_frames *frames)
{
    return (size_t)frames->width * (size_t)frames->height * 4;
}

rgba_frames create_frame(int width, int height)
{
    rgba_frames frames = { width, height, 1, nullptr };
    frames.data = g_malloc0(get_frame_size(&frames));
    return frames;
}

rgba_frames create_noise_frame(int width, int height, bool with_alpha)
{
    const rgba_frames frames = create_frame(width, height);
    for (size_t i = 0; i < get_frame_size(&frames); i++) {
        const int value = i % 4 < 3 ? random_in(0, 255) : with_alpha ? random_in(-255, 510) : 255;
        frames.data[i] = (uint8_t)CLAMP(value, 0, 255);
    }
    return frames;
}

rgba_frames create_solid_frame(int width, int height, uint32_t rgba)
{
    const rgba_frames frames = create_frame(width, height);
    for (size_t i = 0; i < get_frame_size(&frames); i++)
        frames.data[i] = (uint8_t)(rgba >> (24 - 8 * (i % 4)));
    return frames;
}

void save_png(const rgba_frames *frames, const char *path, bool with_alpha)
{
    FILE *file = fopen(path, "wb");
    g_assert(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, (png_uint_32)frames->width, (png_uint_32)frames->height, 8,
                 with_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, 0, 0, 0);
    png_write_info(png, info);
    if (!with_alpha)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < frames->height; y++)
        png_write_row(png, get_pixel(frames, 0, 0, y));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    CHECK(fclose(file) == 0);
}

void png_add_chunk(const char *path, const char type[4], const void *data, size_t size)
{
    enum { IHDR_END = 33 };
    g_autofree char *original = nullptr;
    size_t original_size = 0;
    CHECK(g_file_get_contents(path, &original, &original_size, nullptr));
    const guint32 length = GUINT32_TO_BE((guint32)size);
    const guint32 crc =
        GUINT32_TO_BE((guint32)crc32_z(crc32(0, (const Bytef *)type, 4), data, size));
    g_autoptr(GString) file = g_string_new_len(original, IHDR_END);
    g_string_append_len(file, (const char *)&length, 4);
    g_string_append_len(file, type, 4);
    g_string_append_len(file, data, (gssize)size);
    g_string_append_len(file, (const char *)&crc, 4);
    g_string_append_len(file, original + IHDR_END, (gssize)original_size - IHDR_END);
    CHECK(g_file_set_contents(path, file->str, (gssize)file->len, nullptr));
}

rgba_frames decode_frames(const char *input, int width, int height, int frame_count)
{
    rgba_frames frames = { width, height, frame_count, nullptr };
    const size_t expected_size = get_frame_size(&frames) * (size_t)frame_count;
    char *data = nullptr;
    size_t size = 0;
    if (RUN("run_ffmpeg %s -vf scale=flags=accurate_rnd+full_chroma_int -fps_mode passthrough "
            "-pix_fmt rgba -f rawvideo decoded.raw",
            input))
        g_file_get_contents("decoded.raw", &data, &size, nullptr);
    CHECK_THAT(size == expected_size, "%s has %.2f frames of %dx%d; expected %d", input,
               (double)size / (double)get_frame_size(&frames), width, height, frame_count);
    frames.data = g_malloc0(expected_size);
    if (data)
        memcpy(frames.data, data, MIN(size, expected_size));
    g_free(data);
    return frames;
}

rgba_frames render_frames(const char *job, int width, int height, int frame_count)
{
    RUN("rm -rf rendered; %s --out rendered/", job);
    return decode_frames("-pattern_type glob -i 'rendered/*.png'", width, height, frame_count);
}

int get_pixel_error(const uint8_t *pixel, uint32_t rgba)
{
    int max_error = 0;
    for (int c = 0; c < 4; c++)
        max_error = MAX(max_error, abs(pixel[c] - (uint8_t)(rgba >> (24 - 8 * c))));
    return max_error;
}

int get_frame_error(const rgba_frames *frames, int frame_index, uint32_t rgba)
{
    int max_error = 0;
    for (size_t i = 0; i < get_frame_size(frames); i += 4) {
        const int error = get_pixel_error(get_pixel(frames, frame_index, 0, 0) + i, rgba);
        max_error = MAX(max_error, error);
    }
    return max_error;
}

/* Implements EXACT PIXELS in kfade-render(1). */
static void blend_pixels(const uint8_t *from, const uint8_t *to, int a, uint8_t *out)
{
    const int u = from[3] * (255 - a);
    const int v = to[3] * a;
    out[3] = (uint8_t)((u + v + 127) / 255);
    for (int c = 0; c < 3; c++) {
        if (from[3] == 255 && to[3] == 255)
            out[c] = (uint8_t)((from[c] * (255 - a) + to[c] * a + 127) / 255);
        else
            out[c] = out[3] ? (uint8_t)((from[c] * u + to[c] * v + (u + v) / 2) / (u + v)) : 0;
    }
}

int count_blend_mismatches(const rgba_frames *frames, int frame_index, const rgba_frames *from,
                           const rgba_frames *to, int level)
{
    int mismatch_count = 0;
    for (size_t i = 0; i < get_frame_size(frames); i += 4) {
        uint8_t expected[4];
        blend_pixels(from->data + i, to->data + i, level, expected);
        mismatch_count +=
            memcmp(expected, get_pixel(frames, frame_index, 0, 0) + i, sizeof expected) != 0;
    }
    return mismatch_count;
}
