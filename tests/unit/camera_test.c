#include "suite.h"

#include "timeline/camera.h"

#include <math.h>

static kf_size random_size(void)
{
    return (kf_size){ random_in(16, 4000), random_in(16, 4000) };
}

static kf_slide random_slide(kf_motion motion)
{
    return (kf_slide){ .motion = motion,
                       .fit = (kf_fit)random_in(KF_FIT_CONTAIN, KF_FIT_NONE),
                       .zoom = KF_ONE * random_in(101, 400) / 100,
                       .focus = { KF_FOCUS_POINT, KF_ONE * random_in(0, 20) / 20,
                                  KF_ONE * random_in(0, 20) / 20 } };
}

static bool contains_point(kf_region region, double x, double y)
{
    const double tolerance = 1e-6;
    return x >= region.x - tolerance && x <= region.x + region.width + tolerance &&
           y >= region.y - tolerance && y <= region.y + region.height + tolerance;
}

static void test_viewport_stays_inside_image_and_keeps_moving(void)
{
    for (int i = 0; i < 5000; i++) {
        const kf_slide slide =
            random_slide((kf_motion)random_in(KF_MOTION_AUTO, KF_MOTION_PAN_DOWN));
        const kf_size size = random_size();
        kf_camera camera = kf_camera_choose(&slide, i, size, random_size());
        kf_camera_set_path(&camera, slide.focus, random_in(1, 10));
        kf_camera_round_steps(&camera, random_in(2, 900));
        const kf_region bounds = { 0, 0, size.width, size.height };
        kf_region previous = { 0 };
        for (int step = 0; step <= 4; step++) {
            const kf_region visible = kf_camera_get_region(&camera, step / 4.0, size);
            CHECK(contains_point(bounds, visible.x, visible.y) &&
                  contains_point(bounds, visible.x + visible.width, visible.y + visible.height));
            CHECK(fabs(visible.x - previous.x) + fabs(visible.y - previous.y) +
                      fabs(visible.width - previous.width) >
                  1e-4);
            previous = visible;
        }
    }
}

static void test_zoom_and_auto_pan_keep_focus_visible(void)
{
    for (int i = 0; i < 5000; i++) {
        const kf_slide slide =
            random_slide((kf_motion)random_in(KF_MOTION_AUTO, KF_MOTION_ZOOM_OUT));
        const kf_size size = random_size();
        kf_camera camera = kf_camera_choose(&slide, i, size, random_size());
        kf_camera_set_path(&camera, slide.focus, 5);
        const kf_size padded = kf_camera_get_padded_size(&camera, size);
        for (int step = 0; step <= 4 && !camera.is_panorama; step++)
            CHECK(contains_point(kf_camera_get_region(&camera, step / 4.0, padded),
                                 floor(camera.padding.width / 2.0) +
                                     kf_decimal_to_double(slide.focus.x) * size.width,
                                 floor(camera.padding.height / 2.0) +
                                     kf_decimal_to_double(slide.focus.y) * size.height));
    }
}

static void test_auto_motion_cycles_and_pans_across_panoramas(void)
{
    static const kf_motion auto_cycle[] = { KF_MOTION_ZOOM_IN, KF_MOTION_PAN_RIGHT,
                                            KF_MOTION_ZOOM_OUT, KF_MOTION_PAN_LEFT };
    const kf_size frame = { 1920, 1080 };
    const kf_size panorama = { 8000, 2160 };
    const kf_focus center = { KF_FOCUS_POINT, KF_ONE / 2, KF_ONE / 2 };
    const kf_slide slide = { .motion = KF_MOTION_AUTO, .zoom = 2 * KF_ONE, .focus = center };
    for (int i = 0; i < 8; i++)
        CHECK_EQUAL(kf_camera_choose(&slide, i, (kf_size){ 600, 400 }, frame).motion,
                    auto_cycle[i % 4]);
    CHECK(!kf_camera_choose(&slide, 0, (kf_size){ 1179, 2556 }, frame).is_panorama);

    kf_camera camera = kf_camera_choose(&slide, 0, panorama, frame);
    CHECK(kf_size_equal(camera.placement.window.size, frame));
    kf_camera_set_path(&camera, center, 5);
    CHECK_NEAR(kf_camera_get_region(&camera, 0, panorama).x, 0, 1e-6);
    CHECK_NEAR(kf_camera_get_region(&camera, 1, panorama).x, 8000 - 3840, 1e-6);
    /* The pan speed is limited to a quarter of the frame width per second. */
    kf_camera_set_path(&camera, center, 1);
    CHECK_NEAR(kf_camera_get_region(&camera, 0, panorama).x, 2080 - 480, 1e-6);
    CHECK_NEAR(kf_camera_get_region(&camera, 1, panorama).x, 2080 + 480, 1e-6);
    /* 480 pixels in 29 steps is 16.55 per step, which rounds to 16.5. */
    kf_camera_round_steps(&camera, 30);
    CHECK_NEAR(kf_camera_get_region(&camera, 0, panorama).x, 2080 - 29 * 16.5, 1e-6);
    CHECK_NEAR(kf_camera_get_region(&camera, 1, panorama).x, 2080 + 29 * 16.5, 1e-6);
}

static void test_slow_pan_reaches_both_edges(void)
{
    const kf_size frame = { 1024, 320 };
    const kf_size image = { 1024, 640 };
    const kf_size panorama = { 2048, 320 };
    const kf_focus center = { KF_FOCUS_POINT, KF_ONE / 2, KF_ONE / 2 };
    for (int frame_count = 150; frame_count < 3000; frame_count += 30) {
        kf_slide slide = {
            .motion = KF_MOTION_PAN_DOWN, .fit = KF_FIT_COVER, .zoom = KF_ONE, .focus = center
        };
        kf_camera camera = kf_camera_choose(&slide, 0, image, frame);
        kf_camera_set_path(&camera, center, frame_count / 30.0);
        kf_camera_round_steps(&camera, frame_count);
        CHECK_NEAR(kf_camera_get_region(&camera, 0, image).y, 0, 1e-6);
        CHECK_NEAR(kf_camera_get_region(&camera, 1, image).y, 320, 1e-6);

        slide.motion = KF_MOTION_AUTO;
        camera = kf_camera_choose(&slide, 0, panorama, frame);
        kf_camera_set_path(&camera, center, frame_count / 30.0);
        kf_camera_round_steps(&camera, frame_count);
        CHECK_NEAR(kf_camera_get_region(&camera, 0, panorama).x, 0, 1e-6);
        CHECK_NEAR(kf_camera_get_region(&camera, 1, panorama).x, 1024, 1e-6);
    }
}

TESTS(TEST(test_slow_pan_reaches_both_edges),
      TEST(test_viewport_stays_inside_image_and_keeps_moving),
      TEST(test_zoom_and_auto_pan_keep_focus_visible),
      TEST(test_auto_motion_cycles_and_pans_across_panoramas));
