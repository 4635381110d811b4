/* Encodes the report images of one failure. */
#pragma once

#include "compare/input/comparison.h"
#include "compare/report/changed_regions.h"

/* The inputs of those images. Any field except `pair` may be null. */
typedef struct kf_failed_frame {
    const kf_pair *pair;
    const kf_image *images[KF_ROLE_COUNT]; /* normalised */
    GBytes *pngs[KF_ROLE_COUNT];           /* source files that a browser displays unchanged */
    const kf_exclusion_map *exclusions;
} kf_failed_frame;

/* Borrows from the worker. */
kf_failed_frame kf_get_failed_frame(kf_compare_worker *worker);

/* The role after KF_EXPECTED and KF_ACTUAL. */
enum { KF_DIFFERENCE_IMAGE = KF_ROLE_COUNT };

typedef struct kf_report_image {
    int role;
    bool is_crop;
    kf_pixel_box box; /* the area that it shows, before downscaling */
    int downscale;
    GBytes *png;
} kf_report_image;

typedef struct kf_failure_images {
    GArray *images;     /* of kf_report_image; the difference has several, by ascending downscale */
    GBytes *difference; /* borrows the first of those; may be null */
    GArray *regions;    /* of kf_changed_region; null if there is no difference image */
} kf_failure_images;

/* Named images keep their size. Sequence frames are downscaled, and have a full-resolution crop of
 * each region. Release *encoded_images even after a failure. */
bool kf_failure_images_draw(kf_failure_images *encoded_images, const kf_comparison *comparison,
                            const kf_failed_frame *frame, kf_png_encoder *encoder, kf_error *err);
void kf_failure_images_release(kf_failure_images *encoded_images);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_failure_images, kf_failure_images_release)
