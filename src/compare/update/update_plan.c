#include "compare/update/update_plan.h"

#include "compare/input/stream_properties.h"
#include "compare/update/golden_names.h"
#include "format/png/chunks.h"
#include "util/path.h"
#include "util/string_utils.h"

static bool reject_update(const kf_comparison *c, const char *reason, kf_error *err)
{
    return !reason || kf_fail(err, KF_ERR_USAGE, "%s: cannot be updated: %s",
                              c->sources[KF_EXPECTED].target.path, reason);
}

static const char *find_rejection_reason(const kf_comparison *c)
{
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    const kf_frame_source *actual = &c->sources[KF_ACTUAL];
    const bool is_copy = golden->target.name && actual->target.name &&
                         kf_is_same_format(golden->target.path, actual->target.path);
    if (kf_frame_source_get_count(actual) == 0)
        return "the actual source has no frames; check its path";
    if (c->golden_is_render_input)
        return "its directory is an input; use a separate directory for goldens";
    if (golden->kind == KF_FRAMES_VIDEO || golden->target.kind == KF_TARGET_ANIMATION ||
        golden->target.kind == KF_TARGET_UNKNOWN)
        return is_copy ||
                       (golden->kind == KF_FRAMES_SINGLE_FILE && kf_frame_source_has_files(actual))
                   ? nullptr
                   : "only a file of the same format can replace it; write it again";
    if (actual->kind == KF_FRAMES_HASHES && golden->kind != KF_FRAMES_HASHES)
        return "a .hash file contains no pixels; use kfade-render --check with --update";
    if (golden->kind == KF_FRAMES_ANIMATION ||
        (kf_frame_source_get_count(actual) > 1 && golden->kind == KF_FRAMES_SINGLE_FILE))
        return "one PNG cannot store multiple frames; name a directory";
    if (kf_frame_source_get_count(golden) > 1 && actual->kind == KF_FRAMES_SINGLE_FILE)
        return "one image cannot replace multiple frames; name that frame's file";
    if (actual->clip.frame_map)
        return "an animation does not store its original frame count; update from frames";
    if (!kf_golden_can_pair(c))
        return "its frame names do not match the actual names; name a new directory";
    return nullptr;
}

static bool check_counterpart(const kf_comparison *c, kf_error *err)
{
    const kf_compare_role role = c->sources[KF_EXPECTED].alternative_name ? KF_EXPECTED : KF_ACTUAL;
    const kf_frame_source *directory = &c->sources[role];
    if (!directory->alternative_name)
        return true;
    g_autofree char *alternative = kf_frame_source_get_path(directory, directory->alternative_name);
    g_autofree char *command =
        role == KF_EXPECTED ? kf_format_update_command(alternative, c->sources[!role].target.path)
                            : kf_format_update_command(c->sources[!role].target.path, alternative);
    return kf_fail(err, KF_ERR_USAGE, "%s: its counterpart in %s is ambiguous; name both files: %s",
                   c->sources[!role].target.path, directory->target.path, command);
}

char *kf_quote_operand(const char *path)
{
    g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, nullptr);
    return kf_shell_quote(operand);
}

char *kf_format_update_command(const char *expected_path, const char *actual_path)
{
    g_autofree char *expected = kf_quote_operand(expected_path);
    g_autofree char *actual = kf_quote_operand(actual_path);
    return g_strdup_printf("kfade-compare %s %s --update", expected, actual);
}

bool kf_update_check_sources(const kf_comparison *comparison, kf_error *err)
{
    return check_counterpart(comparison, err) &&
           reject_update(comparison, find_rejection_reason(comparison), err);
}

static bool is_in_report(const kf_comparison *c, const char *path)
{
    if (!c->check->report || c->sources[KF_EXPECTED].target.kind != KF_TARGET_DIRECTORY)
        return false;
    g_autofree char *report = kf_path_resolve(c->check->report);
    g_autofree char *report_prefix = g_strconcat(report, "/", nullptr);
    g_autofree char *file = kf_path_resolve(path);
    return g_str_has_prefix(file, report_prefix) &&
           !g_str_has_prefix(c->sources[KF_EXPECTED].target.directory, report_prefix);
}

bool kf_update_check_pair(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                          const kf_pair *pair, kf_error *err)
{
    const kf_comparison *c = comparison;
    g_autofree char *path = kf_get_golden_path(c, pair);
    if (pair->result == KF_UNREADABLE)
        return kf_fail(err, KF_ERR_INPUT, "%s", pair->detail);
    if (!kf_overwrite_policy_permits(guard, path, err))
        return false;
    if (pair->result == KF_MISSING)
        return true;
    if (pair->result == KF_EXTRA && is_in_report(c, path))
        return reject_update(c, "it would write into the report directory; choose another --report",
                             err);
    if (c->by_order && c->sources[KF_EXPECTED].target.kind == KF_TARGET_DIRECTORY &&
        kf_png_lacks_software_tag(path))
        return kf_fail(err, KF_ERR_OUTPUT,
                       "%s: was not written by kfade-render, and pairs only by order; to replace "
                       "it, name the golden as a pattern such as name_%%04d.png",
                       path);
    g_autofree char *actual = kf_frame_source_get_path(&c->sources[KF_ACTUAL],
                                                       kf_pair_get_entry(c, pair, KF_ACTUAL)->name);
    const bool is_copy =
        kf_frame_source_has_files(&c->sources[KF_ACTUAL]) && kf_is_same_format(path, actual);
    return is_copy || (kf_has_extension(path, "png") && !pair->needs_original_format) ||
           kf_fail(
               err, KF_ERR_USAGE,
               "%s: cannot be updated from a file of another format; give it the same extension",
               path);
}

