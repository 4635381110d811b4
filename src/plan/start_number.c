#include "plan/start_number.h"

#include "source/sequence_source.h"

static bool read_first_number(const kf_plan *plan, int64_t *number)
{
    g_autofree char *name = g_path_get_basename(plan->files->pdata[0]);
    g_autofree char *input_name = g_path_get_basename(plan->inputs->slide.path);
    kf_pattern pattern = { 0 };
    const bool found = kf_pattern_parse(input_name, &pattern)
                           ? kf_pattern_match(&pattern, name, number)
                           : kf_pattern_infer(name, &pattern, number);
    kf_pattern_release(&pattern);
    return found;
}

bool kf_plan_start_number(kf_plan *plan, kf_rate rate, kf_error *err)
{
    int64_t number = plan->job->start_number;
    if (number && !kf_target_is_sequence(&plan->target))
        return kf_fail(err, KF_ERR_USAGE,
                       "--start-number: %s has no numbered frames; name a directory/ or "
                       "name_%%04d.png",
                       plan->target.path);
    if (number == KF_KEEP_START_NUMBER) {
        if (plan->input_count != 1 || plan->inputs->ops != &kf_sequence_source)
            return kf_fail(err, KF_ERR_USAGE,
                           "--start-number keep: requires one sequence as the only input; give a "
                           "pattern or --sequence, or a number");
        if (!plan->files->len || !read_first_number(plan, &number))
            return kf_fail(err, KF_ERR_INPUT,
                           "%s: has no numbered frames; give --start-number a number",
                           plan->inputs->slide.path);
        number += kf_seconds_to_frames(plan->inputs->slide.trim.start, rate);
    }
    plan->target.start_number = number;
    return true;
}
