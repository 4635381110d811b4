/* Measures and draws PDF and SVG files by running lib/kfade/rasterizer. Thread-safe.
 *
 * The rasterizer reads the file from standard input. With no arguments, it writes a kf_vector_page
 * for each page. With the fields of a kf_vector_request as arguments, it writes 8-bit pixels: RGB
 * for PDF and RGBA for SVG. If it fails, it writes the cause instead. */
#pragma once

#include "decode/image/picture_header.h"
#include "job/canvas.h"

/* CPU time for one page. Documented under LIMITS in kfade-render(1). */
constexpr int KF_MAX_RASTERIZER_SECONDS = 20;

typedef enum kf_rasterizer_status {
    KF_RASTERIZER_OK = 0,
    KF_RASTERIZER_CORRUPT = 64,
    KF_RASTERIZER_ENCRYPTED = 65,
    KF_RASTERIZER_TOO_NESTED = 66,
    KF_RASTERIZER_EXTERNAL_LINK = 67, /* the cause is the link */
    KF_RASTERIZER_HTML_TEXT = 68,
} kf_rasterizer_status;

/* In points for PDF, and CSS pixels for SVG. */
typedef struct kf_vector_size {
    double width, height;
} kf_vector_size;

typedef struct kf_vector_page {
    kf_vector_size size;
    bool has_web_fonts; /* which are not loaded */
} kf_vector_page;

typedef struct kf_vector_request {
    int page_index;
    kf_size scaled;
    kf_rect crop; /* the region of `scaled` to output */
} kf_vector_request;

typedef struct kf_vector_file {
    const char *name;
    GBytes *contents;
    bool is_regular_file; /* `name` can be opened, which saves a copy of `contents` */
} kf_vector_file;

/* Returns the kf_size of each page; there is at least one. A PDF page has no size in pixels, so it
 * is fitted to 1920x1080, or 1080x1920 if it is portrait. For an SVG, it also sets
 * `exact_aspect` and `has_web_fonts` in *header, which may be nullptr. */
[[nodiscard]] GArray *kf_vector_measure(kf_vector_file file, kf_picture_header *header,
                                        kf_error *err);

[[nodiscard]] bool kf_vector_draw(kf_vector_file file, const kf_vector_request *request,
                                  kf_image *image, kf_error *err);
