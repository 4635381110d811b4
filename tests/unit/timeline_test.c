#include "timelines.h"

#include <math.h>

static void format_layer(GString *text, const kf_timeline *timeline, kf_layer layer)
{
    const kf_timeline_item *item = &timeline->items[layer.item_index];
    g_string_append_printf(text, "%d", item->slide_index);
    if (item->playback != KF_PLAYBACK_STILL)
        g_string_append_c(text, (char)('a' + layer.frame_index));
}

/* `expected` has one word per frame: "0" (slide 0 alone), "0:128" (blended with the fade colour at
 * level 128) or "0+128" (with the next slide). A letter is the source's frame index, from 'a'. If
 * initialization fails, `expected` is the error message. */
static void check_frames(timeline_config config, int slide_count, const char *expected)
{
    kf_timeline timeline;
    kf_error err;
    g_autoptr(GString) actual = g_string_new(nullptr);
    if (!init_timeline(&config, slide_count, &timeline, &err))
        g_string_append(actual, err.message);
    else
        for (int64_t i = 0; i < timeline.frame_count; i++) {
            const kf_scene scene = kf_timeline_get_scene(&timeline, i);
            g_string_append(actual, i ? " " : "");
            format_layer(actual, &timeline, scene.from);
            if (scene.level)
                g_string_append_printf(
                    actual, "%c%d", scene.to.item_index == KF_COLOR_LAYER ? ':' : '+', scene.level);
        }
    kf_timeline_release(&timeline);
    CHECK_THAT(strcmp(actual->str, expected) == 0, "actual '%s', expected '%s'", actual->str,
               expected);
}

static void test_single_image_fades_over_full_duration(void)
{
    timeline_config config = get_default_config();
    config.timing.rate.num = 1;
    check_frames(config, 1, "0:255 0:191 0:128 0:64 0");
    config.timing.fade = KF_FADE_IN_OUT;
    check_frames(config, 1, "0:255 0:128 0 0 0:255");
    config.timing.fade = KF_FADE_OUT;
    config.timing.ease = KFADE_EASE_SMOOTH;
    config.timing.opacity = 8 * TENTH;
    check_frames(config, 1, "0 0:32 0:102 0:172 0:204");
    config.timing.seconds = TENTH;
    check_frames(config, 1, "0:204");
}

static void test_half_level_rounds_up(void)
{
    /* 255 * 0.3 / 3 and 255 * 0.3 end in exactly .5, but are slightly less in floating point. */
    timeline_config config = get_default_config();
    config.timing.rate.num = 1;
    config.timing.seconds = 4 * KF_ONE;
    config.timing.fade = KF_FADE_OUT;
    config.timing.opacity = 3 * TENTH;
    check_frames(config, 1, "0 0:26 0:51 0:77");
}

static void test_transitions_are_centered_on_slide_boundary(void)
{
    timeline_config config = get_default_config();
    config.timing.rate.num = 1;
    config.timing.fade = KF_FADE_NONE;
    config.transition.crossfade = 4 * KF_ONE;
    check_frames(config, 2, "0 0 0 0 0+85 0+170 1 1 1 1");
    config.transition.crossfade = 0;
    config.durations[0] = KF_ONE;
    config.durations[1] = 3 * KF_ONE;
    check_frames(config, 2, "0 1 1 1");
    config.transition.crossfade = KF_UNSET;
    config.durations[0] = config.durations[1] = 0;
    config.transition.dip = 6 * KF_ONE;
    check_frames(config, 2, "0 0 0 0:128 0:255 1:255 1:128 1 1 1");
}

static void test_explicit_fades_must_fit_before_rounding(void)
{
    timeline_config config = get_default_config();
    config.timing.rate.num = 1;
    config.timing.fade_in = config.timing.fade_out = 25 * TENTH;
    check_frames(config, 1, "0:255 0:128 0 0 0:255");
    config.timing.fade_out = 3 * KF_ONE;
    check_frames(config, 1,
                 "fade-in 2.5 s + fade-out 3 s = 5.5 s, but picture 1 lasts 5 s; shorten them or "
                 "increase its duration");
}

static timeline_config get_1fps_config(void)
{
    timeline_config config = get_default_config();
    config.timing.rate.num = 1;
    config.clip_seconds = 4 * KF_ONE;
    return config;
}

