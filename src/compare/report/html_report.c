#include "compare/report/html_report.h"

#include "compare/report/accept_command.h"
#include "compare/report/pair_format.h"
#include "util/string_utils.h"

#include <math.h>

/* Each @SLOT@ is replaced, in order, by the summary, the static failure list and the JSON. */
static const unsigned char template[] = {
#embed "report_template.html" suffix(, )
    0
};

/* Takes ownership of `text`. */
static json_t *to_printable_json(char *text)
{
    g_autofree char *owned = text;
    g_autofree char *printable = owned ? kf_make_printable(owned) : nullptr;
    return printable ? json_string(printable) : nullptr;
}

static json_t *item_to_json(const kf_comparison *c, const kf_failure_item *item,
                            const kf_overwrite_policy *guard)
{
    const kf_pair *worst = item->worst;
    const kf_pair *start = kf_comparison_get_pair(c, 0);
    const bool can_accept = c->is_named && !c->check->update;
    return json_pack(
        "{so,so*,so*,ss,so,so*,sO,sO,sI,sI,sI}", "name",
        to_printable_json(kf_format_range_label(c, item->first, item->last)), "oldName",
        to_printable_json(worst->renamed ? g_strdup(kf_pair_get_name(c, worst->renamed)) : nullptr),
        "frame", to_printable_json(c->is_named ? nullptr : kf_pair_format_label(c, worst)), "kind",
        worst->renamed ? "renamed" : kf_get_result_name(worst->result), "fault",
        to_printable_json(c->is_named ? kf_pair_format_failure(c, worst)
                                      : kf_pair_format_description(c, worst)),
        "accept",
        to_printable_json(can_accept ? kf_format_accept_command(c, guard, worst) : nullptr),
        "images", item->images, "regions", item->regions, "first",
        (json_int_t)(item->first - start), "last", (json_int_t)(item->last - start), "worst",
        (json_int_t)(worst - start));
}

static const char *get_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int get_integer(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

/* Escapes the arguments. */
__attribute__((format(printf, 2, 3))) static void append_markup(GString *html, const char *format,
                                                                ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, markup);
}

/* Moves the image's URL from the JSON to an element, so that the page has one copy of its data. */
static void append_static_figure(GString *html, json_t *image, const char *frame)
{
    const json_t *box = json_object_get(image, "box");
    const char *role = get_string(image, "role");
    g_autofree char *id = g_strdup_printf("image-%zu", html->len);
    append_markup(html, "<figure class=\"%s\"><figcaption>%s%s%s, %dx%d</figcaption>", role, role,
                  frame ? ", frame " : "", frame ? frame : "", get_integer(box, "width"),
                  get_integer(box, "height"));
    /* The URL has no character that needs escaping. */
    g_string_append_printf(html,
                           "<img src=\"%s\" id=\"%s\" alt=\"%s\" loading=\"lazy\"></figure>\n",
                           get_string(image, "src"), id, role);
    json_object_del(image, "src");
    json_object_set_new(image, "elementId", json_string(id));
}

/* The failure as it is shown where scripts are blocked. */
static void append_static_failure(GString *html, const json_t *failure)
{
    enum { MAX_DIFFERENCE_WIDTH = 320 }; /* fits its column, so the browser drops no pixel */
    append_markup(html, "<section><h2>%s <small class=\"%s\">%s</small></h2><p>%s</p><div>\n",
                  get_string(failure, "name"), get_string(failure, "kind"),
                  get_string(failure, "kind"), get_string(failure, "fault"));
    const json_t *images = json_object_get(failure, "images");
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_t *image = json_array_get(images, i);
        const bool is_difference = g_str_equal(get_string(image, "role"), "difference");
        const int width = get_integer(json_object_get(image, "box"), "width");
        if (is_difference && width > MAX_DIFFERENCE_WIDTH * get_integer(image, "downscale"))
            continue;
        append_static_figure(html, image, get_string(failure, "frame"));
        if (is_difference)
            break;
    }
    g_string_append(html, "</div>");
    if (get_string(failure, "accept"))
        append_markup(html, "<pre>%s</pre>", get_string(failure, "accept"));
    g_string_append(html, "</section>\n");
}

