#include "suite.h"

#include "timeline/camera.h"

/* The rule under "Motion" in kfade-media(7). */
static void test_fast_pan_is_centered_with_quarter_pixel_steps(void)
{
    const kf_size frame = { 640, 360 };
    const kf_focus center = { KF_FOCUS_POINT, KF_ONE / 2, KF_ONE / 2 };
    const kf_slide slide = {
        .motion = KF_MOTION_PAN_RIGHT, .fit = KF_FIT_COVER, .zoom = KF_ONE, .focus = center
    };
    for (int i = 0; i < 1000; i++) {
        const int step_count = random_in(1, 200);
        const int distance = random_in(1, 4000);
        const kf_size image = { frame.width + distance, frame.height };
        kf_camera camera = kf_camera_choose(&slide, 0, image, frame);
        kf_camera_set_path(&camera, center, 5);
        kf_camera_round_steps(&camera, step_count + 1);
        const int remainder_quarters = distance >= 8 * step_count ? 4 * distance % step_count : 0;
        const double expected_margin = remainder_quarters / 4.0 / 2;
        CHECK_NEAR(kf_camera_get_region(&camera, 0, image).x, expected_margin, 1e-6);
        CHECK_NEAR(kf_camera_get_region(&camera, 1, image).x, distance - expected_margin, 1e-6);
    }
}

TESTS(TEST(test_fast_pan_is_centered_with_quarter_pixel_steps));
