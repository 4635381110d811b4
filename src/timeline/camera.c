/* Scale and offset both change linearly, so each image point crosses the frame in a straight line
 * at constant speed. A point that is visible in both end poses is thus visible throughout. */
#include "timeline/camera.h"

#include <glib.h>
#include <math.h>

enum { AXIS_X, AXIS_Y };

/* A focus nearer to an edge than this fraction leaves an automatic pan almost no distance. */
constexpr double EDGE_MARGIN = 0.1;

static double get_extent(kf_size size, int axis)
{
    return axis == AXIS_X ? size.width : size.height;
}

static double get_coordinate(kf_focus focus, int axis)
{
    return kf_decimal_to_double(axis == AXIS_X ? focus.x : focus.y);
}

static int get_longer_axis(kf_size size)
{
    return size.width >= size.height ? AXIS_X : AXIS_Y;
}

/* The aspect ratio must exceed any phone screenshot's, and clearly exceed the frame's. */
static bool is_panorama(kf_size image_size, kf_size frame_size)
{
    const int axis = get_longer_axis(image_size);
    const double aspect = get_extent(image_size, axis) / get_extent(image_size, !axis);
    return aspect >= 2.4 &&
           aspect >= 1.25 * get_extent(frame_size, axis) / get_extent(frame_size, !axis);
}

static kf_motion get_pan_motion(int axis, bool is_forward)
{
    if (axis == AXIS_X)
        return is_forward ? KF_MOTION_PAN_RIGHT : KF_MOTION_PAN_LEFT;
    return is_forward ? KF_MOTION_PAN_DOWN : KF_MOTION_PAN_UP;
}

/* Cycles through zoom in, pan forward, zoom out and pan backward. */
static kf_motion choose_motion(const kf_camera *camera, kf_focus focus, int slide_index)
{
    const int axis = get_longer_axis(camera->placement.scaled);
    if (camera->is_panorama)
        return get_pan_motion(axis, slide_index % 2 == 0);
    const bool is_forward = slide_index % 4 < 2;
    const double position = get_coordinate(focus, axis);
    const bool is_at_edge =
        focus.kind == KF_FOCUS_POINT && (position < EDGE_MARGIN || position > 1 - EDGE_MARGIN);
    if (slide_index % 2 && !is_at_edge)
        return get_pan_motion(axis, is_forward);
    return is_forward ? KF_MOTION_ZOOM_IN : KF_MOTION_ZOOM_OUT;
}

/* Returns the padding that contains `length` at full zoom, limited by `frame_length`. */
static int get_padding(int length, int frame_length, double zoom)
{
    const int growth = 2 * (int)ceil((zoom - 1) * length / 2 - 1e-9);
    return MAX(MIN(growth, frame_length - length), 0);
}

kf_camera kf_camera_choose(const kf_slide *slide, int slide_index, kf_size image_size,
                           kf_size frame_size)
{
    kf_camera camera = { .motion = slide->motion,
                         .is_automatic = slide->motion == KF_MOTION_AUTO,
                         .zoom = kf_decimal_to_double(slide->zoom) };
    kf_canvas canvas = { .size = frame_size, .fit = slide->fit };
    if (camera.is_automatic && (slide->fit == KF_FIT_CONTAIN || slide->fit == KF_FIT_COVER) &&
        is_panorama(image_size, frame_size)) {
        camera.is_panorama = true;
        camera.zoom = 1;
        canvas.fit = KF_FIT_COVER;
    }
    camera.placement = kf_canvas_get_placement(&canvas, image_size);
    if (camera.is_automatic)
        camera.motion = choose_motion(&camera, slide->focus, slide_index);
    if (slide->fit == KF_FIT_NONE &&
        (camera.motion == KF_MOTION_ZOOM_IN || camera.motion == KF_MOTION_ZOOM_OUT)) {
        camera.padding =
            (kf_size){ get_padding(image_size.width, frame_size.width, camera.zoom),
                       get_padding(image_size.height, frame_size.height, camera.zoom) };
        camera.placement =
            kf_canvas_get_placement(&canvas, kf_camera_get_padded_size(&camera, image_size));
    }
    return camera;
}

static double get_max_offset(const kf_camera *camera, double scale, int axis)
{
    return scale * get_extent(camera->placement.scaled, axis) -
           get_extent(camera->placement.window.size, axis);
}

