#include "plan/previous_outputs.h"

#include "fs/ownership.h"
#include "fs/target.h"
#include "util/path.h"
#include "util/string_utils.h"

#include <string.h>

/* Control characters that represent {name} and {dir} until the path is escaped. */
#define ANY_NAME "\001"
#define ANY_DIR "\002"

static void append_literal(GString *regex, const char *text)
{
    for (; *text; text++) {
        if (g_ascii_ispunct(*text) && *text != '/')
            g_string_append_c(regex, '\\');
        g_string_append_c(regex, *text);
    }
}

static void append_target(GString *regex, const char *text, kf_batch_names names)
{
    kf_target target = kf_target_parse(text, names);
    if (target.directory) {
        g_string_append_c(regex, '|');
        append_literal(regex, target.directory);
        g_string_append_c(regex, '/');
        append_literal(regex, target.name ? target.name : target.pattern.prefix);
    }
    if (kf_target_is_sequence(&target)) {
        g_string_append(regex, "[0-9]+");
        append_literal(regex, target.pattern.suffix);
    } else if (target.kind == KF_TARGET_UNKNOWN) {
        g_string_append(regex, "/[^/]+"); /* a directory without a trailing slash */
    }
    kf_target_release(&target);
}

/* Matches the resolved paths that the job writes. */
static GRegex *compile_output_regex(const kf_job *job, kf_batch_names names)
{
    g_autoptr(GString) regex = g_string_new("^(?:");
    if (job->out || job->golden)
        append_target(regex, job->out ? job->out : job->golden, names);
    if (job->check.report) {
        g_autofree char *expanded = kf_expand_batch_names(job->check.report, names);
        g_autofree char *directory = kf_path_resolve(expanded);
        g_string_append_c(regex, '|');
        append_literal(regex, directory);
        g_string_append(regex, "/.+");
    }
    g_string_append(regex, ")$");
    g_string_replace(regex, "/" ANY_DIR "/", "/(?:.+/)?", 0);
    g_string_replace(regex, ANY_DIR, ".+", 0);
    g_string_replace(regex, ANY_NAME, "[^/]+", 0);
    return g_regex_new(regex->str, G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
}

/* A sequence directory is identified by its first file. */
static char *get_first_file(const char *path)
{
    kf_error ignored_error;
    g_autoptr(GPtrArray) names =
        kf_is_directory(path) ? kf_list_directory(path, &ignored_error) : nullptr;
    return g_build_filename(path, names && names->len ? names->pdata[0] : nullptr, nullptr);
}

/* PNG frames written by kfade are valid inputs for a video, so keep those directly in the input
 * directory. */
static bool may_be_output(const kf_scan_entry *entry, bool is_each)
{
    return entry->is_from_directory &&
           (is_each || strcmp(entry->dir, ".") != 0 || !kf_has_extension(entry->path, "png"));
}

static bool is_previous_output(const kf_scan_entry *entry, const kf_job *job, const GRegex *outputs)
{
    g_autofree char *file = job->scan.sequence ? get_first_file(entry->path) : nullptr;
    g_autofree char *path = kf_path_resolve(file ? file : entry->path);
    return g_regex_match(outputs, path, 0, nullptr) && kf_is_own_output(path);
}

void kf_skip_previous_outputs(GPtrArray *entries, guint first, const kf_job *job, bool is_each,
                              GPtrArray *notes)
{
    if (entries->len - first < 2)
        return;
    g_autoptr(GRegex) outputs = compile_output_regex(
        job, is_each ? (kf_batch_names){ ANY_NAME, ANY_DIR } : job->batch_names);
    guint kept_count = first;
    for (guint i = first; outputs && i < entries->len; i++) {
        void *entry = entries->pdata[i];
        if (!may_be_output(entry, is_each) || !is_previous_output(entry, job, outputs)) {
            entries->pdata[i] = entries->pdata[kept_count];
            entries->pdata[kept_count++] = entry;
        }
    }
    const guint skipped_count = entries->len - kept_count;
    if (kept_count == first || skipped_count == 0)
        return;
    if (notes)
        g_ptr_array_add(notes, g_strdup_printf("skipped %u previous output%s (%s%s)", skipped_count,
                                               kf_get_plural_suffix(skipped_count),
                                               kf_scan_list_get(entries, kept_count)->path,
                                               skipped_count == 1 ? "" : ", ..."));
    g_ptr_array_remove_range(entries, kept_count, skipped_count);
}
