#include "plan/clip_defaults.h"

/* The sign of a - b. */
static int64_t compare_rates(kf_rate a, kf_rate b)
{
    return (int64_t)a.num * b.den - (int64_t)b.num * a.den;
}

kf_input *kf_find_fastest_clip(const kf_plan *plan)
{
    kf_input *fastest = nullptr;
    for (kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        if (input->rate.num && (!fastest || compare_rates(input->rate, fastest->rate) > 0))
            fastest = input;
    }
    return fastest;
}

static bool are_clips_alike(const kf_input *a, const kf_input *b)
{
    return a->codec == b->codec && kf_size_equal(a->size, b->size) &&
           compare_rates(a->rate, b->rate) == 0 && kf_format_equal(a->format, b->format);
}

const kf_input *kf_find_model_clip(const kf_plan *plan)
{
    const kf_input *model = nullptr;
    for (const kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        if (input->playback != KF_PLAYBACK_CLIP)
            continue;
        const bool is_sequence = !input->rate.num;
        if (is_sequence ? plan->input_count > 1 : model && !are_clips_alike(model, input))
            return nullptr;
        model = model ? model : input;
    }
    return model;
}

const kf_input *kf_find_sole_input(const kf_plan *plan)
{
    const kf_input *sole = nullptr;
    for (const kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        if (!input->slide.path)
            continue;
        if (sole)
            return nullptr;
        sole = input;
    }
    return sole;
}
