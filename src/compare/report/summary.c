#include "compare/report/summary.h"

#include "compare/input/stream_properties.h"
#include "compare/report/frame_offsets.h"
#include "compare/report/pair_format.h"
#include "util/string_utils.h"

void kf_summary_add_line(kf_summary *summary, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(summary->lines, g_utf8_make_valid(line, -1));
}

void kf_summary_add_list(kf_summary *summary, const char *heading, const json_t *texts, int count)
{
    enum { MAX_LISTED = 8 };
    g_autoptr(GString) list_text = g_string_new(nullptr);
    for (size_t i = 0; i < MIN(json_array_size(texts), MAX_LISTED); i++)
        g_string_append_printf(list_text, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(texts, i)));
    if (json_array_size(texts) > MAX_LISTED)
        kf_summary_add_line(summary, "%s: %s, ... (%d in all)", heading, list_text->str, count);
    else if (list_text->len)
        kf_summary_add_line(summary, "%s: %s", heading, list_text->str);
}

static bool is_listed(const kf_pair *pair, kf_compare_result result, bool includes_renames)
{
    return pair->result == result && (includes_renames || !pair->renamed);
}

/* Returns the ranges of the pairs with `result`, and adds the number of those pairs to *count. */
static json_t *collect_ranges(const kf_comparison *c, kf_compare_result result,
                              bool includes_renames, int *count)
{
    json_t *ranges = json_array();
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *first = kf_comparison_get_pair(c, i);
        const kf_pair *last = first;
        if (!is_listed(first, result, includes_renames))
            continue;
        for (; i + 1 < c->pairs->len && is_listed(last + 1, result, includes_renames) &&
               kf_pair_get_number(c, last) != KF_NO_NUMBER &&
               kf_pair_get_number(c, last + 1) == kf_pair_get_number(c, last) + 1;
             i++)
            last++;
        *count += (int)(last - first) + 1;
        g_autofree char *label = kf_format_range_label(c, first, last);
        json_array_append_new(ranges, kf_make_json_string(label));
    }
    return ranges;
}

/* The JSON also has the two names of a rename as missing and extra; the text does not. */
static void list_ranges(const kf_comparison *c, kf_summary *summary, kf_compare_result result)
{
    const char *name = kf_get_result_name(result);
    int text_count = 0;
    int json_count = 0;
    json_auto_t *texts = collect_ranges(c, result, false, &text_count);
    json_t *ranges = collect_ranges(c, result, true, &json_count);
    kf_summary_add_list(summary, name, texts, text_count);
    json_object_set_new(summary->fields, name,
                        json_pack("{si,so}", "count", json_count, "ranges", ranges));
}

static void list_renames(const kf_comparison *c, kf_summary *summary)
{
    json_auto_t *texts = json_array();
    json_t *renames = json_array();
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(c, i);
        if (!kf_pair_is_rename_source(pair))
            continue;
        const char *from = kf_pair_get_name(c, pair);
        const char *to = kf_pair_get_name(c, pair->renamed);
        g_autofree char *text = g_strconcat(from, " to ", to, nullptr);
        json_array_append_new(texts, kf_make_json_string(text));
        json_array_append_new(renames, json_pack("{so,so}", "from", kf_make_json_string(from), "to",
                                                 kf_make_json_string(to)));
    }
    kf_summary_add_list(summary, "renamed", texts, (int)json_array_size(texts));
    json_object_set_new(summary->fields, "renamed", renames);
}

static void add_worst_pair(const kf_comparison *c, kf_summary *summary)
{
    const kf_pair *worst = nullptr;
    for (guint i = 0; i < c->pairs->len; i++) {
        if (kf_pair_is_worse(kf_comparison_get_pair(c, i), worst))
            worst = kf_comparison_get_pair(c, i);
    }
    if (!worst)
        return;
    g_autofree char *description = kf_pair_format_description(c, worst);
    if (!g_str_has_suffix(description, "hash mismatch"))
        kf_summary_add_line(summary, "worst: %s", description);
    json_object_set_new(summary->fields, "worst", kf_pair_to_json(c, worst));
}

static const char *get_pair_noun(const kf_comparison *c)
{
    for (guint i = 0; c->is_named && i < c->pairs->len; i++) {
        if (kf_pair_get_named_entry(c, kf_comparison_get_pair(c, i))->type == KF_FILE_VIDEO)
            return "file";
    }
    return c->is_named ? "image" : "frame";
}

