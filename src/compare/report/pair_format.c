#include "compare/report/pair_format.h"

#include "util/string_utils.h"

#include <inttypes.h>

const char *kf_get_result_name(kf_compare_result result)
{
    static const char *const names[] = { [KF_PASSES] = "equal",    [KF_DIFFERS] = "differing",
                                         [KF_RESIZED] = "resized", [KF_UNREADABLE] = "unreadable",
                                         [KF_MISSING] = "missing", [KF_EXTRA] = "extra" };
    return names[result];
}

static kf_compare_role get_naming_role(const kf_pair *pair)
{
    return kf_pair_has_entry(pair, KF_ACTUAL) ? KF_ACTUAL : KF_EXPECTED;
}

const kf_frame_entry *kf_pair_get_named_entry(const kf_comparison *comparison, const kf_pair *pair)
{
    return kf_pair_get_entry(comparison, pair, get_naming_role(pair));
}

const char *kf_pair_get_name(const kf_comparison *comparison, const kf_pair *pair)
{
    return kf_pair_get_named_entry(comparison, pair)->name;
}

int64_t kf_pair_get_number(const kf_comparison *comparison, const kf_pair *pair)
{
    const kf_compare_role role = get_naming_role(pair);
    return comparison->sources[role].is_numbered ? kf_pair_get_entry(comparison, pair, role)->number
                                                 : KF_NO_NUMBER;
}

static bool is_labelled_by_number(const kf_comparison *c, const kf_pair *pair)
{
    return !c->is_named && kf_pair_get_number(c, pair) != KF_NO_NUMBER;
}

char *kf_pair_format_label(const kf_comparison *comparison, const kf_pair *pair)
{
    return is_labelled_by_number(comparison, pair)
               ? g_strdup_printf("%" PRId64, kf_pair_get_number(comparison, pair))
               : g_strdup(kf_pair_get_name(comparison, pair));
}

char *kf_format_range_label(const kf_comparison *comparison, const kf_pair *first,
                            const kf_pair *last)
{
    g_autofree char *from = kf_pair_format_label(comparison, first);
    g_autofree char *to = kf_pair_format_label(comparison, last);
    const char *separator = is_labelled_by_number(comparison, first) ? "-" : " to ";
    return first == last ? g_strdup(from) : g_strconcat(from, separator, to, nullptr);
}

static void describe_difference(const kf_difference *difference, GString *text)
{
    g_string_append_printf(
        text, "largest delta %d%s, %" PRId64 " pixel%s in %dx%d+%d+%d, PSNR %.2f dB",
        difference->largest_delta, difference->depth > 8 ? " of 65535" : "", difference->pixels,
        kf_get_plural_suffix(difference->pixels), difference->box.width, difference->box.height,
        difference->box.x, difference->box.y, kf_difference_get_psnr(difference));
}

char *kf_pair_format_failure(const kf_comparison *comparison, const kf_pair *pair)
{
    const kf_frame_info *expected = &pair->frames[KF_EXPECTED];
    const kf_frame_info *actual = &pair->frames[KF_ACTUAL];
    if (pair->result == KF_PASSES)
        return g_strdup("passes");
    if (pair->renamed)
        return g_strdup_printf("renamed %s %s", pair->result == KF_EXTRA ? "from" : "to",
                               kf_pair_get_name(comparison, pair->renamed));
    if (pair->result >= KF_MISSING)
        return g_strdup(pair->result == KF_EXTRA ? "has no golden" : "is only in the golden");
    if (pair->result == KF_UNREADABLE)
        return g_strdup(pair->detail);
    GString *text = g_string_new(nullptr);
    if (pair->result == KF_RESIZED)
        g_string_printf(text, "expected %dx%d, got %dx%d", expected->size.width,
                        expected->size.height, actual->size.width, actual->size.height);
    else if (pair->is_measured)
        describe_difference(&pair->difference, text);
    else if (!pair->detail)
        g_string_assign(text, "hash mismatch");
    if (pair->detail)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", pair->detail);
    if (expected->depth != actual->depth &&
        !kf_frame_source_is_clip(&comparison->sources[KF_EXPECTED]) &&
        !kf_frame_source_is_clip(&comparison->sources[KF_ACTUAL]))
        g_string_append_printf(text, "; expected %d bits, got %d", expected->depth, actual->depth);
    return g_string_free(text, FALSE);
}

char *kf_pair_format_description(const kf_comparison *comparison, const kf_pair *pair)
{
    g_autofree char *label = kf_pair_format_label(comparison, pair);
    g_autofree char *failure_text = kf_pair_format_failure(comparison, pair);
    return g_strdup_printf("%s%s: %s", is_labelled_by_number(comparison, pair) ? "frame " : "",
                           label, failure_text);
}

static json_t *size_to_json(kf_size size)
{
    return size.width ? json_pack("{si,si}", "width", size.width, "height", size.height) : nullptr;
}

json_t *kf_pixel_box_to_json(kf_pixel_box box)
{
    return json_pack("{si,si,si,si}", "x", box.x, "y", box.y, "width", box.width, "height",
                     box.height);
}

json_t *kf_pair_to_json(const kf_comparison *comparison, const kf_pair *pair)
{
    const int64_t number = kf_pair_get_number(comparison, pair);
    json_t *object = json_pack(
        "{so*,so,ss,so*,so*,so*,so*}", "frame",
        number == KF_NO_NUMBER ? nullptr : json_integer(number), "name",
        kf_make_json_string(kf_pair_get_name(comparison, pair)), "verdict",
        kf_get_result_name(pair->result), "expected_size",
        size_to_json(pair->frames[KF_EXPECTED].size), "actual_size",
        size_to_json(pair->frames[KF_ACTUAL].size), "renamed",
        pair->renamed ? kf_make_json_string(kf_pair_get_name(comparison, pair->renamed)) : nullptr,
        "remark", pair->detail ? kf_make_json_string(pair->detail) : nullptr);
    const kf_difference *difference = &pair->difference;
    if (pair->is_measured)
        json_object_update_new(object, json_pack("{si,si,sI,so,so?}", "depth", difference->depth,
                                                 "largest_delta", difference->largest_delta,
                                                 "pixels", (json_int_t)difference->pixels, "box",
                                                 kf_pixel_box_to_json(difference->box), "psnr",
                                                 json_real(kf_difference_get_psnr(difference))));
    return object;
}
