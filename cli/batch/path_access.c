#include "cli/batch/path_access.h"

#include "util/path.h"

#include <string.h>

/* The values of both tables are arrays of kf_path_access. */
struct kf_access_set {
    GHashTable *files;     /* by path */
    GHashTable *sequences; /* by make_sequence_key */
};

static kf_path_access *create_access(guint job, const char *display_path, kf_pattern pattern,
                                     kf_range frames)
{
    const kf_path_access access = { job, g_strdup(display_path), pattern, frames };
    return g_memdup2(&access, sizeof access);
}

kf_path_access *kf_path_access_from_file(guint job, const char *path)
{
    return create_access(job, path, (kf_pattern){ .prefix = kf_path_resolve(path) },
                         (kf_range){ 0 });
}

kf_path_access *kf_path_access_from_target(guint job, const kf_target *target, kf_range frames)
{
    const char *start = target->name ? target->name : target->pattern.prefix;
    const char *slash = g_str_has_suffix(target->directory, "/") ? "" : "/";
    const kf_pattern pattern = { g_strconcat(target->directory, slash, start, nullptr),
                                 g_strdup(target->pattern.suffix), target->pattern.min_digits };
    return create_access(job, target->path, pattern, kf_target_get_numbers(target, frames));
}

void kf_path_access_destroy(void *access)
{
    kf_path_access *item = access;
    kf_pattern_release(&item->pattern);
    g_free(item->display_path);
    g_free(item);
}

static GHashTable *create_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

kf_access_set *kf_access_set_create(void)
{
    const kf_access_set set = { create_table(), create_table() };
    return g_memdup2(&set, sizeof set);
}

void kf_access_set_destroy(kf_access_set *set)
{
    g_hash_table_unref(set->files);
    g_hash_table_unref(set->sequences);
    g_free(set);
}

/* Every file name of a sequence has its prefix, and the same text after the last digit. Returns the
 * key of the sequences whose prefix is the first `length` bytes of pattern->prefix. */
static char *make_sequence_key(const kf_pattern *pattern, size_t length)
{
    const char *tail = pattern->suffix ? pattern->suffix : pattern->prefix;
    for (const char *digit; (digit = strpbrk(tail, KF_DIGITS));)
        tail = digit + 1;
    return g_strdup_printf("%.*s/%s", (int)length, pattern->prefix, tail);
}

void kf_access_set_add(kf_access_set *set, kf_path_access *access)
{
    const kf_pattern *pattern = &access->pattern;
    GHashTable *table = pattern->suffix ? set->sequences : set->files;
    g_autofree char *key = pattern->suffix ? make_sequence_key(pattern, strlen(pattern->prefix))
                                           : g_strdup(pattern->prefix);
    GPtrArray *bucket = g_hash_table_lookup(table, key);
    if (!bucket) {
        bucket = g_ptr_array_new();
        g_hash_table_insert(table, g_steal_pointer(&key), bucket);
    }
    g_ptr_array_add(bucket, access);
}

static bool ranges_overlap(kf_range a, kf_range b)
{
    return a.first <= b.last && b.first <= a.last;
}

/* If `written` is not a sequence, the table lookup has already matched the path. */
static bool accesses_conflict(const kf_path_access *written, const kf_path_access *access)
{
    int64_t frame_index = 0;
    if (!written->pattern.suffix)
        return true;
    if (!access->pattern.suffix)
        return kf_pattern_match(&written->pattern, access->pattern.prefix, &frame_index) &&
               ranges_overlap(written->frames, (kf_range){ frame_index, frame_index });
    return kf_pattern_equal(&written->pattern, &access->pattern)
               ? ranges_overlap(written->frames, access->frames)
               : kf_patterns_overlap(&written->pattern, &access->pattern);
}

static const kf_path_access *find_conflict_by_key(GHashTable *table, const char *key,
                                                  const kf_path_access *access)
{
    const GPtrArray *bucket = g_hash_table_lookup(table, key);
    for (guint i = 0; bucket && i < bucket->len; i++) {
        const kf_path_access *written = bucket->pdata[i];
        if (written->job != access->job && accesses_conflict(written, access))
            return written;
    }
    return nullptr;
}

const kf_path_access *kf_access_set_find_conflict(const kf_access_set *set,
                                                  const kf_path_access *access)
{
    const kf_pattern *pattern = &access->pattern;
    const char *path = pattern->prefix;
    const kf_path_access *conflict =
        pattern->suffix ? nullptr : find_conflict_by_key(set->files, path, access);
    if (g_hash_table_size(set->sequences) == 0)
        return conflict;
    /* Another sequence's frame number may start at any digit of the file name, or where this
     * pattern's does. */
    const char *end = path + strlen(path);
    for (const char *cursor = strrchr(path, '/') + 1; !conflict && cursor <= end; cursor++) {
        if (cursor < end ? !g_ascii_isdigit(*cursor) : !pattern->suffix)
            continue;
        g_autofree char *key = make_sequence_key(pattern, (size_t)(cursor - path));
        conflict = find_conflict_by_key(set->sequences, key, access);
    }
    return conflict;
}
