/* Measures the difference between two interleaved, normalised images of 8 or 16 bits. */
#pragma once

#include "image/image.h"

#include <stdlib.h>

/* One 8-bit level, in 16 bits. */
enum { KF_LEVEL_16BIT = 257 };

typedef struct kf_pixel_box {
    int x, y, width, height;
} kf_pixel_box;

/* 16-bit RGBA, regardless of the image's format. */
typedef struct kf_pixel {
    int samples[KF_RGBA];
} kf_pixel;

static inline kf_pixel kf_get_pixel(const kf_image *image, int x, int y)
{
    const uint8_t *bytes = kf_image_get_pixel(image, x, y);
    const uint16_t *words = (const void *)bytes;
    kf_pixel pixel = { { 0, 0, 0, UINT16_MAX } };
    for (int c = 0; c < KF_RGBA; c++) {
        if (c < image->format.channel_count)
            pixel.samples[c] = image->format.depth > 8 ? words[c] : bytes[c] * KF_LEVEL_16BIT;
    }
    return pixel;
}

/* The largest difference of any channel. */
static inline int kf_get_pixel_delta(kf_pixel a, kf_pixel b)
{
    int largest = 0;
    for (int c = 0; c < KF_RGBA; c++) {
        const int delta = abs(a.samples[c] - b.samples[c]);
        largest = delta > largest ? delta : largest;
    }
    return largest;
}

/* True if `count` pixels from x, y are bytewise equal; a fast path that skips most pixels. */
bool kf_spans_identical(const kf_image *a, const kf_image *b, int x, int y, int count);

typedef enum kf_exclusion { KF_COMPARED, KF_IGNORED, KF_ANTIALIASED } kf_exclusion;

/* Marks the pixels that are excluded from the comparison. */
typedef struct kf_exclusion_map {
    kf_size size;
    kf_buffer pixels; /* a kf_exclusion in each byte */
    int64_t ignored;
} kf_exclusion_map;

static inline uint8_t *kf_get_exclusion(const kf_exclusion_map *map, int x, int y)
{
    return map->pixels.data + (size_t)y * (size_t)map->size.width + (size_t)x;
}

typedef struct kf_difference {
    int depth;                 /* the higher bit depth of the two images */
    int largest_delta;         /* of any channel, in levels of that depth */
    int64_t pixels;            /* with a channel more than the tolerance apart */
    kf_pixel_box box;          /* the bounding box of those pixels */
    int64_t compared_count;    /* excludes ignored pixels */
    double mean_squared_error; /* in 8-bit levels, with colour weighted by alpha */
} kf_difference;

/* Measures the top left `size` of both. `tolerance` is in 8-bit levels; `map` may be null. */
kf_difference kf_measure_difference(const kf_image *a, const kf_image *b, kf_size size,
                                    int tolerance, const kf_exclusion_map *map);

static inline int kf_difference_get_delta_16bit(const kf_difference *difference)
{
    return difference->largest_delta * (difference->depth > 8 ? 1 : KF_LEVEL_16BIT);
}

/* In dB; infinite for equal images. */
double kf_difference_get_psnr(const kf_difference *difference);
