#include "compare/report/report.h"

#include "compare/input/report_files.h"
#include "compare/report/html_report.h"
#include "compare/report/junit.h"
#include "compare/report/pair_format.h"
#include "util/path.h"
#include "util/string_utils.h"

static bool is_previous_report_file(const char *path, const void *context)
{
    const kf_report *report = context;
    const char *name = path + strlen(report->directory);
    return g_str_has_prefix(path, report->directory) &&
           g_hash_table_contains(report->previous_files, name + strspn(name, "/"));
}

static bool may_replace(const kf_report *report, const char *name, kf_error *err)
{
    g_autofree char *path = g_build_filename(report->directory, name, nullptr);
    return kf_overwrite_policy_permits(report->guard, path, err);
}

static bool open_staging(kf_report *report, kf_error *err)
{
    const kf_comparison *c = report->comparison;
    g_autoptr(GPtrArray) goldens = g_ptr_array_new_with_free_func(g_free);
    kf_frame_source_list_files(&c->sources[KF_EXPECTED], goldens);
    report->guard = kf_overwrite_policy_create(c->inputs);
    for (guint i = 0; i < goldens->len; i++)
        kf_overwrite_policy_add_input(report->guard, goldens->pdata[i]);
    kf_overwrite_policy_require_ownership(report->guard, is_previous_report_file, report,
                                          "--report");
    if (may_replace(report, KF_REPORT_PAGE, err) && may_replace(report, KF_REPORT_JSON, err) &&
        may_replace(report, KF_REPORT_JUNIT, err))
        report->staging = kf_staging_create(report->directory, report->guard, err);
    return report->staging;
}

kf_report *kf_report_create(const kf_comparison *comparison, kf_error *err)
{
    kf_report *report = g_new0(kf_report, 1);
    report->comparison = comparison;
    report->directory = kf_path_resolve(comparison->check->report);
    report->previous_files = kf_list_report_files(report->directory);
    report->stale_files = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter names;
    g_hash_table_iter_init(&names, report->previous_files);
    for (void *name; g_hash_table_iter_next(&names, &name, nullptr);)
        g_hash_table_add(report->stale_files, name);
    if (!open_staging(report, err)) {
        kf_report_destroy(report);
        return nullptr;
    }
    report->failure_list = kf_failure_list_create(comparison, report->staging, report->stale_files);
    return report;
}

void kf_report_destroy(kf_report *report)
{
    if (!report)
        return;
    kf_failure_list_destroy(report->failure_list);
    kf_staging_close(report->staging);
    kf_overwrite_policy_destroy(report->guard);
    g_hash_table_unref(report->stale_files);
    g_hash_table_unref(report->previous_files);
    g_free(report->directory);
    g_free(report);
}

static char *format_summary_text(const kf_summary *summary)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < summary->lines->len; i++) {
        g_autofree char *line = kf_make_printable(summary->lines->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", line);
    }
    return g_string_free(text, FALSE);
}

static char *format_json_report(const kf_comparison *c, const kf_summary *summary)
{
    enum { MAX_FRAME_FAILURES = 1000 };
    json_t *failures = json_array();
    for (guint i = 0; i < c->pairs->len; i++) {
        if (kf_pair_fails(kf_comparison_get_pair(c, i)) &&
            (c->is_named || json_array_size(failures) < MAX_FRAME_FAILURES))
            json_array_append_new(failures, kf_pair_to_json(c, kf_comparison_get_pair(c, i)));
    }
    json_auto_t *report = kf_summary_to_json(summary);
    json_object_set_new(report, "failures", failures);
    return json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
}

static bool stage_text(kf_report *report, const char *name, const char *text, kf_error *err)
{
    g_hash_table_remove(report->stale_files, name);
    return text ? kf_staging_write(report->staging, name, text, strlen(text), err)
                : kf_fail_memory(err);
}

/* An image of the previous report may now be an input, and must not be removed. */
static void remove_stale_files(const kf_report *report)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, report->stale_files);
    kf_error error;
    for (void *name; g_hash_table_iter_next(&names, &name, nullptr);) {
        if (may_replace(report, name, &error))
            kf_staging_remove(report->staging, name);
    }
}

bool kf_report_finish(kf_report *report, const kf_summary *summary,
                      const kf_overwrite_policy *golden_guard, kf_error *err)
{
    const kf_comparison *c = report->comparison;
    const GArray *items = kf_failure_list_finish(report->failure_list, err);
    if (!items)
        return false;
    g_autofree char *text = format_summary_text(summary);
    g_autofree char *json = format_json_report(c, summary);
    g_autofree char *junit = kf_format_junit_xml(c, summary, text);
    g_autofree char *page = kf_format_html_report(c, items, golden_guard, summary, text);
    if (!stage_text(report, KF_REPORT_JSON, json, err) ||
        !stage_text(report, KF_REPORT_JUNIT, junit, err) ||
        !stage_text(report, KF_REPORT_PAGE, page, err))
        return false;
    remove_stale_files(report);
    return kf_staging_commit(report->staging, nullptr, err);
}
