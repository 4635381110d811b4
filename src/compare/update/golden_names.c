#include "compare/update/golden_names.h"

/* True if entry->name matches the golden's file name pattern; sets *number. */
static bool has_golden_name(const kf_comparison *c, const kf_frame_entry *entry, int64_t *number)
{
    const kf_target *golden = &c->sources[KF_EXPECTED].target;
    kf_pattern default_pattern = kf_pattern_create_default();
    const bool matches =
        kf_pattern_match(golden->kind == KF_TARGET_PATTERN ? &golden->pattern : &default_pattern,
                         entry->name, number);
    kf_pattern_release(&default_pattern);
    return matches;
}

int64_t kf_get_golden_number(const kf_comparison *comparison, const kf_pair *pair)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    const int index = pair->entries[KF_ACTUAL];
    const int last = kf_frame_source_get_count(golden) - 1;
    if (kf_pair_has_entry(pair, KF_EXPECTED))
        return kf_pair_get_entry(comparison, pair, KF_EXPECTED)->number;
    if (comparison->by_order)
        return kf_frame_source_get_entry(golden, last)->number + index - last;
    /* Other programs number frames from 1, or do not number them. */
    int64_t number = 0;
    return has_golden_name(comparison, kf_pair_get_entry(comparison, pair, KF_ACTUAL), &number)
               ? number
               : index;
}

char *kf_get_golden_name(const kf_comparison *comparison, const kf_pair *pair)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    if (golden->target.name)
        return g_strdup(golden->target.name);
    if (kf_pair_has_entry(pair, KF_EXPECTED))
        return g_strdup(kf_pair_get_entry(comparison, pair, KF_EXPECTED)->name);
    if (golden->target.kind == KF_TARGET_PATTERN)
        return kf_pattern_format(&golden->target.pattern, kf_get_golden_number(comparison, pair));
    kf_pattern pattern;
    int64_t unused = 0;
    if (!comparison->by_order ||
        !kf_pattern_infer(kf_frame_source_get_entry(golden, 0)->name, &pattern, &unused))
        return g_strdup(kf_pair_get_entry(comparison, pair, KF_ACTUAL)->name);
    char *name = kf_pattern_format(&pattern, kf_get_golden_number(comparison, pair));
    kf_pattern_release(&pattern);
    return name;
}

char *kf_get_golden_path(const kf_comparison *comparison, const kf_pair *pair)
{
    g_autofree char *name = kf_get_golden_name(comparison, pair);
    return kf_frame_source_get_path(&comparison->sources[KF_EXPECTED], name);
}

/* A new golden file with an actual frame's name would disable pairing by order. */
static bool would_collide_with_actual(const kf_comparison *c)
{
    const kf_frame_source *golden = &c->sources[KF_EXPECTED];
    const kf_frame_source *actual = &c->sources[KF_ACTUAL];
    const kf_frame_entry *first = kf_frame_source_get_entry(actual, 0);
    const int64_t index = first->number - kf_frame_source_get_entry(golden, 0)->number;
    if (index < kf_frame_source_get_count(golden) || index >= (int64_t)c->pairs->len ||
        actual->kind == KF_FRAMES_RENDER)
        return false;
    const kf_pair *pair = kf_comparison_get_pair(c, (guint)index);
    int64_t number = 0;
    if (golden->kind == KF_FRAMES_HASHES)
        return has_golden_name(c, first, &number);
    g_autofree char *name = kf_get_golden_name(c, pair);
    return strcmp(name, first->name) == 0;
}

bool kf_golden_can_pair(const kf_comparison *comparison)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    const kf_frame_source *actual = &comparison->sources[KF_ACTUAL];
    if (comparison->by_order)
        return !would_collide_with_actual(comparison);
    if (golden->target.kind == KF_TARGET_DIRECTORY || golden->kind == KF_FRAMES_SINGLE_FILE)
        return true;
    int match_count = 0;
    for (int i = 0; i < kf_frame_source_get_count(actual); i++) {
        int64_t number = 0;
        match_count += has_golden_name(comparison, kf_frame_source_get_entry(actual, i), &number);
    }
    /* If no name matches, frames are renumbered from 0 and must not collide with existing files. */
    const bool is_single = actual->kind == KF_FRAMES_SINGLE_FILE;
    return match_count == kf_frame_source_get_count(actual) ||
           (match_count == 0 && (is_single || kf_frame_source_is_contiguous(actual)) &&
            (is_single || golden->kind == KF_FRAMES_HASHES ||
             kf_frame_source_get_count(golden) == 0));
}
