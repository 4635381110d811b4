#include "compare/engine/animation_compare.h"

#include "compare/engine/pixel_compare.h"
#include "compare/input/play_count.h"

typedef struct animation_cursor {
    kf_clip_reader clips[KF_ROLE_COUNT];
    int indices[KF_ROLE_COUNT];
} animation_cursor;

static kf_decimal get_end_time(const kf_video_frame *frame)
{
    return frame->time + frame->duration;
}

/* GIF delays have a resolution of 10 ms, so allow 6 ms, or less for very short frames. */
static bool ends_first(const kf_video_frame *frame, const kf_video_frame *other)
{
    const kf_decimal tolerance = MIN(KF_ONE * 6 / 1000, MIN(frame->duration, other->duration) / 3);
    return get_end_time(frame) < get_end_time(other) - tolerance;
}

static bool is_last_frame(const animation_cursor *p, kf_compare_role role)
{
    return p->indices[role] + 1 >= kf_clip_reader_get_frame_count(&p->clips[role]);
}

static void set_detail(kf_pair *pair, char *detail)
{
    g_free(pair->detail);
    pair->detail = detail;
}

static bool compare_frames(const kf_comparison *c, kf_compare_worker *worker, animation_cursor *p,
                           kf_error *err)
{
    kf_pair *pair = worker->pair;
    kf_decoded_frame *decoded_frames = worker->decoded_frames;
    for (;;) {
        for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
            if (!kf_decoded_frame_load_from_clip(&decoded_frames[role], &p->clips[role],
                                                 p->indices[role], err))
                return false;
            if (!decoded_frames[role].is_present)
                return kf_fail(err, KF_ERR_INPUT, "%s: is truncated; copy or export it again",
                               decoded_frames[role].path);
        }
        if (!kf_compare_pixels(c, worker, err))
            return false;
        if (kf_pair_fails(pair)) {
            set_detail(pair,
                       g_strdup_printf("in frame %d of the animation", p->indices[KF_ACTUAL]));
            return true;
        }
        const bool is_held[KF_ROLE_COUNT] = {
            ends_first(&decoded_frames[1].frame, &decoded_frames[0].frame),
            ends_first(&decoded_frames[0].frame, &decoded_frames[1].frame)
        };
        const bool has_ended[KF_ROLE_COUNT] = { !is_held[0] && is_last_frame(p, 0),
                                                !is_held[1] && is_last_frame(p, 1) };
        if (has_ended[0] != has_ended[1]) {
            pair->result = KF_DIFFERS;
            pair->is_measured = false;
            set_detail(pair,
                       g_strdup_printf("expected an animation of %.6g s, got %.6g s",
                                       kf_decimal_to_double(p->clips[KF_EXPECTED].info.seconds),
                                       kf_decimal_to_double(p->clips[KF_ACTUAL].info.seconds)));
        }
        if (has_ended[0] || has_ended[1])
            return true;
        for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++)
            p->indices[role] += !is_held[role];
    }
}

static char *format_play_count(uint32_t count)
{
    return count ? g_strdup_printf("%u", count) : g_strdup("infinite");
}

static void compare_play_counts(kf_compare_worker *worker)
{
    g_autofree char *expected =
        format_play_count(kf_read_play_count(worker->decoded_frames[KF_EXPECTED].file));
    g_autofree char *actual =
        format_play_count(kf_read_play_count(worker->decoded_frames[KF_ACTUAL].file));
    if (g_str_equal(expected, actual))
        return;
    worker->pair->result = KF_DIFFERS;
    worker->pair->is_measured = false;
    set_detail(worker->pair, g_strdup_printf("loop count: expected %s, got %s", expected, actual));
}

bool kf_compare_animations(const kf_comparison *comparison, kf_compare_worker *worker,
                           kf_error *err)
{
    animation_cursor p = { 0 };
    const bool ok =
        kf_clip_reader_open(&p.clips[KF_EXPECTED], worker->decoded_frames[KF_EXPECTED].path, 1,
                            err) &&
        kf_clip_reader_open(&p.clips[KF_ACTUAL], worker->decoded_frames[KF_ACTUAL].path, 1, err) &&
        compare_frames(comparison, worker, &p, err);
    if (ok && !kf_pair_fails(worker->pair))
        compare_play_counts(worker);
    kf_clip_reader_release(&p.clips[KF_EXPECTED]);
    kf_clip_reader_release(&p.clips[KF_ACTUAL]);
    return ok;
}
