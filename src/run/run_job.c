#include "run/run_job.h"

#include "compare/input/report_files.h"
#include "fs/sequence_files.h"
#include "fs/staging_dir.h"
#include "run/build_stamp.h"
#include "run/describe.h"
#include "run/output_checks.h"
#include "util/path.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Outputs are renamed into place only when complete, so an existing file is a finished one. */
static bool output_exists(const kf_plan *plan)
{
    const kf_target *target = &plan->target;
    if (!plan->job->out || !target->directory)
        return false;

    const int64_t last = kf_target_is_sequence(target) ? plan->range.last : plan->range.first;
    for (int64_t index = plan->range.first; index <= last; index++) {
        g_autofree char *path = kf_target_get_frame_path(target, index);
        struct stat file_stat;
        if (stat(path, &file_stat) != 0 || !S_ISREG(file_stat.st_mode) || file_stat.st_size == 0)
            return false;
    }
    return true;
}

static bool golden_exists(const kf_job *job)
{
    kf_target target = kf_target_parse(job->golden, job->batch_names);
    kf_error ignored_error;
    g_autoptr(GPtrArray) names =
        target.kind == KF_TARGET_PATTERN
            ? kf_sequence_list_existing(&target, (kf_range){ 0, INT64_MAX })
            : kf_list_directory(target.path, &ignored_error);
    const bool exists = names ? names->len > 0 : access(target.path, F_OK) == 0;
    kf_target_release(&target);
    return exists;
}

static bool check_inputs_exist(const kf_plan *plan, kf_error *err)
{
    for (guint i = 0; i < plan->files->len; i++) {
        const char *path = plan->files->pdata[i];
        if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
            return kf_fail_reading(err, path, errno);
    }
    return true;
}

/* Stale frames are listed under the lock, so concurrent renders leave one complete sequence. */
static bool commit_output(const kf_plan *plan, kf_staging *staging, kf_job_result *result)
{
    if (kf_target_is_sequence(&plan->target) && !kf_staging_lock(staging, &result->error))
        return false;
    g_autoptr(GPtrArray) stale = kf_list_stale_frames(plan);
    for (guint i = 0; i < stale->len; i++)
        kf_staging_remove(staging, stale->pdata[i]);
    int64_t size = 0;
    if (!kf_staging_commit(staging, &size, &result->error))
        return false;
    result->output_size = size;
    return true;
}

static void commit_output_and_stamp(const kf_plan *plan, kf_staging *staging, kf_build_stamp *stamp,
                                    kf_job_result *result)
{
    const bool has_stamp = stamp && kf_build_stamp_finish(stamp, plan, staging);
    const int error_code =
        commit_output(plan, staging, result) && has_stamp ? kf_build_stamp_store(stamp, plan) : 0;
    if (error_code)
        g_ptr_array_add(
            result->notes,
            g_strdup_printf("%s: cannot write its build stamp (%s), so --if-changed will "
                            "render it again",
                            plan->target.path, g_strerror(error_code)));
}

/* `stamp` may be null. */
static void render_output(kf_engine *engine, const kf_plan *plan, const char *command,
                          kf_build_stamp *stamp, kf_job_result *result)
{
    kf_error *err = &result->error;
    if (!plan->caps.is_staged) {
        kf_render_plan(engine, plan, nullptr, command, result);
        return;
    }
    g_autoptr(kf_overwrite_policy) policy = kf_create_overwrite_policy(plan, err);
    kf_staging *staging = policy ? kf_staging_create(plan->target.directory, policy, err) : nullptr;
    /* A later --skip-existing accepts the file, so a power failure must not truncate it. */
    if (staging)
        kf_staging_require_flush(staging);
    if (staging && kf_render_plan(engine, plan, staging, command, result))
        commit_output_and_stamp(plan, staging, stamp, result);
    kf_staging_close(staging);
}

static void run_plan(kf_engine *engine, kf_plan *plan, kf_job_text text, kf_job_result *result)
{
    const kf_job *job = plan->job;
    kf_error *err = &result->error;
    /* An interrupted commit may have left both old and new files, which must not count as a
     * complete output. */
    if ((job->skip_existing || job->if_changed) && job->out && plan->target.directory &&
        !job->dry_run)
        kf_remove_stale_staging(plan->target.directory);
    kf_build_stamp stamp;
    const bool has_stamp = job->if_changed && kf_build_stamp_begin(&stamp, plan, text.options);
    if (has_stamp && kf_build_stamp_is_current(&stamp, plan)) {
        result->skip_reason = KF_SKIP_UNCHANGED;
        return;
    }
    if (!kf_plan_timeline(plan, result->notes, err) || !kf_check_inputs_preserved(plan, err))
        return;
    if (job->skip_existing && output_exists(plan)) {
        if (check_inputs_exist(plan, err))
            result->skip_reason = KF_SKIP_EXISTS;
        return;
    }
    if (!kf_plan_output(plan, result->notes, err))
        return;
    kf_describe_plan(plan, result);
    if (!job->dry_run)
        render_output(engine, plan, text.command, has_stamp ? &stamp : nullptr, result);
}

void kf_run_job(kf_engine *engine, const kf_job *requested, kf_job_text text, kf_job_result *result)
{
    kf_job job = *requested;
    /* --skip-existing keeps an existing golden, but still runs the check. */
    if (job.skip_existing && job.check.update && golden_exists(&job))
        job.check.update = job.check.prune = false;
    if (!job.dry_run)
        kf_remove_passing_report(job.check.report);
    kf_plan plan;
    const bool is_planned = kf_plan_init(&plan, &job, result->notes, &result->error);
    result->target_path = kf_job_result_copy_string(result, plan.target.path);
    result->is_golden = !job.out;
    if (is_planned)
        run_plan(engine, &plan, text, result);
    kf_plan_release(&plan);
}
