/* Decodes any supported image format to interleaved RGB or RGBA. Thread-safe. libvips is not loaded
 * for a PNG that needs no colour conversion, rotation or scaling. */
#pragma once

#include "format/image/image_format.h"
#include "job/canvas.h"

typedef enum kf_decode_mode {
    KF_DECODE_RAW,        /* stored samples, no tags applied; CMYK and Lab still become sRGB */
    KF_DECODE_SRGB,       /* oriented sRGB with square pixels */
    KF_DECODE_WIDE_GAMUT, /* likewise, in 16-bit BT.2020, so saturated colours do not clip */
} kf_decode_mode;

/* Decodes at native size, reusing the memory of `image`. The output is 16-bit if the file has more
 * than 8 bits and `max_depth` is 16, else 8-bit. `name` is used in error messages. */
[[nodiscard]] bool kf_picture_decode(GBytes *file, const char *name, kf_decode_mode mode,
                                     int max_depth, kf_image *image, kf_error *err);

typedef struct kf_picture {
    const char *path;     /* borrowed */
    kf_size size;         /* display size */
    kf_size exact_aspect; /* zero, unless `size` is rounded */
    int depth;            /* 8 or 16 */
    bool is_animated;
    bool has_web_fonts;      /* in an SVG */
    bool is_vector;          /* can be drawn at any size */
    int page_index;          /* in a PDF */
    GBytes *cached_contents; /* set for an input that cannot be read twice, such as a pipe */
} kf_picture;

/* Reads and validates the header. Release *picture even after a failure. */
[[nodiscard]] bool kf_picture_probe(kf_picture *picture, const char *path, kf_error *err);
void kf_picture_release(kf_picture *picture);

/* Adds a note for each part of the file that is not used. `prefix` precedes the file's name, and
 * `notes` may be nullptr. */
void kf_picture_add_notes(const kf_picture *picture, const char *prefix, GPtrArray *notes);

/* Decodes, orients and scales the image onto the canvas, at the canvas's padded size and at most
 * its depth. */
[[nodiscard]] bool kf_picture_load(const kf_picture *picture, const kf_canvas *canvas,
                                   int thread_count, kf_image *image, kf_error *err);

/* Decodes and orients the whole image, and stretches it to `size`. */
[[nodiscard]] bool kf_picture_load_stretched(const kf_picture *picture, kf_size size, int max_depth,
                                             int thread_count, kf_image *image, kf_error *err);

/* Sets *focus to the most salient point, based on edges, skin tones and saturation. */
[[nodiscard]] bool kf_picture_find_focus(const kf_image *image, kf_focus *focus, kf_error *err);
