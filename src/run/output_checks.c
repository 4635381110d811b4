#include "run/output_checks.h"

#include "fs/ownership.h"
#include "fs/sequence_files.h"

#include <string.h>
#include <sys/stat.h>

GPtrArray *kf_list_stale_frames(const kf_plan *plan)
{
    return plan->job->out && kf_target_is_sequence(&plan->target) &&
                   kf_range_get_count(plan->range) == plan->timeline.frame_count
               ? kf_sequence_list_stale(&plan->target, plan->range.last)
               : g_ptr_array_new_with_free_func(g_free);
}

static GPtrArray *list_affected_names(const kf_plan *plan)
{
    const kf_target *target = &plan->target;
    if (target->name) {
        GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(names, g_strdup(target->name));
        return names;
    }
    if (plan->timeline.frame_count == 0)
        return kf_sequence_list_existing(target, (kf_range){ 0, INT64_MAX });
    GPtrArray *names = kf_sequence_list_existing(target, plan->range);
    g_ptr_array_extend_and_steal(names, kf_list_stale_frames(plan));
    return names;
}

static bool check_overwrite_policy(const kf_plan *plan, const kf_overwrite_policy *policy,
                                   bool checks_only_inputs, kf_error *err)
{
    g_autoptr(GPtrArray) names = list_affected_names(plan);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(plan->target.directory, names->pdata[i], nullptr);
        kf_error policy_error;
        if (!kf_overwrite_policy_permits(policy, path, &policy_error) &&
            (!checks_only_inputs || policy_error.status == KF_ERR_USAGE))
            return kf_fail(err, policy_error.status, "%s", policy_error.message);
    }
    return true;
}

/* Whether the target path contains {name} or {dir}. */
static bool has_templated_target(const kf_job *job)
{
    const char *text = job->out ? job->out : job->golden;
    return job->batch_names.name && (strstr(text, "{name}") || strstr(text, "{dir}"));
}

/* An empty file is replaceable: a power failure can leave one instead of a new output. */
static bool is_replaceable(const char *path, const void *)
{
    struct stat file_stat;
    return stat(path, &file_stat) != 0 || file_stat.st_size == 0 || kf_is_own_output(path);
}

static bool check_golden_update(const kf_plan *plan, kf_error *err)
{
    const kf_job *job = plan->job;
    if (!job->check.update || job->skip_existing || !plan->target.name ||
        !has_templated_target(job))
        return true;
    g_autofree char *path = kf_target_get_frame_path(&plan->target, 0);
    return is_replaceable(path, nullptr) ||
           kf_fail(
               err, KF_ERR_USAGE,
               "%s: was not written by kfade-render; to update it, give --check its literal path",
               path);
}

bool kf_check_inputs_preserved(const kf_plan *plan, kf_error *err)
{
    if (!kf_job_writes_output(plan->job) || !plan->target.directory)
        return true;
    g_autoptr(kf_overwrite_policy) policy = kf_overwrite_policy_create(plan->files);
    return check_overwrite_policy(plan, policy, true, err) && check_golden_update(plan, err);
}

kf_overwrite_policy *kf_create_overwrite_policy(const kf_plan *plan, kf_error *err)
{
    g_autoptr(kf_overwrite_policy) policy = kf_overwrite_policy_create(plan->files);
    if (kf_target_is_sequence(&plan->target) || has_templated_target(plan->job))
        kf_overwrite_policy_require_ownership(policy, is_replaceable, nullptr, "--out");
    return check_overwrite_policy(plan, policy, false, err) ? g_steal_pointer(&policy) : nullptr;
}
