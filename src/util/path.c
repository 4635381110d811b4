#include "util/path.h"

#include "util/string_utils.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct sort_entry {
    char *key, *name;
} sort_entry;

static int compare_sort_entries(const void *left, const void *right)
{
    const sort_entry *a = left;
    const sort_entry *b = right;
    const int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->name, b->name);
}

GPtrArray *kf_list_directory(const char *directory, kf_error *err)
{
    DIR *stream = opendir(directory);
    if (!stream) {
        kf_fail_reading(err, directory, errno);
        return nullptr;
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(sort_entry));
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (entry->d_name[0] == '.')
            continue;
        g_autofree char *valid = g_utf8_make_valid(entry->d_name, -1);
        g_autofree char *folded = g_utf8_casefold(valid, -1);
        const sort_entry item = { g_utf8_collate_key_for_filename(folded, -1),
                                  g_strdup(entry->d_name) };
        g_array_append_val(entries, item);
    }
    closedir(stream);
    g_array_sort(entries, compare_sort_entries);
    GPtrArray *names = g_ptr_array_new_full(entries->len, g_free);
    for (guint i = 0; i < entries->len; i++) {
        g_ptr_array_add(names, g_array_index(entries, sort_entry, i).name);
        g_free(g_array_index(entries, sort_entry, i).key);
    }
    return names;
}

bool kf_is_directory(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool kf_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *kf_path_get_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

bool kf_has_extension(const char *path, const char *extensions)
{
    g_autofree char *extension = g_ascii_strdown(kf_path_get_extension(path), -1);
    return kf_list_contains_word(extension, extensions);
}

char *kf_path_get_stem(const char *path)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    char *name = g_path_get_basename(absolute_path);
    char *dot = strrchr(name, '.');
    if (dot && strspn(name, ".") < (size_t)(dot - name) && !kf_is_directory(path))
        *dot = '\0';
    return name;
}

/* Resolves the longest existing prefix of `path`, and sets *missing to the remainder. */
static char *resolve_existing(const char *path, const char **missing)
{
    g_autofree char *existing = g_strdup(path);
    char resolved[PATH_MAX];
    size_t prefix_length = strlen(path);
    while (prefix_length > 0 && !realpath(existing, resolved)) {
        do
            prefix_length--;
        while (prefix_length > 0 && path[prefix_length] != '/');
        existing[prefix_length] = '\0';
    }
    *missing = path + prefix_length + strspn(path + prefix_length, "/");
    return prefix_length > 0 ? g_strdup(resolved)
                             : g_canonicalize_filename(*path == '/' ? "/" : ".", nullptr);
}

char *kf_path_resolve(const char *path)
{
    constexpr int MAX_LINKS = 40;
    g_autofree char *current = g_strdup(path);
    for (int link_count = 0;; link_count++) {
        const char *missing = nullptr;
        g_autofree char *directory = resolve_existing(current, &missing);
        const int length = (int)strcspn(missing, "/");
        g_autofree char *first_missing = g_strdup_printf("%s/%.*s", directory, length, missing);
        g_autofree char *link =
            length && link_count < MAX_LINKS ? g_file_read_link(first_missing, nullptr) : nullptr;
        if (!link)
            return g_canonicalize_filename(missing, directory);
        char *target_path = g_build_filename(g_path_is_absolute(link) ? "" : directory, link,
                                             missing + length, nullptr);
        g_free(current);
        current = target_path;
    }
}
