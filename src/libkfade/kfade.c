#include "libkfade/kfade.h"

#include "libkfade/ease.h"
#include "libkfade/host_state.h"
#include "libkfade/quad.h"

#include <stdlib.h>

constexpr double DEFAULT_SECONDS = 5.0;
constexpr double DIM_OPACITY = 0.8;
/* Time steps that sum to the duration may fall short by this rounding error. */
constexpr double PROGRESS_TOLERANCE = 1e-6;

struct kfade {
    kf_quad quad;
    float color[4];
    double duration_seconds;
    kfade_ease ease;
    double start_opacity, end_opacity;
    double progress;
};

/* NaN fails both comparisons and becomes 0. */
static double clamp_unit(double value)
{
    return value >= 1 ? 1 : value > 0 ? value : 0;
}

static void start_fade(kfade *fade, double start_opacity, double end_opacity, double progress)
{
    fade->start_opacity = start_opacity;
    fade->end_opacity = end_opacity;
    fade->progress = progress;
}

kfade *kfade_create(kfade_loader load)
{
    kfade *fade = load ? malloc(sizeof *fade) : nullptr;
    if (!fade)
        return nullptr;
    *fade = (kfade){ .color = { 0, 0, 0, 1 }, .duration_seconds = DEFAULT_SECONDS };
    kfade_clear(fade);
    if (kf_quad_init(&fade->quad, load))
        return fade;
    kfade_destroy(fade);
    return nullptr;
}

void kfade_destroy(kfade *fade)
{
    if (fade)
        kf_quad_release(&fade->quad);
    free(fade);
}

void kfade_fade_in(kfade *fade)
{
    start_fade(fade, 1, 0, 0);
}

void kfade_fade_out(kfade *fade)
{
    start_fade(fade, 0, 1, 0);
}

void kfade_dim(kfade *fade)
{
    start_fade(fade, DIM_OPACITY, DIM_OPACITY, 1);
}

void kfade_clear(kfade *fade)
{
    start_fade(fade, 0, 0, 1);
}

void kfade_set_color(kfade *fade, float red, float green, float blue)
{
    fade->color[0] = (float)clamp_unit(red);
    fade->color[1] = (float)clamp_unit(green);
    fade->color[2] = (float)clamp_unit(blue);
}

void kfade_set_length(kfade *fade, double seconds)
{
    fade->duration_seconds = seconds;
}

void kfade_set_ease(kfade *fade, kfade_ease ease)
{
    fade->ease = ease;
}

float kfade_opacity(const kfade *fade)
{
    const double eased = kf_apply_ease(fade->ease, fade->progress);
    return (float)clamp_unit(fade->start_opacity +
                             (fade->end_opacity - fade->start_opacity) * eased);
}

bool kfade_finished(const kfade *fade)
{
    return fade->progress >= 1;
}

bool kfade_draw(kfade *fade, double elapsed_seconds)
{
    fade->progress +=
        fade->duration_seconds > 0 ? clamp_unit(elapsed_seconds / fade->duration_seconds) : 1;
    if (fade->progress > 1 - PROGRESS_TOLERANCE)
        fade->progress = 1;
    const float opacity = kfade_opacity(fade);
    if (opacity <= 0)
        return false;
    kf_host_state state;
    kf_host_state_suspend(&state, &fade->quad.gl);
    kf_quad_draw(&fade->quad, fade->color, opacity);
    kf_host_state_restore(&state, &fade->quad.gl);
    return true;
}