static void test_clip_plays_every_frame_and_holds_last_frame(void)
{
    timeline_config config = get_1fps_config();
    config.timing.fade = KF_FADE_NONE;
    config.playbacks[0] = config.playbacks[1] = KF_PLAYBACK_CLIP;
    check_frames(config, 1, "0a 0b 0c 0d");
    config.transition.crossfade = 4 * KF_ONE;
    check_frames(config, 2, "0a 0b+85 0c+170 1d");
    config.timing.seconds = 8 * KF_ONE;
    check_frames(config, 2, "0a 0b 0c 0d+85 0d+170 1d 1d 1d");
    config.timing.seconds = 6 * KF_ONE;
    check_frames(config, 1, "0a 0b 0c 0d 0d 0d");
    config.timing.seconds = 2 * KF_ONE;
    check_frames(config, 1, "0a 0b");
    config.transition.crossfade = 0;
    config.playbacks[1] = KF_PLAYBACK_STILL;
    check_frames(config, 2,
                 "--seconds: is 2 s, but the slides with a fixed duration total 4 s; raise it or "
                 "shorten them");
    config.timing.seconds = 6 * KF_ONE;
    check_frames(config, 2, "0a 0b 0c 0d 1 1");
}

static void test_motion_continues_through_transitions(void)
{
    timeline_config config = get_1fps_config();
    config.timing.fade = KF_FADE_NONE;
    config.playbacks[0] = config.playbacks[1] = KF_PLAYBACK_MOVING;
    config.transition.crossfade = 4 * KF_ONE;
    check_frames(config, 2, "0a 0b 0c 0d 0e+85 0f+170 1d 1e 1f 1g");
}

static void test_clip_and_audio_default_to_one_second_fades(void)
{
    timeline_config config = get_1fps_config();
    config.timing.rate.num = 3;
    config.timing.seconds = config.clip_seconds = 3 * KF_ONE;
    config.is_duration_from_audio = true;
    check_frames(config, 1, "0:255 0:128 0 0 0 0 0 0:128 0:255");
    config.is_duration_from_audio = false;
    config.playbacks[0] = KF_PLAYBACK_CLIP;
    check_frames(config, 1, "0a:255 0b:128 0c 0d 0e 0f 0g 0h:128 0i:255");
}

static void test_loop_has_no_fade_in_and_transitions_to_first_frame(void)
{
    timeline_config config = get_1fps_config();
    config.timing.loop = true;
    config.transition.crossfade = 4 * KF_ONE;
    check_frames(config, 1, "0 0 0 0 0");
    check_frames(config, 2, "0 0 0+85 0+170 1 1 1 1+85 1+170 0");
    config.playbacks[0] = KF_PLAYBACK_MOVING;
    check_frames(config, 1, "0e 0f 0g+85 0h+170 0d");
    config.playbacks[0] = KF_PLAYBACK_CLIP;
    config.clip_seconds = 9 * KF_ONE;
    check_frames(config, 1, "0e 0f 0g+85 0h+170 0d");
    check_frames(config, 2, "0e 0f 0g+85 0h+170 1 1 1 1+85 1+170 0d");
    config.playbacks[0] = KF_PLAYBACK_STILL;
    config.timing.fade_out = 2 * KF_ONE;
    check_frames(config, 2, "0 0 0 0 0+85 0+170 1 1 1 1:255");
}

static void test_16_bit_levels_range_to_65535(void)
{
    timeline_config config = get_1fps_config();
    config.full_level = 65535;
    check_frames(config, 1, "0:65535 0:49151 0:32768 0:16384 0");
}

static bool is_item_static(const kf_timeline *timeline, kf_range range, int item_index)
{
    kf_layer previous = { .item_index = KF_COLOR_LAYER };
    for (int64_t i = range.first; i <= range.last; i++) {
        const kf_scene scene = kf_timeline_get_scene(timeline, i);
        const kf_layer layer = scene.to.item_index == item_index ? scene.to : scene.from;
        if (scene.wipe != KF_NO_WIPE ||
            (layer.item_index == item_index && previous.item_index == item_index &&
             layer.frame_index != previous.frame_index))
            return false;
        previous = layer.item_index == item_index ? layer : previous;
    }
    return true;
}

