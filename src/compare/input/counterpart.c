#include "compare/input/counterpart.h"

#include "util/path.h"

static bool file_exists(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static int count_common_files(const char *root, const GPtrArray *names)
{
    int count = 0;
    for (guint i = 0; i < names->len; i++)
        count += file_exists(root, names->pdata[i]);
    return count;
}

static const char *find_by_basename(const GPtrArray *names, const char *basename)
{
    for (guint i = 0; i < names->len; i++) {
        const char *separator = strrchr(names->pdata[i], '/');
        if (separator && g_str_equal(separator + 1, basename))
            return names->pdata[i];
    }
    return nullptr;
}

/* The root of the other tree is the ancestor of `path` that has most files in common with
 * `directory`. */
kf_counterpart kf_find_counterpart(const char *path, const char *directory, const GPtrArray *names)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    const char *basename = strrchr(absolute_path, '/') + 1;
    const char *inferred = basename;
    const char *existing = nullptr; /* the longest suffix of the path that `directory` has */
    int max_count = 0;
    for (const char *suffix = basename; suffix > absolute_path; suffix--) {
        if (suffix[-1] != '/')
            continue;
        g_autofree char *root = g_strndup(absolute_path, (size_t)(suffix - absolute_path));
        if (kf_is_same_file(root, directory))
            break;
        const int count = count_common_files(root, names);
        const bool exists = file_exists(directory, suffix);
        if (exists)
            existing = suffix;
        if (count > max_count || (exists && count == max_count)) {
            max_count = count;
            inferred = suffix;
        }
    }
    if (existing && existing != inferred)
        return (kf_counterpart){ g_strdup(existing), g_strdup(inferred) };
    return (kf_counterpart){ g_strdup(inferred),
                             max_count ? nullptr : g_strdup(find_by_basename(names, basename)) };
}
