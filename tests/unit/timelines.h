/* Builds timelines for tests, without input files. */
#pragma once

#include "suite.h"

#include "timeline/timeline.h"

#define TENTH (KF_ONE / 10)

enum { MAX_SLIDES = 6 };

typedef struct timeline_config {
    kf_timing timing;
    kf_transition transition;
    kf_decimal durations[MAX_SLIDES]; /* 0 if not given */
    kf_playback playbacks[MAX_SLIDES];
    kf_decimal clip_seconds;
    int full_level;
    bool is_duration_from_audio;
} timeline_config;

static inline timeline_config get_default_config(void)
{
    return (timeline_config){ .timing = { .rate = { 30, 1 },
                                          .seconds = KF_UNSET,
                                          .fade = KF_FADE_DEFAULT,
                                          .fade_in = KF_UNSET,
                                          .fade_out = KF_UNSET,
                                          .opacity = KF_ONE },
                              .transition = { KF_UNSET, KF_UNSET, nullptr },
                              .full_level = 255 };
}

static inline bool init_timeline(const timeline_config *config, int slide_count,
                                 kf_timeline *timeline, kf_error *err)
{
    kf_slide slides[MAX_SLIDES];
    kf_slide_timing slide_timings[MAX_SLIDES];
    for (int i = 0; i < slide_count; i++) {
        slides[i] = (kf_slide){ .path = "x",
                                .seconds = config->durations[i] ? config->durations[i] : KF_UNSET,
                                .transition = config->transition };
        slide_timings[i] =
            (kf_slide_timing){ &slides[i], config->playbacks[i], config->clip_seconds };
    }
    return kf_timeline_init(
        timeline,
        &(kf_schedule){ .timing = &config->timing,
                        .slide_timings = slide_timings,
                        .slide_count = slide_count,
                        .closing_wipe = config->transition.wipe,
                        .is_duration_from_audio = config->is_duration_from_audio,
                        .full_level = config->full_level },
        err);
}

static inline timeline_config random_still_config(void)
{
    static const kf_rate rates[] = { { 30, 1 }, { 25, 2 }, { 30000, 1001 }, { 1, 1 }, { 120, 1 } };
    timeline_config config = get_default_config();
    config.timing.rate = rates[random_in(0, G_N_ELEMENTS(rates) - 1)];
    config.timing.seconds = random_in(1, 2000) * (TENTH / 10);
    config.timing.fade = (kf_fade)random_in(KF_FADE_IN, KF_FADE_DEFAULT);
    config.timing.ease = (kfade_ease)random_in(KFADE_EASE_LINEAR, KFADE_EASE_SMOOTH);
    config.timing.opacity = random_in(0, 2) ? KF_ONE : random_in(0, 10) * TENTH;
    kf_decimal *durations[] = { &config.timing.fade_in, &config.timing.fade_out,
                                random_in(0, 1) ? &config.transition.dip
                                                : &config.transition.crossfade };
    for (size_t i = 0; i < G_N_ELEMENTS(durations); i++) {
        if (random_in(0, 2) == 0)
            *durations[i] = random_in(0, 30) * TENTH;
    }
    return config;
}

/* Adds clips, motion, wipes and loops to random_still_config. */
static inline timeline_config random_mixed_config(void)
{
    timeline_config config = random_still_config();
    config.timing.seconds = random_in(0, 1) ? config.timing.seconds : KF_UNSET;
    config.timing.loop = random_in(0, 2) == 0;
    config.transition.wipe = random_in(0, 3) ? nullptr : "left";
    config.clip_seconds = random_in(1, 60) * TENTH;
    for (int i = 0; i < MAX_SLIDES; i++)
        config.playbacks[i] = (kf_playback)random_in(KF_PLAYBACK_STILL, KF_PLAYBACK_CLIP);
    return config;
}

static inline void check_random_timelines(timeline_config (*generate)(void),
                                          void (*check)(const timeline_config *,
                                                        const kf_timeline *))
{
    int valid_count = 0;
    for (int i = 0; i < 1500; i++) {
        const timeline_config config = generate();
        kf_timeline timeline;
        kf_error err;
        if (init_timeline(&config, random_in(1, MAX_SLIDES), &timeline, &err)) {
            check(&config, &timeline);
            valid_count++;
        }
        kf_timeline_release(&timeline);
    }
    CHECK(valid_count > 800);
}
