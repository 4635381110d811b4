#include "compare/report/frame_offsets.h"

enum {
    MAX_SHIFT = 1000,
    MAX_CANDIDATE_SHIFTS = 32, /* a static image matches at every shift */
    MIN_FAILURES = 3,          /* fewer can match by chance if a fade's level is slightly wrong */
    MAX_OFFSETS = 3,
};

/* Decodes and hashes the golden frame on demand. Returns nullptr if it is unavailable. */
static const kf_hash *get_expected_hash(kf_comparison *c, int64_t index)
{
    if (index < 0 || index >= c->pairs->len)
        return nullptr;
    kf_pair *pair = kf_comparison_get_pair(c, (guint)index);
    kf_frame_source *golden = &c->sources[KF_EXPECTED];
    kf_decoded_frame *decoded = &c->workers[0].decoded_frames[KF_EXPECTED];
    kf_error ignored_error;
    if (!pair->frames[KF_EXPECTED].has_hash && !kf_frame_source_is_clip(golden) &&
        kf_decoded_frame_load(decoded, golden, pair->entries[KF_EXPECTED], &ignored_error) &&
        decoded->is_present && kf_decoded_frame_decode(decoded, KF_DECODE_RAW, &ignored_error)) {
        pair->frames[KF_EXPECTED].hash = *kf_decoded_frame_get_hash(decoded);
        pair->frames[KF_EXPECTED].has_hash = true;
    }
    return pair->frames[KF_EXPECTED].has_hash ? &pair->frames[KF_EXPECTED].hash : nullptr;
}

static bool matches_at_shift(kf_comparison *c, int64_t index, int shift)
{
    if (index >= c->pairs->len)
        return false;
    const kf_pair *pair = kf_comparison_get_pair(c, (guint)index);
    const kf_hash *actual = pair->frames[KF_ACTUAL].has_hash ? &pair->frames[KF_ACTUAL].hash
                            : pair->result == KF_PASSES      ? get_expected_hash(c, index)
                                                             : nullptr;
    const kf_hash *expected = actual ? get_expected_hash(c, index + shift) : nullptr;
    return expected && kf_hash_equal(actual, expected);
}

/* Uses only cached hashes, so that a failure without an offset causes no extra decoding. */
static bool is_candidate_shift(const kf_comparison *c, guint index, int shift)
{
    const int64_t other = (int64_t)index + shift;
    if (other < 0 || other >= c->pairs->len)
        return false;
    const kf_pair *golden = kf_comparison_get_pair(c, (guint)other);
    return golden->frames[KF_EXPECTED].has_hash &&
           kf_hash_equal(&golden->frames[KF_EXPECTED].hash,
                         &kf_comparison_get_pair(c, index)->frames[KF_ACTUAL].hash);
}

/* Finds the longest offset range that contains pair `index` and starts at `min_index` or later.
 * Returns its failure count. */
static int find_offset_range(kf_comparison *c, guint index, guint min_index, kf_frame_offset *best)
{
    int max_failure_count = 0;
    for (int step = 2, candidate_count = 0;
         step <= 2 * MAX_SHIFT + 1 && candidate_count < MAX_CANDIDATE_SHIFTS; step++) {
        const int shift = step % 2 ? step / 2 : -step / 2;
        if (!is_candidate_shift(c, index, shift))
            continue;
        candidate_count++;
        guint start = index;
        while (start > min_index && matches_at_shift(c, start - 1, shift))
            start--;
        kf_frame_offset offset = { .shift = shift };
        int failure_count = 0;
        for (guint position = start; matches_at_shift(c, position, shift); position++) {
            if (!kf_pair_fails(kf_comparison_get_pair(c, position)))
                continue;
            offset.first = failure_count++ ? offset.first : position;
            offset.last = position;
        }
        if (failure_count > max_failure_count) {
            max_failure_count = failure_count;
            *best = offset;
        }
    }
    return max_failure_count;
}

static void remove_shortest_range(GArray *offsets)
{
    const kf_frame_offset *all = (const void *)offsets->data;
    guint shortest = 0;
    for (guint i = 1; i < offsets->len; i++) {
        if (all[i].last - all[i].first <= all[shortest].last - all[shortest].first)
            shortest = i;
    }
    g_array_remove_index(offsets, shortest);
}

GArray *kf_find_offsets(kf_comparison *comparison)
{
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(kf_frame_offset));
    if (!comparison->sources[KF_EXPECTED].is_numbered ||
        !comparison->sources[KF_ACTUAL].is_numbered)
        return offsets;
    for (guint index = 0, min_index = 0; index < comparison->pairs->len; index++) {
        const kf_pair *pair = kf_comparison_get_pair(comparison, index);
        kf_frame_offset offset = { 0 };
        if (!kf_pair_fails(pair) || !pair->frames[KF_ACTUAL].has_hash ||
            find_offset_range(comparison, index, min_index, &offset) < MIN_FAILURES)
            continue;
        g_array_append_val(offsets, offset);
        if (offsets->len > MAX_OFFSETS)
            remove_shortest_range(offsets);
        index = offset.last;
        min_index = index + 1;
    }
    return offsets;
}
