#include "cli/batch/validate.h"

#include "cli/batch/path_access.h"
#include "cli/console/console.h"
#include "run/output_checks.h"

typedef struct validation {
    const kf_job_list *list;
    kf_access_set *written;
    GPtrArray *accesses;     /* of kf_path_access: all reads and writes, in job order */
    GHashTable *input_paths; /* the input paths already in `accesses` */
    bool has_check;
    int error_count, max_error_count;
} validation;

static void report_error(validation *state, guint job, const kf_error *err)
{
    g_autofree char *label = kf_job_list_get_label(state->list, job);
    kf_log_warning("%s: %s", label, err->message);
    state->error_count++;
}

static bool check_no_conflict(const validation *state, const kf_path_access *access, kf_error *err)
{
    const kf_path_access *other = kf_access_set_find_conflict(state->written, access);
    if (!other)
        return true;
    g_autofree char *label = kf_job_list_get_label(state->list, other->job);
    if (access->pattern.suffix && other->pattern.suffix &&
        !kf_pattern_equal(&access->pattern, &other->pattern))
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: can give the same name as %s, which is also written by the job for %s; "
                       "put a separator such as _ before the number",
                       access->display_path, other->display_path, label);
    return kf_fail(err, KF_ERR_USAGE,
                   "%s: is also written by the job for %s; give each job an output of its own%s",
                   access->display_path, label,
                   state->list->file ? "" : ", with {name}, {dir} and distinct file names");
}

static bool add_access(validation *state, kf_path_access *access, bool is_written, kf_error *err)
{
    g_ptr_array_add(state->accesses, access);
    if (!is_written)
        return true;
    if (!check_no_conflict(state, access, err))
        return false;
    kf_access_set_add(state->written, access);
    return true;
}

/* A render of the full range also removes stale frames after its end. */
static kf_range get_accessed_frames(const kf_plan *plan)
{
    const kf_range requested = plan->job->frame_range;
    if (plan->timeline.frame_count == 0)
        return (kf_range){ MAX(requested.first, 0),
                           requested.last == KF_LAST_FRAME ? INT64_MAX : requested.last };
    return kf_range_get_count(plan->range) < plan->timeline.frame_count
               ? plan->range
               : (kf_range){ 0, INT64_MAX };
}

static bool add_job_accesses(validation *state, guint job, const kf_plan *plan, kf_error *err)
{
    for (guint i = 0; plan->files && i < plan->files->len; i++) {
        const char *path = plan->files->pdata[i];
        if (g_hash_table_add(state->input_paths, g_strdup(path)))
            g_ptr_array_add(state->accesses, kf_path_access_from_file(job, path));
    }
    const char *directory = plan->job->check.report;
    g_autofree char *report_page =
        directory ? g_build_filename(directory, "index.html", nullptr) : nullptr;
    return (!report_page ||
            add_access(state, kf_path_access_from_file(job, report_page), true, err)) &&
           (!plan->target.directory ||
            add_access(state,
                       kf_path_access_from_target(job, &plan->target, get_accessed_frames(plan)),
                       kf_job_writes_output(plan->job), err));
}

static bool validate_job(validation *state, guint index, kf_error *err)
{
    kf_request request;
    bool ok = kf_job_list_get_request(state->list, index, &request, err);
    if (ok) {
        kf_plan plan;
        state->has_check |= request.settings.job.golden != nullptr;
        ok = (kf_plan_init(&plan, &request.settings.job, nullptr, err) &&
              (kf_plan_timing_reads_media(&plan) || kf_plan_timeline(&plan, nullptr, err))) ||
             err->status != KF_ERR_USAGE;
        ok = ok && kf_check_inputs_preserved(&plan, err) &&
             add_job_accesses(state, index, &plan, err);
        kf_plan_release(&plan);
    }
    kf_request_release(&request);
    return ok;
}

/* Second pass: an access may conflict with a later job's write. */
static void check_all_accesses(validation *state)
{
    guint last_reported_job = G_MAXUINT;
    for (guint i = 0; i < state->accesses->len && state->error_count < state->max_error_count;
         i++) {
        const kf_path_access *access = state->accesses->pdata[i];
        kf_error err;
        if (access->job != last_reported_job && !check_no_conflict(state, access, &err)) {
            report_error(state, access->job, &err);
            last_reported_job = access->job;
        }
    }
}

/* --out on a job line overrides the default check options, but at least one job must use them. */
static bool check_golden_options(const validation *state)
{
    for (int i = 0; i < KF_OPTION_COUNT && state->list->texts->len && !state->has_check; i++) {
        if (state->list->defaults->values[i] && kf_options[i].requires_golden) {
            kf_log_warning(
                "--%s: is for golden checks, and no job has one; put --check in place of --out",
                kf_options[i].name);
            return false;
        }
    }
    return true;
}

bool kf_validate_jobs(const kf_job_list *list)
{
    enum { MAX_REPORTED = 20 };
    g_autoptr(GPtrArray) accesses = g_ptr_array_new_with_free_func(kf_path_access_destroy);
    g_autoptr(GHashTable) input_paths =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    /* The jobs of --each share their options, so their errors would repeat. */
    validation state = { .list = list,
                         .written = kf_access_set_create(),
                         .accesses = accesses,
                         .input_paths = input_paths,
                         .max_error_count = list->file ? MAX_REPORTED : 1 };
    for (guint job = 0; job < list->texts->len && state.error_count < state.max_error_count;
         job++) {
        kf_error err;
        if (!validate_job(&state, job, &err))
            report_error(&state, job, &err);
    }
    if (state.error_count == 0)
        check_all_accesses(&state);
    kf_access_set_destroy(state.written);
    return state.error_count == 0 && check_golden_options(&state);
}