static double get_rms_error(const kf_pair *pair)
{
    if (pair->is_measured)
        return sqrt(pair->difference.mean_squared_error);
    return kf_pair_fails(pair) ? HUGE_VAL : 0;
}

static json_t *bar_to_json(const kf_comparison *c, const kf_pair *first, const kf_pair *last)
{
    const kf_pair *worst = first;
    for (const kf_pair *pair = first; pair <= last; pair++) {
        const int failure_order = kf_pair_fails(pair) - kf_pair_fails(worst);
        if (failure_order > 0 || (failure_order == 0 && get_rms_error(pair) > get_rms_error(worst)))
            worst = pair;
    }
    g_autofree char *span = kf_format_range_label(c, first, last);
    g_autofree char *state = kf_pair_format_description(c, worst);
    return json_pack(
        "{so,so,so?,sb,sI}", "label", to_printable_json(kf_pair_format_label(c, worst)), "text",
        to_printable_json(first == last ? g_strdup(state)
                                        : g_strdup_printf("worst of %s is %s", span, state)),
        "error", json_real(get_rms_error(worst)), "fails", kf_pair_fails(worst), "pair",
        (json_int_t)(worst - kf_comparison_get_pair(c, 0)));
}

static json_t *chart_to_json(const kf_comparison *c)
{
    enum { MAX_BARS = 600 };
    guint count = c->pairs->len;
    while (count > 0 && kf_comparison_get_pair(c, count - 1)->result == KF_NOT_COMPARED)
        count--;
    const bool is_numbered =
        c->sources[KF_EXPECTED].is_numbered && c->sources[KF_ACTUAL].is_numbered;
    if (count < 2 || (c->is_named && !is_numbered))
        return nullptr;
    json_t *bars = json_array();
    const guint pairs_per_bar = (count + MAX_BARS - 1) / MAX_BARS;
    for (guint first = 0; first < count; first += pairs_per_bar)
        json_array_append_new(
            bars, bar_to_json(c, kf_comparison_get_pair(c, first),
                              kf_comparison_get_pair(c, MIN(first + pairs_per_bar, count) - 1)));
    return json_pack(
        "{so,so,so}", "bars", bars, "first",
        to_printable_json(kf_pair_format_label(c, kf_comparison_get_pair(c, 0))), "last",
        to_printable_json(kf_pair_format_label(c, kf_comparison_get_pair(c, count - 1))));
}

/* Escapes "<" so that the JSON cannot close its script element. */
static void append_json(GString *html, const char *json)
{
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        g_string_append_len(html, json, bracket - json);
        g_string_append(html, "\\u003c");
    }
    g_string_append(html, json);
}

char *kf_format_html_report(const kf_comparison *comparison, const GArray *items,
                            const kf_overwrite_policy *golden_guard, const kf_summary *summary,
                            const char *summary_text)
{
    g_auto(GStrv) parts = g_strsplit((const char *)template, "@SLOT@", 4);
    g_autoptr(GString) html = g_string_new(parts[0]);
    append_markup(html, "%s", summary_text);
    g_string_append(html, parts[1]);
    json_auto_t *failures = json_array();
    for (guint i = 0; i < items->len; i++) {
        const kf_failure_item *item = &g_array_index(items, kf_failure_item, i);
        if (kf_pair_is_rename_source(item->worst))
            continue;
        json_t *failure = item_to_json(comparison, item, golden_guard);
        if (json_array_append_new(failures, failure) != 0)
            return nullptr;
        append_static_failure(html, failure);
    }
    /* The frames of a sequence have no accept commands of their own. */
    json_t *accept_all = comparison->is_named
                             ? nullptr
                             : to_printable_json(g_strdup(get_string(summary->fields, "accept")));
    json_auto_t *data = json_pack("{sO,so*,so*}", "failures", failures, "chart",
                                  chart_to_json(comparison), "acceptAll", accept_all);
    g_autofree char *json = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(4));
    if (!json)
        return nullptr;
    g_string_append(html, parts[2]);
    append_json(html, json);
    g_string_append(html, parts[3]);
    return g_string_free(g_steal_pointer(&html), FALSE);
}