static kf_pose get_centered_pose(const kf_camera *camera, double scale, kf_focus focus)
{
    kf_pose pose = { .scale = scale };
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const double padding = get_extent(camera->padding, axis);
        const double length = scale * (get_extent(camera->placement.scaled, axis) - padding);
        const double viewport_length = get_extent(camera->placement.window.size, axis);
        const double offset = get_coordinate(focus, axis) * length - viewport_length / 2;
        /* An image that is smaller than the viewport stays centred. */
        pose.offset[axis] =
            length < viewport_length
                ? get_max_offset(camera, scale, axis) / 2
                : scale * floor(padding / 2) + CLAMP(offset, 0, length - viewport_length);
    }
    return pose;
}

/* An automatic pan covers a limited distance around the focus. Any other runs edge to edge. */
static void set_pan_poses(kf_camera *camera, int axis, kf_focus focus, double seconds)
{
    const double max_speed = 0.25; /* in the viewport's longer side per second */
    const kf_size window = camera->placement.window.size;
    const double viewport_length = get_extent(window, axis);
    double min_offset = 0;
    double max_offset = get_max_offset(camera, camera->zoom, axis);
    double distance = max_offset;
    if (camera->is_panorama) {
        distance = max_speed * MAX(window.width, window.height) * seconds;
    } else if (camera->is_automatic) {
        const double position = CLAMP(get_coordinate(focus, axis), EDGE_MARGIN, 1 - EDGE_MARGIN) *
                                (max_offset + viewport_length);
        min_offset = MAX(min_offset, position - viewport_length);
        max_offset = MIN(max_offset, position);
        distance = MIN(camera->zoom - 1, 0.5) * viewport_length;
    }
    distance = MIN(distance, max_offset - min_offset);
    const double start =
        CLAMP(camera->last.offset[axis] - distance / 2, min_offset, max_offset - distance);
    camera->first = camera->last;
    camera->first.offset[axis] = start;
    camera->last.offset[axis] = start + distance;
}

void kf_camera_set_path(kf_camera *camera, kf_focus focus, double seconds)
{
    const kf_motion motion = camera->motion;
    camera->first = get_centered_pose(camera, 1, focus);
    camera->last = get_centered_pose(camera, camera->zoom, focus);
    if (motion == KF_MOTION_PAN_LEFT || motion == KF_MOTION_PAN_RIGHT)
        set_pan_poses(camera, AXIS_X, focus, seconds);
    else if (motion == KF_MOTION_PAN_UP || motion == KF_MOTION_PAN_DOWN)
        set_pan_poses(camera, AXIS_Y, focus, seconds);
    if (motion == KF_MOTION_ZOOM_OUT || motion == KF_MOTION_PAN_LEFT ||
        motion == KF_MOTION_PAN_UP) {
        const kf_pose first = camera->first;
        camera->first = camera->last;
        camera->last = first;
    }
}

void kf_camera_round_steps(kf_camera *camera, int64_t frame_count)
{
    if (frame_count < 2 || camera->first.scale != camera->last.scale)
        return;
    /* Rounding removes less than 1 / (min_quarters + 1) of the distance. Only an automatic pan over
     * a non-panorama need not reach an edge. */
    const double min_quarters = camera->is_automatic && !camera->is_panorama ? 4 : 32;
    const double min_distance = (double)(frame_count - 1) / 4;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const double distance = camera->last.offset[axis] - camera->first.offset[axis];
        const double quarters = floor(fabs(distance) / min_distance + 1e-9);
        const double excess =
            quarters >= min_quarters ? distance - copysign(quarters * min_distance, distance) : 0;
        camera->first.offset[axis] += excess / 2;
        camera->last.offset[axis] -= excess / 2;
    }
}

static double interpolate(double from, double to, double progress)
{
    return from + (to - from) * progress;
}

kf_region kf_camera_get_region(const kf_camera *camera, double progress, kf_size size)
{
    const kf_pose *first = &camera->first;
    const kf_pose *last = &camera->last;
    const double scale = interpolate(first->scale, last->scale, progress);
    const double scale_x = size.width / (scale * camera->placement.scaled.width);
    const double scale_y = size.height / (scale * camera->placement.scaled.height);
    const kf_size window = camera->placement.window.size;
    return (
        kf_region){ scale_x * interpolate(first->offset[AXIS_X], last->offset[AXIS_X], progress),
                    scale_y * interpolate(first->offset[AXIS_Y], last->offset[AXIS_Y], progress),
                    scale_x * window.width, scale_y * window.height };
}
