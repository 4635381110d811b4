#include "compare/input/pairing.h"

bool kf_pair_is_worse(const kf_pair *a, const kf_pair *b)
{
    if (a->result != KF_DIFFERS && a->result != KF_RESIZED)
        return false;
    if (!b || a->result != b->result)
        return !b || a->result == KF_RESIZED;
    const double error_delta = a->difference.mean_squared_error - b->difference.mean_squared_error;
    return error_delta > 0 || (error_delta >= 0 && a < b);
}

static void add_pair(GArray *pairs, int expected, int actual)
{
    g_array_append_vals(pairs, &(kf_pair){ .entries = { expected, actual } }, 1);
}

static GHashTable *index_names(const kf_frame_source *source)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < kf_frame_source_get_count(source); i++)
        g_hash_table_add(names, kf_frame_source_get_entry(source, i)->name);
    return names;
}

/* Both lists are sorted in natural order, so common names have the same relative order. */
static bool pair_by_name(const kf_frame_source *expected, const kf_frame_source *actual,
                         GArray *pairs)
{
    g_autoptr(GHashTable) expected_names = index_names(expected);
    g_autoptr(GHashTable) actual_names = index_names(actual);
    const int expected_count = kf_frame_source_get_count(expected);
    const int actual_count = kf_frame_source_get_count(actual);
    bool has_common_name = false;
    for (int e = 0, a = 0; e < expected_count || a < actual_count;) {
        if (a == actual_count ||
            (e < expected_count &&
             !g_hash_table_contains(actual_names, kf_frame_source_get_entry(expected, e)->name))) {
            add_pair(pairs, e++, KF_NO_ENTRY);
        } else if (e == expected_count ||
                   !g_hash_table_contains(expected_names,
                                          kf_frame_source_get_entry(actual, a)->name)) {
            add_pair(pairs, KF_NO_ENTRY, a++);
        } else {
            add_pair(pairs, e++, a++);
            has_common_name = true;
        }
    }
    return has_common_name;
}

static void clear_pair(void *pair)
{
    g_free(((kf_pair *)pair)->detail);
}

GArray *kf_pair_entries(const kf_frame_source sources[KF_ROLE_COUNT], bool *by_order)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(kf_pair));
    g_array_set_clear_func(pairs, clear_pair);
    const kf_frame_source *expected = &sources[KF_EXPECTED];
    const kf_frame_source *actual = &sources[KF_ACTUAL];
    const int counts[KF_ROLE_COUNT] = { kf_frame_source_get_count(expected),
                                        kf_frame_source_get_count(actual) };
    const bool has_common_name = pair_by_name(expected, actual, pairs);
    const bool are_contiguous =
        kf_frame_source_is_contiguous(expected) && kf_frame_source_is_contiguous(actual);
    const bool is_single =
        expected->kind == KF_FRAMES_SINGLE_FILE || actual->kind == KF_FRAMES_SINGLE_FILE;
    /* A clip does not store its first frame number. */
    const bool matches_clip_length =
        are_contiguous && counts[KF_EXPECTED] == counts[KF_ACTUAL] &&
        (kf_frame_source_is_clip(expected) || kf_frame_source_is_clip(actual));
    *by_order = false;
    if ((has_common_name && !matches_clip_length) || !counts[KF_EXPECTED] || !counts[KF_ACTUAL] ||
        (!are_contiguous && !is_single))
        return pairs;
    *by_order = are_contiguous && (int)pairs->len > MAX(counts[KF_EXPECTED], counts[KF_ACTUAL]);
    g_array_set_size(pairs, 0);
    for (int i = 0; i < MAX(counts[KF_EXPECTED], counts[KF_ACTUAL]); i++)
        add_pair(pairs, i < counts[KF_EXPECTED] ? i : KF_NO_ENTRY,
                 i < counts[KF_ACTUAL] ? i : KF_NO_ENTRY);
    return pairs;
}
