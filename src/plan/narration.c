#include "plan/narration.h"

#include "audio/audio_module.h"
#include "source/input.h"
#include "util/module.h"

bool kf_plan_has_narration(const kf_plan *plan)
{
    bool found = false;
    for (int i = 0; i < plan->input_count; i++)
        found |= plan->inputs[i].slide.narration != nullptr;
    return found;
}

static bool measure_narration(kf_input *input, kf_rate rate, kf_error *err)
{
    /* Summing the durations of decoded frames errs by less than this. */
    const kf_decimal tolerance = KF_ONE / 1'000'000;
    const kf_audio_module *audio = kf_module_load("audio", err);
    kf_decimal seconds = 0;
    if (!audio ||
        !audio->measure((const char *[]){ input->slide.narration, nullptr }, &seconds, err))
        return false;
    const int64_t nearest = kf_seconds_to_frames(seconds, rate);
    input->narration_frame_count =
        MAX(nearest + (kf_frames_to_seconds(nearest, rate) < seconds - tolerance), 1);
    return true;
}

bool kf_plan_narration(kf_plan *plan, kf_rate rate, GPtrArray *notes, kf_error *err)
{
    for (kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        kf_slide *slide = &input->slide;
        if (!slide->narration)
            continue;
        if (!measure_narration(input, rate, err))
            return false;
        const kf_decimal seconds = kf_frames_to_seconds(input->narration_frame_count, rate);
        kf_decimal clip_seconds = 0;
        if (input->playback == KF_PLAYBACK_CLIP &&
            !kf_input_get_duration(input, rate, &clip_seconds, err))
            return false;
        if (slide->seconds == KF_UNSET && seconds > clip_seconds)
            slide->seconds = seconds;
        if (notes && slide->seconds != KF_UNSET &&
            kf_seconds_to_frames(seconds - slide->seconds, rate) > 1)
            g_ptr_array_add(notes,
                            g_strdup_printf("%s: is cut where slide %d ends, at %.1f s; omit that "
                                            "slide's duration to play all of it",
                                            slide->narration, input->index + 1,
                                            kf_decimal_to_double(slide->seconds)));
    }
    if (notes && plan->job->out && !plan->caps.takes_audio && kf_plan_has_narration(plan))
        g_ptr_array_add(notes,
                        g_strdup_printf("%s: cannot store audio, so the narration is dropped",
                                        plan->target.path));
    return true;
}
