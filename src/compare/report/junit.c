#include "compare/report/junit.h"

#include "compare/report/pair_format.h"
#include "util/string_utils.h"

/* The test case passes if `failure` is null. */
static void add_test_case(GString *xml, const char *group, const char *name, const char *failure)
{
    g_autofree char *printable_group = kf_make_printable(group);
    g_autofree char *printable_name = kf_make_printable(name);
    g_autofree char *headline = failure ? g_strndup(failure, strcspn(failure, "\n")) : nullptr;
    g_autofree char *start = g_markup_printf_escaped("    <testcase classname=\"%s\" name=\"%s\"",
                                                     printable_group, printable_name);
    g_autofree char *end =
        failure ? g_markup_printf_escaped(
                      ">\n      <failure message=\"%s\">%s</failure>\n    </testcase>\n", headline,
                      failure)
                : g_strdup("/>\n");
    g_string_append_printf(xml, "%s%s", start, end);
}

static int add_image_test_case(GString *xml, const kf_comparison *c, const kf_pair *pair)
{
    const char *name = kf_pair_get_name(c, pair);
    g_autofree char *failure = nullptr;
    if (kf_pair_fails(pair)) {
        g_autofree char *failure_text = kf_pair_format_failure(c, pair);
        g_autofree char *line =
            g_strdup_printf("%s: %s: %s", kf_get_result_name(pair->result), name, failure_text);
        failure = kf_make_printable(line);
    }
    add_test_case(xml, c->sources[KF_EXPECTED].target.path, name, failure);
    return failure != nullptr;
}

char *kf_format_junit_xml(const kf_comparison *comparison, const kf_summary *summary,
                          const char *text)
{
    g_autoptr(GString) cases = g_string_new(nullptr);
    guint count = 0;
    int failure_count = 0;
    for (guint i = 0; comparison->is_named && i < comparison->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(comparison, i);
        if (kf_pair_is_rename_source(pair))
            continue;
        count++;
        failure_count += add_image_test_case(cases, comparison, pair);
    }
    if (count == 0) {
        count = 1;
        failure_count = !summary->is_equal;
        add_test_case(cases, "kfade", comparison->sources[KF_EXPECTED].target.path,
                      failure_count ? text : nullptr);
    }
    return g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"kfade\" tests=\"%u\" failures=\"%d\" errors=\"0\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        count, failure_count, cases->str);
}
