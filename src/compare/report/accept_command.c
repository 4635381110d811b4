#include "compare/report/accept_command.h"

#include "compare/report/json_string.h"
#include "compare/update/golden_names.h"
#include "util/string_utils.h"

static void add_suggestion(kf_summary *summary, const char *key, const char *purpose,
                           const char *command, const char *options)
{
    g_autofree char *full_command = g_strconcat(command, options, nullptr);
    kf_summary_add_line(summary, "%s: %s", purpose, full_command);
    json_object_set_new(summary->fields, key, kf_make_json_string(full_command));
}

/* With no common entries, the golden path is more likely wrong than outdated. */
static bool has_common_entries(const kf_comparison *c)
{
    bool found = false;
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(c, i);
        found |= pair->renamed ||
                 (kf_pair_has_entry(pair, KF_EXPECTED) && kf_pair_has_entry(pair, KF_ACTUAL));
    }
    return found;
}

void kf_suggest_prune_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                              const kf_update_plan *plan, const char *command, kf_summary *summary)
{
    json_t *names = json_array();
    for (guint i = 0; i < plan->stale->len; i++)
        json_array_append_new(
            names, kf_make_json_string(
                       kf_pair_get_entry(comparison, plan->stale->pdata[i], KF_EXPECTED)->name));
    kf_summary_add_list(summary, "stale, and removed only by --prune", names,
                        (int)plan->stale->len);
    json_object_set_new(summary->fields, "stale", names);
    g_auto(kf_update_plan) pruned = { 0 };
    kf_error error;
    if (has_common_entries(comparison) &&
        kf_update_plan_init(&pruned, comparison, guard, true, &error))
        add_suggestion(summary, "prune", "to update, and delete what is stale", command,
                       " --update --prune");
}

void kf_suggest_accept_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                               const char *command, kf_summary *summary)
{
    g_auto(kf_update_plan) plan = { 0 };
    kf_error error;
    if (kf_frame_source_get_count(&comparison->sources[KF_ACTUAL]) == 0)
        return;
    if (!kf_update_plan_init(&plan, comparison, guard, false, &error))
        kf_summary_add_line(summary, "--update would be refused: %s", error.message);
    else if (plan.stale->len)
        kf_suggest_prune_command(comparison, guard, &plan, command, summary);
    else
        add_suggestion(summary, "accept", "to accept", command, " --update");
}

/* As an operand, 100%d.png would be a pattern. */
static bool parses_as_single_file(const char *path)
{
    kf_target target = kf_target_parse(path, (kf_batch_names){ 0 });
    const bool is_file = target.name;
    kf_target_release(&target);
    return is_file;
}

static char *format_pair_command(const kf_comparison *c, const kf_overwrite_policy *guard,
                                 const kf_pair *pair)
{
    kf_error error;
    if (!kf_update_check_pair(c, guard, pair, &error))
        return nullptr;
    g_autofree char *golden = kf_get_golden_path(c, pair);
    g_autofree char *golden_operand = kf_quote_operand(golden);
    if (pair->result == KF_MISSING)
        return g_strconcat("rm ", golden_operand, nullptr);
    g_autofree char *actual = kf_frame_source_get_path(&c->sources[KF_ACTUAL],
                                                       kf_pair_get_entry(c, pair, KF_ACTUAL)->name);
    return parses_as_single_file(golden) && parses_as_single_file(actual)
               ? kf_format_update_command(golden, actual)
               : nullptr;
}

char *kf_format_accept_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                               const kf_pair *pair)
{
    if (!pair->renamed)
        return format_pair_command(comparison, guard, pair);
    const bool is_new = pair->result == KF_EXTRA;
    g_autofree char *add = format_pair_command(comparison, guard, is_new ? pair : pair->renamed);
    g_autofree char *remove = format_pair_command(comparison, guard, is_new ? pair->renamed : pair);
    return add && remove ? g_strconcat(add, " && ", remove, nullptr) : nullptr;
}
