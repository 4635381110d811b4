/* Derives the H.264 GOP structure from the timeline instead of by lookahead: which frames are
 * references, and which are linear interpolations of two references and so cost almost no bits. */
#pragma once

#include "encode/core/encoder_settings.h"

#include <glib.h>

typedef enum kf_role {
    KF_ROLE_COLOR,       /* only the fade colour */
    KF_ROLE_UNCHANGED,   /* identical to the previous reference */
    KF_ROLE_HELD,        /* a still image during a hold */
    KF_ROLE_FADING,      /* a still image from which later references are predicted */
    KF_ROLE_CROSSFADING, /* two still images */
    KF_ROLE_PANNING,     /* one panning image, which may also be fading */
    KF_ROLE_ZOOMING,     /* one zooming image: no frame is a translation of another */
    KF_ROLE_TRANSIENT,   /* a wipe or a moving crossfade: little is reused for prediction */
} kf_role;

typedef struct kf_reference {
    int64_t index;
    bool is_intra; /* otherwise `gain` times the previous reference, plus a residual */
    kf_role role;
    bool follows_motion; /* if true, the preceding B-frames need residuals */
    double gain;
    double visibility; /* weight of the images against the fade colour, from 0 to 1 */
    double distance;   /* motion since the previous reference, in pixels */
} kf_reference;

/* Returns an array of kf_reference, from range.first, which is intra, to range.last. */
GArray *kf_plan_gop(const kf_encoder_settings *settings, kf_range range);
