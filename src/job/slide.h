/* The requested settings of one timeline item, from the options or from a slide list. */
#pragma once

#include "job/color.h"
#include "job/overlay_options.h"

typedef enum kf_fit { KF_FIT_CONTAIN, KF_FIT_COVER, KF_FIT_STRETCH, KF_FIT_NONE } kf_fit;

typedef enum kf_motion {
    KF_MOTION_NONE,
    KF_MOTION_AUTO,
    KF_MOTION_ZOOM_IN,
    KF_MOTION_ZOOM_OUT,
    KF_MOTION_PAN_LEFT,
    KF_MOTION_PAN_RIGHT,
    KF_MOTION_PAN_UP,
    KF_MOTION_PAN_DOWN,
    KF_MOTION_DEFAULT, /* never set after kf_slide_resolve */
} kf_motion;

typedef enum kf_focus_kind { KF_FOCUS_DEFAULT, KF_FOCUS_POINT, KF_FOCUS_AUTO } kf_focus_kind;

/* After kf_slide_resolve, `kind` is KF_FOCUS_POINT or KF_FOCUS_AUTO. */
typedef struct kf_focus {
    kf_focus_kind kind;
    kf_decimal x, y; /* fractions of the oriented image */
} kf_focus;

typedef enum kf_background_kind {
    KF_BACKGROUND_DEFAULT,
    KF_BACKGROUND_COLOR,
    KF_BACKGROUND_BLUR,
} kf_background_kind;

/* After kf_slide_resolve, `color` is always set; a blurred background is composited over it. */
typedef struct kf_background {
    kf_background_kind kind;
    kf_color color;
} kf_background;

/* In seconds of source time. */
typedef struct kf_trim {
    bool is_set;
    kf_decimal start;
    kf_decimal end; /* or KF_UNSET */
} kf_trim;

/* The transition into a slide. */
typedef struct kf_transition {
    kf_decimal crossfade, dip; /* seconds; at least one is KF_UNSET */
    const char *wipe;          /* a direction, "iris", an image path, or nullptr for no wipe */
} kf_transition;

/* Borrows its strings. */
typedef struct kf_slide {
    const char *path; /* nullptr for a title card */
    int page;         /* of a PDF, from 1; 0 for every page, or if it is not a PDF */
    const char *title, *caption;
    kf_overlay_list overlays; /* from its line in a slide list */
    kf_decimal seconds;       /* or KF_UNSET */
    kf_transition transition;
    kf_fit fit;
    kf_background background;
    kf_motion motion;
    kf_decimal zoom; /* in job->defaults, KF_UNSET if unspecified */
    kf_focus focus;
    kf_trim trim;
    int audio_track; /* counted from 1; 0 if unspecified */
    bool mute;
    const char *narration; /* an audio file, or nullptr */
    kf_decimal volume;     /* in dB, of the clip's audio and the narration */
} kf_slide;

/* Applies the defaults that depend on other options. */
void kf_slide_resolve(kf_slide *slide, kf_color fade_color);

/* Returns the --motion value for `motion`. */
const char *kf_get_motion_name(kf_motion motion);
