#include "compare/engine/checker.h"

#include "compare/engine/file_pair.h"
#include "compare/engine/pair_compare.h"
#include "compare/engine/rename_detection.h"
#include "compare/input/report_files.h"
#include "compare/input/stream_properties.h"
#include "compare/report/accept_command.h"
#include "compare/report/summary.h"
#include "compare/update/golden_update.h"
#include "util/string_utils.h"

bool kf_checker_begin(kf_checker *checker, const kf_range *range, kf_error *err)
{
    kf_comparison *c = &checker->comparison;
    kf_comparison_create_pairs(c, range);
    checker->guard = kf_overwrite_policy_create(c->inputs);
    if (c->check->update) {
        if (kf_update_check_sources(c, err))
            checker->update =
                kf_staging_create(c->sources[KF_EXPECTED].target.directory, checker->guard, err);
        if (!checker->update)
            return false;
    }
    checker->report = c->check->report ? kf_report_create(c, err) : nullptr;
    return checker->report || !c->check->report;
}

void kf_checker_release(kf_checker *checker)
{
    kf_report_destroy(checker->report);
    kf_staging_close(checker->update);
    kf_overwrite_policy_destroy(checker->guard);
    kf_comparison_release(&checker->comparison);
}

/* An unreadable file fails its own pair, so that the remaining pairs are still compared. */
static bool load_and_compare(kf_comparison *c, kf_compare_worker *worker, kf_error *err)
{
    kf_pair *pair = worker->pair;
    const bool is_image = kf_get_pair_file_type(c, pair) == KF_FILE_IMAGE;
    kf_error error;
    if (kf_comparison_load_frames(c, worker, false, &error) &&
        (is_image ? kf_compare_pair : kf_compare_file_pair)(c, worker, &error))
        return true;
    if (error.status != KF_ERR_INPUT) {
        *err = error;
        return false;
    }
    worker->has_exclusions = pair->is_measured = false;
    pair->result = KF_UNREADABLE;
    g_free(pair->detail);
    pair->detail = g_strdup(error.message);
    return true;
}

bool kf_checker_compare_pair(kf_checker *checker, kf_compare_worker *worker, kf_error *err)
{
    kf_comparison *c = &checker->comparison;
    if (!load_and_compare(c, worker, err))
        return false;
    if (!kf_pair_fails(worker->pair))
        return true;
    return (!checker->report || !c->is_named ||
            kf_failure_list_add_image(checker->report->failure_list, worker, err)) &&
           (!checker->update || worker->pair->result == KF_UNREADABLE ||
            kf_update_frame(c, worker, checker->update, err));
}

bool kf_checker_report_pair(kf_checker *checker, kf_compare_worker *worker, kf_pair *pair,
                            kf_error *err)
{
    /* Repeated frames are all compared before any is reported, so reload this pair's pixels. */
    if (worker->pair != pair && kf_failure_list_needs_pixels(checker->report->failure_list, pair)) {
        worker->pair = pair;
        if (!load_and_compare(&checker->comparison, worker, err))
            return false;
    }
    return kf_failure_list_add_frame(checker->report->failure_list, pair, worker, err);
}

static void add_notes(const kf_comparison *c, GPtrArray *notes)
{
    bool has_unhashed_tags = false;
    for (guint i = 0; i < c->pairs->len; i++)
        has_unhashed_tags |= kf_comparison_get_pair(c, i)->has_unhashed_tags;
    if (c->by_order)
        g_ptr_array_add(notes, g_strdup("no file names match, so frames pair by order"));
    if (has_unhashed_tags)
        g_ptr_array_add(notes, g_strdup("a hash omits an image's colour profile and "
                                        "orientation; to check those, use image files as goldens"));
    for (const kf_frame_source *source = c->sources; source < c->sources + KF_ROLE_COUNT;
         source++) {
        if (source->skipped_file_count)
            g_ptr_array_add(notes,
                            g_strdup_printf("%s: skipped %d video or unsupported image file%s, "
                                            "which only two directories can pair",
                                            source->target.path, source->skipped_file_count,
                                            kf_get_plural_suffix(source->skipped_file_count)));
    }
}

static bool write_report(const kf_checker *checker, kf_summary *summary, kf_error *err)
{
    if (!checker->report)
        return true;
    if (!kf_report_finish(checker->report, summary, checker->guard, err))
        return false;
    summary->report_path =
        g_build_filename(checker->comparison.check->report, KF_REPORT_PAGE, nullptr);
    return true;
}

/* The status is KF_OK only if the same check would now pass. */
static bool update_golden(const kf_checker *checker, const char *command, kf_summary *summary,
                          kf_error *err)
{
    const kf_comparison *c = &checker->comparison;
    g_auto(kf_update_plan) plan = { 0 };
    if (!kf_update_plan_init(&plan, c, checker->guard, c->check->prune, err))
        return false;
    if (plan.stale->len)
        kf_suggest_prune_command(c, checker->guard, &plan, command, summary);
    if (!kf_update_commit(c, &plan, checker->update, err))
        return false;
    if (plan.stale->len) {
        kf_summary_add_line(summary, "the rest of the golden is up to date");
        err->status = KF_DIFFERENT;
    } else {
        summary->is_updated = true;
    }
    return true;
}

static const kf_pair *find_unreadable_pair(const kf_comparison *c)
{
    for (guint i = 0; i < c->pairs->len; i++) {
        if (kf_comparison_get_pair(c, i)->result == KF_UNREADABLE)
            return kf_comparison_get_pair(c, i);
    }
    return nullptr;
}

bool kf_checker_finish(kf_checker *checker, const char *command, kf_job_result *result)
{
    kf_comparison *c = &checker->comparison;
    if (!kf_compare_audio(c, &result->error))
        return false;
    const kf_pair *unreadable = find_unreadable_pair(c);
    if (c->is_named)
        kf_find_renames(c);
    g_autoptr(kf_summary) summary = kf_create_summary(c);
    add_notes(c, result->notes);
    const bool is_equal = summary->is_equal;
    if (!is_equal && !checker->update && !unreadable)
        kf_suggest_accept_command(c, checker->guard, command, summary);
    bool ok = write_report(checker, summary, &result->error);
    if (ok && unreadable)
        ok = kf_fail(&result->error, KF_ERR_INPUT, "%s", unreadable->detail);
    else if (ok && !is_equal && checker->update)
        ok = update_golden(checker, command, summary, &result->error);
    else if (ok)
        result->error.status = is_equal ? KF_OK : KF_DIFFERENT;
    kf_summary_export(summary, result);
    result->check.has_unreadable_frames = unreadable != nullptr;
    return ok;
}