/* Gets the size and bit depth of the golden frames outside --frames. */
static bool get_unchecked_frame_info(const kf_comparison *c, kf_frame_info *info, kf_error *err)
{
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    *info = (kf_frame_info){ .size = golden->hashes.size, .depth = golden->hashes.depth };
    if (golden->kind == KF_FRAMES_HASHES)
        return true;
    g_autofree char *path = kf_frame_source_get_path(
        golden, kf_frame_source_get_entry(golden, c->unchecked_index)->name);
    kf_picture picture;
    const bool ok = kf_picture_probe(&picture, path, err);
    *info = (kf_frame_info){ .size = picture.size, .depth = picture.depth };
    kf_picture_release(&picture);
    return ok;
}

/* A hash file stores one frame size, and a partial update must match the frames outside its range.
 */
static bool check_uniform(const kf_comparison *c, kf_error *err)
{
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    const bool is_partial = c->unchecked_index != KF_NO_ENTRY;
    kf_frame_info reference = { 0 };
    if (is_partial && !get_unchecked_frame_info(c, &reference, err))
        return false;
    if (is_partial && kf_rates_differ(golden->rate, c->sources[KF_ACTUAL].rate))
        return reject_update(c, "its other frames have another rate; update all frames at one rate",
                             err);
    for (guint i = 0; (is_partial || golden->kind == KF_FRAMES_HASHES) && i < c->pairs->len; i++) {
        const kf_frame_info *frame = &kf_comparison_get_pair(c, i)->frames[KF_ACTUAL];
        if (!frame->size.width)
            continue;
        if (!reference.size.width)
            reference = *frame;
        if (!kf_size_equal(frame->size, reference.size))
            return reject_update(
                c, "its frames must all have one size; update all frames at one size", err);
        if (is_partial && frame->depth != reference.depth)
            return reject_update(
                c, "its other frames have another depth; update all frames at one depth", err);
    }
    return true;
}

/* True if `name` is the next frame after `previous_name`. */
static bool is_next_frame(const char *previous_name, const char *name)
{
    kf_pattern pattern;
    int64_t number = 0;
    if (!kf_pattern_infer(previous_name, &pattern, &number))
        return false;
    g_autofree char *next = kf_pattern_format(&pattern, number + 1);
    const bool is_next = !strchr(pattern.suffix, '/') && strcmp(next, name) == 0;
    kf_pattern_release(&pattern);
    return is_next;
}

/* For each golden file, whether it is in a contiguous numbered run with a file that is kept. */
static bool *find_kept_runs(const kf_comparison *c)
{
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    const int count = kf_frame_source_get_count(golden);
    bool *is_kept = g_new0(bool, (size_t)count);
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(c, i);
        if (kf_pair_has_entry(pair, KF_EXPECTED) && pair->result != KF_MISSING)
            is_kept[pair->entries[KF_EXPECTED]] = true;
    }
    for (int i = 1; i < count; i++)
        is_kept[i] = is_kept[i] || (is_kept[i - 1] &&
                                    is_next_frame(kf_frame_source_get_entry(golden, i - 1)->name,
                                                  kf_frame_source_get_entry(golden, i)->name));
    for (int i = count - 2; i >= 0; i--)
        is_kept[i] = is_kept[i] || (is_kept[i + 1] &&
                                    is_next_frame(kf_frame_source_get_entry(golden, i)->name,
                                                  kf_frame_source_get_entry(golden, i + 1)->name));
    return is_kept;
}

static bool plan_files(kf_update_plan *plan, const kf_comparison *c,
                       const kf_overwrite_policy *guard, bool prune, kf_error *err)
{
    g_autofree bool *is_in_kept_run = find_kept_runs(c);
    for (guint i = 0; i < c->pairs->len; i++) {
        kf_pair *pair = kf_comparison_get_pair(c, i);
        if (!kf_pair_fails(pair))
            continue;
        const bool is_missing = pair->result == KF_MISSING;
        g_autofree char *path = is_missing ? kf_get_golden_path(c, pair) : nullptr;
        const bool is_stale =
            is_missing && !prune &&
            (!is_in_kept_run[pair->entries[KF_EXPECTED]] || kf_png_lacks_software_tag(path));
        /* A golden that contains an input could never pass. */
        kf_error error;
        if (!kf_update_check_pair(c, guard, pair, &error) &&
            (!is_stale || error.status == KF_ERR_USAGE)) {
            *err = error;
            return false;
        }
        if (is_missing)
            g_ptr_array_add(is_stale ? plan->stale : plan->removed, pair);
    }
    return true;
}

bool kf_update_plan_init(kf_update_plan *plan, const kf_comparison *comparison,
                         const kf_overwrite_policy *guard, bool prune, kf_error *err)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    *plan = (kf_update_plan){ g_ptr_array_new(), g_ptr_array_new() };
    return kf_update_check_sources(comparison, err) && check_uniform(comparison, err) &&
           (kf_frame_source_has_files(golden)
                ? plan_files(plan, comparison, guard, prune, err)
                : kf_overwrite_policy_permits(guard, golden->target.path, err));
}

void kf_update_plan_release(kf_update_plan *plan)
{
    g_clear_pointer(&plan->removed, g_ptr_array_unref);
    g_clear_pointer(&plan->stale, g_ptr_array_unref);
}
