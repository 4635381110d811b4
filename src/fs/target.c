#include "fs/target.h"

#include "util/path.h"

#include <string.h>

char *kf_expand_batch_names(const char *text, kf_batch_names names)
{
    GString *expanded = g_string_new(nullptr);
    for (const char *cursor = text; *cursor;) {
        const char *value = g_str_has_prefix(cursor, "{name}")  ? names.name
                            : g_str_has_prefix(cursor, "{dir}") ? names.dir
                                                                : nullptr;
        if (!value) {
            g_string_append_c(expanded, *cursor++);
        } else if (cursor > text && g_str_has_prefix(cursor - 1, "/{dir}/") &&
                   strcmp(value, ".") == 0) {
            cursor += strlen("{dir}/"); /* out/a.mp4, not out/./a.mp4 */
        } else {
            g_string_append(expanded, value);
            cursor = strchr(cursor, '}') + 1;
        }
    }
    return g_string_free(expanded, FALSE);
}

static bool parse_pattern(const char *text, kf_batch_names names, kf_pattern *pattern)
{
    g_autofree char *base_name = g_path_get_basename(text);
    kf_pattern unexpanded;
    if (!kf_pattern_parse(base_name, &unexpanded))
        return false;
    /* Slashes from {dir} are directory separators in the prefix, and become '_' in the suffix. */
    g_autofree char *prefix = kf_expand_batch_names(unexpanded.prefix, names);
    const char *slash = strrchr(prefix, '/');
    *pattern =
        (kf_pattern){ g_strdup(slash ? slash + 1 : prefix),
                      kf_expand_batch_names(unexpanded.suffix, names), unexpanded.min_digits };
    kf_pattern_release(&unexpanded);
    g_strdelimit(pattern->suffix, "/", '_');
    return true;
}

kf_target kf_target_parse(const char *text, kf_batch_names names)
{
    kf_target target = { .path = kf_expand_batch_names(text, names) };
    const char *path = target.path;
    if (strcmp(text, "-") == 0) {
        target.kind = KF_TARGET_STDOUT;
    } else if (g_str_has_suffix(path, "/") || kf_is_directory(path)) {
        target.kind = KF_TARGET_DIRECTORY;
        target.directory = kf_path_resolve(path);
        target.pattern = kf_pattern_create_default();
    } else if (kf_has_extension(path, "png") && parse_pattern(text, names, &target.pattern)) {
        g_autofree char *prefix = g_strndup(path, strlen(path) - strlen(target.pattern.suffix));
        g_autofree char *directory = g_path_get_dirname(prefix);
        target.kind = KF_TARGET_PATTERN;
        target.directory = kf_path_resolve(directory);
    } else {
        /* Write to a symbolic link's target instead of replacing the link. */
        g_autofree char *resolved = kf_path_resolve(path);
        target.directory = g_path_get_dirname(resolved);
        target.name = g_path_get_basename(resolved);
        target.kind = kf_has_extension(path, "mp4 webm mov mkv") ? KF_TARGET_VIDEO
                      : kf_has_extension(path, "png")            ? KF_TARGET_PNG
                      : kf_has_extension(path, "hash")           ? KF_TARGET_HASH
                      : kf_has_extension(path, "gif webp apng")  ? KF_TARGET_ANIMATION
                                                                 : KF_TARGET_UNKNOWN;
    }
    return target;
}

void kf_target_release(kf_target *target)
{
    g_free(target->path);
    g_free(target->directory);
    g_free(target->name);
    kf_pattern_release(&target->pattern);
    *target = (kf_target){};
}

char *kf_target_get_frame_name(const kf_target *target, int64_t index)
{
    return target->name ? g_strdup(target->name)
                        : kf_pattern_format(&target->pattern, target->start_number + index);
}

char *kf_target_get_frame_path(const kf_target *target, int64_t index)
{
    g_autofree char *name = kf_target_get_frame_name(target, index);
    return g_build_filename(target->directory, name, nullptr);
}
