#pragma once

#include "libkfade/kfade.h"

/* Every easing is a cubic through (0, 0) and (1, 1). libkfade evaluates it in floating point, the
 * timeline in exact integer arithmetic. */
typedef struct kf_cubic {
    int p1, p2, p3; /* coefficients of p, p^2 and p^3 */
} kf_cubic;

static inline kf_cubic kf_get_ease_cubic(kfade_ease ease)
{
    switch (ease) {
    case KFADE_EASE_IN:
        return (kf_cubic){ 0, 1, 0 };
    case KFADE_EASE_OUT:
        return (kf_cubic){ 2, -1, 0 };
    case KFADE_EASE_SMOOTH:
        return (kf_cubic){ 0, 3, -2 };
    default:
        return (kf_cubic){ 1, 0, 0 };
    }
}

static inline double kf_apply_ease(kfade_ease ease, double p)
{
    const kf_cubic cubic = kf_get_ease_cubic(ease);
    return p * (cubic.p1 + p * (cubic.p2 + p * cubic.p3));
}