static void check_segments(const timeline_config *, const kf_timeline *timeline)
{
    bool is_valid = true;
    for (int64_t first = 0; is_valid && first < timeline->frame_count;) {
        const kf_segment segment = kf_timeline_get_segment(timeline, first);
        const kf_range frames = segment.frames;
        const kf_scene start = kf_timeline_get_scene(timeline, first);
        const kf_segment lookup =
            kf_timeline_get_segment(timeline, random_in((int)first, (int)frames.last));
        is_valid &= frames.first == first && frames.last < timeline->frame_count &&
                    lookup.frames.first == first && lookup.kind == segment.kind;
        if (segment.kind != KF_SEGMENT_MOVING)
            is_valid &= is_item_static(timeline, frames, start.from.item_index) &&
                        is_item_static(timeline, frames, start.from.item_index + 1);
        int64_t last_equal_index = first;
        while (last_equal_index < frames.last &&
               kf_scene_equal(kf_timeline_get_scene(timeline, last_equal_index + 1), start))
            last_equal_index++;
        is_valid &= kf_timeline_get_static_run(timeline, frames).last == last_equal_index &&
                    (segment.kind != KF_SEGMENT_STILL || last_equal_index == frames.last);
        first = frames.last + 1;
    }
    CHECK(is_valid);
}

static void test_segments_are_contiguous_and_match_their_kind(void)
{
    check_random_timelines(random_mixed_config, check_segments);
}

static void check_durations(const timeline_config *config, const kf_timeline *timeline)
{
    const int64_t hundredths = config->timing.seconds / (TENTH / 10);
    const int64_t den = 100 * (int64_t)config->timing.rate.den;
    CHECK_EQUAL(timeline->frame_count,
                MAX((2 * hundredths * config->timing.rate.num + den) / (2 * den), 1));
    int64_t end = 0;
    for (const kf_timeline_item *slide = timeline->items;
         slide < timeline->items + timeline->item_count; slide++) {
        CHECK(slide->first_frame == end && slide->head_frame_count >= 0 &&
              slide->tail_frame_count >= 0 &&
              slide->head_frame_count + slide->tail_frame_count <= slide->frame_count);
        CHECK_NEAR(slide->frame_count, (double)timeline->frame_count / timeline->item_count, 1);
        end += slide->frame_count;
    }
    CHECK_EQUAL(end, timeline->frame_count);
}

static void test_slide_durations_partition_the_timeline(void)
{
    check_random_timelines(random_still_config, check_durations);
}

static double apply_easing(kfade_ease ease, double p)
{
    const double values[] = { p, p * p, 1 - (1 - p) * (1 - p), 3 * p * p - 2 * p * p * p };
    return values[ease];
}

static void check_ramp(const kf_timeline *timeline, int64_t first, int64_t frames, bool is_fade_in)
{
    const double max_level = 255 * kf_decimal_to_double(timeline->opacity);
    int previous = is_fade_in ? 255 : 0;
    bool is_valid = true;
    for (int64_t i = 0; i < frames; i++) {
        const double c =
            apply_easing(timeline->ease, frames > 1 ? (double)i / (double)(frames - 1) : 1);
        const kf_scene scene = kf_timeline_get_scene(timeline, first + i);
        is_valid &= scene.to.item_index == KF_COLOR_LAYER &&
                    fabs(scene.level - max_level * (is_fade_in ? 1 - c : c)) < 0.500001 &&
                    (is_fade_in ? scene.level <= previous : scene.level >= previous);
        previous = scene.level;
    }
    CHECK(is_valid);
}

