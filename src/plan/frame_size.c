#include "plan/frame_size.h"

#include "job/geometry.h"
#include "plan/clip_defaults.h"
#include "util/file.h"

static const kf_size fallback_size = { 1920, 1080 };
static const kf_size portrait_fallback_size = { 1080, 1920 };

/* Title cards have no intrinsic size. */
static const kf_input *find_first_sized_input(const kf_plan *plan)
{
    for (int i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].size.width)
            return &plan->inputs[i];
    }
    return nullptr;
}

static kf_size get_default_size(const kf_plan *plan, kf_size first, GPtrArray *notes)
{
    bool are_equal = true;
    bool are_portrait = true;
    for (int i = 0; i < plan->input_count; i++) {
        const kf_size other = plan->inputs[i].size;
        are_equal &= !other.width || kf_size_equal(other, first);
        are_portrait &= !other.width || other.height > other.width;
    }
    const kf_input *clip = kf_find_model_clip(plan);
    const kf_size size = clip           ? clip->size
                         : are_equal    ? first
                         : are_portrait ? portrait_fallback_size
                                        : fallback_size;
    const kf_size max_size = plan->caps.max_default_size;
    const kf_size limited_size = max_size.width ? kf_size_limit_to_bounds(size, max_size) : size;
    if (!kf_size_equal(limited_size, size) && notes)
        g_ptr_array_add(notes, g_strdup_printf("%dx%d is %s, so the video is %dx%d; "
                                               "--size sets another",
                                               size.width, size.height, plan->caps.size_reason,
                                               limited_size.width, limited_size.height));
    return limited_size;
}

bool kf_choose_frame_size(const kf_plan *plan, GPtrArray *notes, kf_size *size, kf_error *err)
{
    const kf_size requested = plan->job->size;
    const kf_input *first = find_first_sized_input(plan);
    const kf_size input_size = first ? first->size : fallback_size;
    const bool is_requested = requested.width || requested.height;
    *size = is_requested
                ? kf_size_complete_from_aspect(requested, first && first->exact_aspect.width
                                                              ? first->exact_aspect
                                                              : input_size)
                : get_default_size(plan, input_size, notes);
    const char *source = is_requested || !first ? "--size" : kf_get_input_name(first->slide.path);
    const kf_status error_status = is_requested ? KF_ERR_USAGE : KF_ERR_INPUT;
    const int max_side = plan->caps.max_side;
    if (max_side && MAX(size->width, size->height) > max_side)
        return kf_fail(
            err, error_status,
            "%s: %dx%d exceeds the %d pixels per side that %s supports; give a smaller --size",
            source, size->width, size->height, max_side, plan->target.path);
    return kf_check_frame_size(*size, source, error_status, err);
}

void kf_restore_exact_aspects(const kf_plan *plan)
{
    for (kf_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        if (input->exact_aspect.width && input->slide.fit != KF_FIT_NONE &&
            !kf_size_equal(input->size, plan->canvas.size))
            input->size = input->exact_aspect;
    }
}
