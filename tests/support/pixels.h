/* Test image generators, and frame decoding that is independent of kfade's. */
#pragma once

#include "shell.h"

#include <stdint.h>

/* Frames of 8-bit RGBA. */
typedef struct rgba_frames {
    int width, height, frame_count;
    uint8_t *data;
} rgba_frames;

static inline void release_frames(rgba_frames *frames)
{
    g_free(frames->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rgba_frames, release_frames)

static inline uint8_t *get_pixel(const rgba_frames *frames, int frame_index, int x, int y)
{
    return frames->data +
           (((size_t)frame_index * (size_t)frames->height + (size_t)y) * (size_t)frames->width +
            (size_t)x) *
               4;
}

rgba_frames create_frame(int width, int height);
/* Random samples. If `with_alpha`, a third of the pixels are transparent and a third opaque. */
rgba_frames create_noise_frame(int width, int height, bool with_alpha);
rgba_frames create_solid_frame(int width, int height, uint32_t rgba);

/* Writes the first frame with libpng, with no colour chunks. */
void save_png(const rgba_frames *frames, const char *path, bool with_alpha);
/* Inserts a chunk after the IHDR of the PNG file at `path`. */
void png_add_chunk(const char *path, const char type[4], const void *data, size_t size);

/* Decodes with ffmpeg, and asserts that there are `frame_count` frames of the given size. `input`
 * is ffmpeg's input arguments, such as "-i x.mp4". */
rgba_frames decode_frames(const char *input, int width, int height, int frame_count);
/* Renders `job` to PNG frames and decodes those. */
rgba_frames render_frames(const char *job, int width, int height, int frame_count);

/* The maximum channel difference between `rgba` (0xRRGGBBAA) and one pixel, or a whole frame. */
int get_pixel_error(const uint8_t *pixel, uint32_t rgba);
int get_frame_error(const rgba_frames *frames, int frame_index, uint32_t rgba);

/* Counts the pixels that differ from the blend of `from` and `to` at `level`, as kfade-render(1)
 * defines it. */
int count_blend_mismatches(const rgba_frames *frames, int frame_index, const rgba_frames *from,
                           const rgba_frames *to, int level);