static void check_ramps(const timeline_config *config, const kf_timeline *timeline)
{
    const int last = timeline->item_count - 1;
    for (int i = 0; i <= last; i++) {
        const kf_timeline_item *slide = &timeline->items[i];
        if (i == 0 || config->transition.dip != KF_UNSET)
            check_ramp(timeline, slide->first_frame, slide->head_frame_count, true);
        if (i == last || config->transition.dip != KF_UNSET)
            check_ramp(timeline, slide->first_frame + slide->frame_count - slide->tail_frame_count,
                       slide->tail_frame_count, false);
    }
    /* The position in the slide sequence is monotonic, and skips no slide. */
    int previous = 0;
    bool is_valid = true;
    for (int64_t i = 0; i < timeline->frame_count; i++) {
        const kf_scene scene = kf_timeline_get_scene(timeline, i);
        const int position =
            scene.from.item_index * 255 + (scene.to.item_index == KF_COLOR_LAYER ? 0 : scene.level);
        is_valid &= position >= previous && position - previous <= 255 &&
                    (scene.to.item_index == KF_COLOR_LAYER ||
                     scene.to.item_index == scene.from.item_index + 1);
        previous = position;
    }
    CHECK(is_valid && previous == last * 255);
}

static void test_fades_are_monotonic_and_reach_both_endpoints(void)
{
    check_random_timelines(random_still_config, check_ramps);
}

static void test_transition_longer_than_clip_reports_longest_possible(void)
{
    timeline_config config = get_1fps_config();
    config.playbacks[0] = config.playbacks[1] = config.playbacks[2] = KF_PLAYBACK_CLIP;
    config.transition.crossfade = 5 * KF_ONE;
    check_frames(config, 3,
                 "--crossfade 5: is too long for x (slide 2), which lasts 4 s; "
                 "the longest possible is 2");
    config.timing.fade_in = 15 * TENTH;
    check_frames(config, 2,
                 "--crossfade 5: is too long for x (slide 1), which lasts 4 s; "
                 "the longest possible is 2.5");
    config.transition = (kf_transition){ .crossfade = KF_UNSET, .dip = 6 * KF_ONE };
    check_frames(config, 2,
                 "--dip 6: is too long for x (slide 1), which lasts 4 s; "
                 "the longest possible is 5");
}

/* A clip's frames span exactly its item and its crossfades, so none is dropped or held. */
static void check_clip_spans(const timeline_config *config, const kf_timeline *timeline)
{
    const int64_t frame_count = kf_seconds_to_frames(config->clip_seconds, timeline->rate);
    const kf_timeline_item *items = timeline->items;
    bool is_scaled = config->timing.seconds != KF_UNSET;
    for (int i = 0; i < timeline->item_count; i++)
        is_scaled &= items[i].playback == KF_PLAYBACK_CLIP;
    for (int i = timeline->loops; i < timeline->item_count - timeline->loops; i++) {
        if (items[i].playback != KF_PLAYBACK_CLIP || is_scaled || frame_count < 2)
            continue;
        const bool crossfades_out = i + 1 < timeline->item_count && items[i + 1].crossfades_in;
        const int64_t lead = items[i].crossfades_in ? items[i - 1].tail_frame_count : 0;
        const int64_t trail = crossfades_out ? items[i + 1].head_frame_count : 0;
        CHECK_EQUAL(lead + items[i].frame_count + trail, frame_count);
        CHECK_EQUAL(items[i].lead_frame_count, lead);
        CHECK_EQUAL(items[i].source_frame_count, frame_count);
    }
    if (!timeline->loops) {
        const kf_timeline_item *last = &items[timeline->item_count - 1];
        CHECK_EQUAL(last->first_frame + last->frame_count, timeline->frame_count);
    }
}

static void test_clips_play_once_through_their_crossfades(void)
{
    check_random_timelines(random_mixed_config, check_clip_spans);
}

TESTS(TEST(test_transition_longer_than_clip_reports_longest_possible),
      TEST(test_clips_play_once_through_their_crossfades),
      TEST(test_single_image_fades_over_full_duration), TEST(test_half_level_rounds_up),
      TEST(test_clip_plays_every_frame_and_holds_last_frame),
      TEST(test_motion_continues_through_transitions),
      TEST(test_clip_and_audio_default_to_one_second_fades),
      TEST(test_loop_has_no_fade_in_and_transitions_to_first_frame),
      TEST(test_16_bit_levels_range_to_65535),
      TEST(test_segments_are_contiguous_and_match_their_kind),
      TEST(test_transitions_are_centered_on_slide_boundary),
      TEST(test_explicit_fades_must_fit_before_rounding),
      TEST(test_slide_durations_partition_the_timeline),
      TEST(test_fades_are_monotonic_and_reach_both_endpoints));
