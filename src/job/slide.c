#include "job/slide.h"

void kf_slide_resolve(kf_slide *slide, kf_color fade_color)
{
    if (slide->motion == KF_MOTION_DEFAULT)
        slide->motion = slide->zoom == KF_UNSET ? KF_MOTION_NONE : KF_MOTION_AUTO;
    if (slide->zoom == KF_UNSET)
        slide->zoom = KF_ONE + KF_ONE / 10;
    if (slide->focus.kind == KF_FOCUS_DEFAULT)
        slide->focus =
            (kf_focus){ .kind = slide->motion == KF_MOTION_AUTO ? KF_FOCUS_AUTO : KF_FOCUS_POINT,
                        .x = KF_ONE / 2,
                        .y = KF_ONE / 2 };
    if (slide->background.kind != KF_BACKGROUND_COLOR)
        slide->background.color = fade_color;
    if (slide->background.kind == KF_BACKGROUND_DEFAULT)
        slide->background.kind = KF_BACKGROUND_COLOR;
}

const char *kf_get_motion_name(kf_motion motion)
{
    static const char *const names[KF_MOTION_DEFAULT] = { "none",     "auto",     "zoom-in",
                                                          "zoom-out", "pan-left", "pan-right",
                                                          "pan-up",   "pan-down" };
    return names[motion];
}