static void add_offsets(kf_comparison *c, kf_summary *summary)
{
    g_autoptr(GArray) offsets = kf_find_offsets(c);
    const char *noun = get_pair_noun(c);
    json_t *list = json_array();
    for (guint i = 0; i < offsets->len; i++) {
        const kf_frame_offset *offset = &g_array_index(offsets, kf_frame_offset, i);
        g_autofree char *label = kf_format_range_label(c, kf_comparison_get_pair(c, offset->first),
                                                       kf_comparison_get_pair(c, offset->last));
        kf_summary_add_line(summary, "%ss %s match the golden %d %s%s %s", noun, label,
                            abs(offset->shift), noun, kf_get_plural_suffix(abs(offset->shift)),
                            offset->shift < 0 ? "earlier" : "later");
        json_array_append_new(list, json_pack("{so,si}", "frames", kf_make_json_string(label),
                                              "shift", offset->shift));
    }
    json_object_set_new(summary->fields, "slips", list);
}

static void add_headline(const kf_comparison *c, kf_summary *summary, int total, int failure_count)
{
    const char *golden = c->sources[KF_EXPECTED].target.path;
    const char *noun = get_pair_noun(c);
    if (total == 0)
        kf_summary_add_line(summary, "%s: no frames in either source", golden);
    else if (failure_count)
        kf_summary_add_line(summary, "%s: %d of %d %s%s differ%s", golden, failure_count, total,
                            noun, kf_get_plural_suffix(total), failure_count == 1 ? "s" : "");
    else
        kf_summary_add_line(summary, "%s: %d %s%s %s%s", golden, total, noun,
                            kf_get_plural_suffix(total),
                            kf_comparison_is_exact(c) ? "equal" : "within the tolerance",
                            c->check->ignore ? ", outside the ignored regions" : "");
}

kf_summary *kf_create_summary(kf_comparison *comparison)
{
    int total = 0;
    int failure_count = 0;
    int rename_count = 0;
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(comparison, i);
        total += pair->result != KF_NOT_COMPARED;
        failure_count += kf_pair_fails(pair);
        rename_count += kf_pair_is_rename_source(pair);
    }
    g_autoptr(GPtrArray) properties = kf_list_property_differences(comparison);
    kf_summary *summary = g_new(kf_summary, 1);
    *summary = (kf_summary){
        .is_equal = total > 0 && !failure_count && !properties->len,
        .lines = g_ptr_array_new_with_free_func(g_free),
        .fields = json_pack(
            "{so,so*,si}", "expected",
            kf_make_json_string(comparison->sources[KF_EXPECTED].target.path), "actual",
            kf_make_json_string(comparison->sources[KF_ACTUAL].target.path), "frames", total),
    };
    add_headline(comparison, summary, total - rename_count, failure_count - rename_count);
    for (guint i = 0; i < properties->len; i++)
        kf_summary_add_line(summary, "%s", (const char *)properties->pdata[i]);
    for (kf_compare_result result = KF_DIFFERS; result <= KF_EXTRA; result++)
        list_ranges(comparison, summary, result);
    list_renames(comparison, summary);
    add_worst_pair(comparison, summary);
    add_offsets(comparison, summary);
    return summary;
}

void kf_summary_destroy(kf_summary *summary)
{
    if (!summary)
        return;
    g_ptr_array_unref(summary->lines);
    g_free(summary->report_path);
    json_decref(summary->fields);
    g_free(summary);
}

json_t *kf_summary_to_json(const kf_summary *summary)
{
    json_t *lines = json_array();
    for (guint i = 0; i < summary->lines->len; i++)
        json_array_append_new(lines, json_string(summary->lines->pdata[i]));
    /* "equal" is first, because it identifies report.json. */
    json_t *object = json_pack("{sb,so,so*,so*}", "equal", summary->is_equal, "summary", lines,
                               "report", kf_make_json_string(summary->report_path), "updated",
                               summary->is_updated ? json_true() : nullptr);
    json_object_update(object, summary->fields);
    return object;
}

void kf_summary_export(const kf_summary *summary, kf_job_result *result)
{
    json_auto_t *object = kf_summary_to_json(summary);
    g_autofree char *json = json_dumps(object, JSON_COMPACT);
    result->check.json = kf_job_result_copy_string(result, json);
    for (guint i = 0; i < summary->lines->len; i++)
        g_ptr_array_add(result->check.summary_lines, g_strdup(summary->lines->pdata[i]));
    result->check.report_path = kf_job_result_copy_string(result, summary->report_path);
    result->check.is_updated = summary->is_updated;
}
