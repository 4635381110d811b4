#include "timelines.h"

#include "encode/h264/gop_plan.h"
#include "encode/h264/h264_encoders.h"
#include "plan/chunk_plan.h"

static bool is_covered(const kf_timeline *timeline, int64_t frame)
{
    return kf_timeline_is_covered(timeline, kf_timeline_get_scene(timeline, frame));
}

static kf_range random_range(const kf_timeline *timeline)
{
    const int last = (int)timeline->frame_count - 1;
    const int first = random_in(0, 1) ? 0 : random_in(0, last);
    return (kf_range){ first, random_in(0, 1) ? last : random_in(first, last) };
}

/* 8-bit or 16-bit levels. Some durations are long enough to produce several chunks and repeated
 * ones. */
static timeline_config random_long_config(void)
{
    timeline_config config = random_in(0, 1) ? random_still_config() : random_mixed_config();
    config.full_level = random_in(0, 1) ? UINT8_MAX : UINT16_MAX;
    if (config.timing.seconds != KF_UNSET && random_in(0, 3) == 0)
        config.timing.seconds *= 10;
    return config;
}

static void check_gop_plan(const timeline_config *, const kf_timeline *timeline)
{
    const kf_range range = random_range(timeline);
    kf_item_motion motions[MAX_SLIDES + 2];
    for (size_t i = 0; i < G_N_ELEMENTS(motions); i++)
        motions[i] =
            (kf_item_motion){ .speed = random_in(0, 1000) / 10.0, .is_zoom = random_in(0, 1) };
    const kf_encoder_settings settings = { .timeline = timeline, .motions = motions };
    g_autoptr(GArray) plan = kf_plan_gop(&settings, range);
    const kf_reference *frames = (const void *)plan->data;
    const kf_reference *last = &frames[plan->len - 1];
    bool is_valid =
        frames[0].index == range.first && frames[0].is_intra && last->index == range.last;
    for (const kf_reference *frame = frames + 1; frame <= last; frame++) {
        const int64_t from = frame[-1].index;
        const int64_t span = frame->index - from;
        is_valid &= span >= 1 && span <= KF_X264_MAX_SPAN;
        is_valid &= frame->is_intra || frame->gain > 0;
        for (int64_t index = from + 1; index < frame->index; index++)
            is_valid &= !is_covered(timeline, index) ||
                        (is_covered(timeline, from) && is_covered(timeline, frame->index));
    }
    CHECK(is_valid);
}

static void test_fully_faded_frames_reference_only_fully_faded_frames(void)
{
    check_random_timelines(random_long_config, check_gop_plan);
}

static kf_content classify_layer_change(const kf_timeline *timeline, kf_layer previous,
                                        kf_layer current)
{
    if (current.item_index != previous.item_index || current.frame_index == previous.frame_index)
        return KF_CONTENT_STILLS;
    return timeline->items[current.item_index].playback == KF_PLAYBACK_CLIP ? KF_CONTENT_VIDEO
                                                                            : KF_CONTENT_MOTION;
}

static bool chunk_content_matches_frames(const kf_timeline *timeline, kf_chunk chunk, int64_t last)
{
    bool is_valid = true;
    for (int64_t index = chunk.frames.first + 1; index <= last; index++) {
        const kf_scene previous = kf_timeline_get_scene(timeline, index - 1);
        const kf_scene current = kf_timeline_get_scene(timeline, index);
        is_valid &= !chunk.repeat_count || kf_scene_equal(previous, current);
        is_valid &= current.wipe == KF_NO_WIPE || chunk.content >= KF_CONTENT_MOTION;
        if (kf_timeline_get_segment(timeline, index).frames.first < index)
            is_valid &=
                chunk.content >= classify_layer_change(timeline, previous.from, current.from) &&
                chunk.content >= classify_layer_change(timeline, previous.to, current.to);
    }
    return is_valid;
}

static void check_chunks(const timeline_config *, const kf_timeline *timeline)
{
    const kf_range range = random_range(timeline);
    const double max_frame_count = MAX(10.001 / kf_timeline_frames_to_seconds(timeline, 1), 8);
    g_autoptr(GArray) chunks = g_array_new(false, false, sizeof(kf_chunk));
    kf_plan_chunks(timeline, range, chunks);
    int64_t next_index = range.first;
    bool is_valid = true;
    for (guint i = 0; i < chunks->len; i++) {
        const kf_chunk chunk = g_array_index(chunks, kf_chunk, i);
        const int64_t frame_count = kf_range_get_count(chunk.frames);
        is_valid &= chunk.frames.first == next_index && (double)frame_count <= max_frame_count &&
                    frame_count >= MIN(KF_MIN_CHUNK_FRAMES, kf_range_get_count(range));
        next_index += frame_count * (1 + chunk.repeat_count);
        is_valid &= chunk_content_matches_frames(timeline, chunk, next_index - 1);
    }
    CHECK(is_valid && next_index == range.last + 1);
}

static void test_chunks_cover_range_and_match_frame_content(void)
{
    check_random_timelines(random_long_config, check_chunks);
}

TESTS(TEST(test_fully_faded_frames_reference_only_fully_faded_frames),
      TEST(test_chunks_cover_range_and_match_frame_content));
