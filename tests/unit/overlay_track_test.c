/* When overlays are visible, and how they split segments. */
#include "timeline/overlay_track.h"
#include "timelines.h"

static kf_overlay_options make_overlay(kf_overlay_kind kind, int slide_index)
{
    kf_overlay_options overlay = kf_get_overlay_defaults(kind);
    overlay.content = "x";
    overlay.slide_index = slide_index;
    return overlay;
}

/* Two slides of 5 s at 10 fps, with 1 s fades and a 1 s transition. */
static bool init_slides(kf_timeline *timeline, kf_overlay_options *overlays, int count,
                        bool has_dip)
{
    timeline_config config = get_default_config();
    config.timing.rate.num = 10;
    config.transition.dip = has_dip ? KF_ONE : KF_UNSET;
    kf_error err;
    return init_timeline(&config, 2, timeline, &err) &&
           kf_timeline_add_overlays(timeline, (kf_overlay_list){ overlays, count }, &err);
}

static kf_scene_overlay find_overlay(const kf_timeline *timeline, int64_t frame_index, int index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    for (int i = 0; i < scene.overlay_count; i++) {
        if (scene.overlays[i].index == index)
            return scene.overlays[i];
    }
    return (kf_scene_overlay){};
}

static void check_levels(const kf_timeline *timeline, int index, int first_frame,
                         const int *expected, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(find_overlay(timeline, first_frame + i, index).level, expected[i]);
}

static void during_includes_both_fades(void)
{
    static const int expected[] = { 0, 0, 32, 64, 96, 128, 128, 128, 128, 96, 64, 32, 0, 0 };
    kf_overlay_options overlay = make_overlay(KF_OVERLAY_IMAGE, KF_UNSET);
    overlay.during = (kf_interval){ true, 20 * TENTH, 32 * TENTH };
    overlay.opacity = KF_ONE / 2;
    kf_timeline timeline;
    if (CHECK(init_slides(&timeline, &overlay, 1, false))) {
        check_levels(&timeline, 0, 19, expected, G_N_ELEMENTS(expected));
        const kf_segment fade = kf_timeline_get_segment(&timeline, 22);
        CHECK(fade.kind == KF_SEGMENT_LINEAR && fade.frames.first == 20 && fade.frames.last == 24);
        CHECK(kf_timeline_is_passthrough(&timeline, 20) &&
              !kf_timeline_is_passthrough(&timeline, 21));
    }
    kf_timeline_release(&timeline);
}

static void video_overlay_is_above_a_dip_and_under_the_end_fades(void)
{
    kf_overlay_options overlay = make_overlay(KF_OVERLAY_IMAGE, KF_UNSET);
    kf_timeline timeline;
    const bool ok = CHECK(init_slides(&timeline, &overlay, 1, true));
    for (int i = 0; ok && i < 100; i++) {
        const kf_scene_overlay actual = find_overlay(&timeline, i, 0);
        CHECK_EQUAL(actual.level, 255);
        CHECK_EQUAL(actual.attachment, i > 45 && i < 54 ? KF_ATTACHMENT_NONE : KF_ATTACHMENT_FROM);
    }
    kf_timeline_release(&timeline);
}

static void texts_of_slides_never_overlap_and_images_crossfade(void)
{
    kf_overlay_options overlays[] = { make_overlay(KF_OVERLAY_CAPTION, 0),
                                      make_overlay(KF_OVERLAY_IMAGE, 0),
                                      make_overlay(KF_OVERLAY_TEXT, 1) };
    static const int expected[][10] = { { 255, 191, 128, 64, 0, 0, 0, 0, 0, 0 },
                                        { 255, 255, 255, 255, 255, 255, 255, 255, 255, 0 },
                                        { 0, 0, 0, 0, 0, 0, 64, 128, 191, 255 } };
    kf_timeline timeline;
    const bool ok = CHECK(init_slides(&timeline, overlays, G_N_ELEMENTS(overlays), false));
    for (int i = 0; ok && i < (int)G_N_ELEMENTS(overlays); i++)
        check_levels(&timeline, i, 45, expected[i], G_N_ELEMENTS(expected[i]));
    kf_timeline_release(&timeline);
}

static kf_overlay_options make_random_overlay(int slide_index)
{
    kf_overlay_options overlay =
        make_overlay((kf_overlay_kind)random_in(KF_OVERLAY_IMAGE, KF_OVERLAY_TEXT), slide_index);
    overlay.during.has_start = random_in(0, 1);
    overlay.during.start = overlay.during.has_start ? random_in(0, 20) * TENTH : 0;
    overlay.during.end =
        random_in(0, 1) ? overlay.during.start + random_in(1, 60) * TENTH : KF_UNSET;
    overlay.fade = random_in(0, 1) ? KF_UNSET : random_in(0, 3) * TENTH;
    return overlay;
}

static int count_wrong_segments(const kf_timeline *timeline)
{
    int wrong_count = 0;
    for (int64_t first = 0; first < timeline->frame_count;) {
        const kf_segment segment = kf_timeline_get_segment(timeline, first);
        const kf_scene first_scene = kf_timeline_get_scene(timeline, first);
        wrong_count += segment.frames.first != first || segment.frames.last < first;
        for (int64_t i = first; i <= segment.frames.last; i++) {
            const kf_scene scene = kf_timeline_get_scene(timeline, i);
            wrong_count +=
                kf_timeline_get_segment(timeline, i).frames.last != segment.frames.last ||
                (segment.kind == KF_SEGMENT_STILL && !kf_scene_equal(scene, first_scene)) ||
                (segment.is_hold && !kf_scene_overlays_equal(scene, first_scene));
        }
        first = MAX(segment.frames.last, first) + 1;
    }
    return wrong_count;
}

static void segments_cover_the_video_and_holds_have_constant_overlays(void)
{
    int valid_count = 0;
    for (int i = 0; i < 400; i++) {
        const timeline_config config = random_mixed_config();
        kf_overlay_options overlays[] = { make_random_overlay(0), make_random_overlay(1),
                                          make_random_overlay(KF_UNSET) };
        kf_timeline timeline;
        kf_error err;
        if (init_timeline(&config, random_in(2, 3), &timeline, &err) &&
            kf_timeline_add_overlays(&timeline,
                                     (kf_overlay_list){ overlays, G_N_ELEMENTS(overlays) }, &err)) {
            CHECK_EQUAL(count_wrong_segments(&timeline), 0);
            valid_count++;
        }
        kf_timeline_release(&timeline);
    }
    CHECK(valid_count > 100);
}

TESTS(TEST(during_includes_both_fades), TEST(video_overlay_is_above_a_dip_and_under_the_end_fades),
      TEST(texts_of_slides_never_overlap_and_images_crossfade),
      TEST(segments_cover_the_video_and_holds_have_constant_overlays));
