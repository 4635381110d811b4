/* The "vips" module: decodes most formats, and orients, colour-converts and scales all. */
#pragma once

#include "decode/image/picture_header.h"
#include "job/canvas.h"

typedef struct kf_vips_input {
    const char *name;
    GBytes *file;
    const kf_picture_header *header;
    const kf_image *decoded; /* set if another library decoded the image */
} kf_vips_input;

/* Sizes are after orientation. */
typedef struct kf_vips_request {
    kf_size scaled;
    kf_rect crop; /* the region of `scaled` to output */
    int max_depth;
    int thread_count;
} kf_vips_request;

typedef struct kf_vips_module {
    /* Completes a header that has only its format set. */
    bool (*probe)(GBytes *file, const char *name, kf_picture_header *header, kf_error *err);
    /* Outputs RGB or RGBA, oriented and colour-converted according to input->header. */
    bool (*load)(const kf_vips_input *input, const kf_vips_request *request, kf_image *image,
                 kf_error *err);
    bool (*find_focus)(const kf_image *image, kf_focus *focus, kf_error *err);
} kf_vips_module;
