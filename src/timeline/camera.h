/* The path of a pan or zoom over an image. The viewport on the canvas does not move. */
#pragma once

#include "image/convert.h"
#include "job/canvas.h"

/* The fitted image is enlarged by `scale`, and the viewport is `offset` pixels from its origin. */
typedef struct kf_pose {
    double scale;
    double offset[2]; /* x, y */
} kf_pose;

typedef struct kf_camera {
    kf_motion motion; /* never KF_MOTION_AUTO */
    bool is_automatic, is_panorama;
    double zoom;
    kf_placement placement; /* of the padded image */
    kf_size padding; /* transparent border for a zoom to expand into; the sum of both sides */
    kf_pose first, last;
} kf_camera;

/* Chooses the motion of a slide, without reading its pixels. */
kf_camera kf_camera_choose(const kf_slide *slide, int slide_index, kf_size image_size,
                           kf_size frame_size);

static inline kf_size kf_camera_get_padded_size(const kf_camera *camera, kf_size size)
{
    return (kf_size){ size.width + camera->padding.width, size.height + camera->padding.height };
}

/* Sets the first and last poses. `focus` must be KF_FOCUS_POINT. */
void kf_camera_set_path(kf_camera *camera, kf_focus focus, double seconds);

/* Shortens a fast pan until each step is a multiple of a quarter pixel, the precision of motion
 * vectors. A codec rounds any other step equally across the frame, which causes judder. A slow pan
 * would lose too much distance, and is not changed. */
void kf_camera_round_steps(kf_camera *camera, int64_t frame_count);

/* Returns the visible region at `progress` (0 to 1), in a copy of the image scaled to `size`. */
kf_region kf_camera_get_region(const kf_camera *camera, double progress, kf_size size);
