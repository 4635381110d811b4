#include "compare/engine/rename_detection.h"

#include "compare/engine/pair_compare.h"
#include "compare/metric/ignore.h"

enum {
    GRID_SIZE = 8,
    MAX_ATTEMPTS = 3, /* per extra image, so that the number of comparisons is linear */
};

/* An image, and the sum of the compared samples in each cell of a grid. */
typedef struct fingerprint {
    kf_pair *pair;
    int64_t sums[GRID_SIZE * GRID_SIZE];
    int64_t distance; /* from the current extra image */
} fingerprint;

static bool is_unlinked(const kf_pair *pair, kf_compare_role role)
{
    return pair->result == (role == KF_EXPECTED ? KF_MISSING : KF_EXTRA) && !pair->renamed &&
           pair->frames[role].has_hash;
}

static void link_pairs(kf_pair *missing, kf_pair *extra)
{
    missing->renamed = extra;
    extra->renamed = missing;
}

static GBytes *get_identity_key(const kf_frame_info *frame)
{
    const struct {
        kf_hash hash;
        kf_size size;
    } identity = { frame->hash, frame->size };
    return g_bytes_new(&identity, sizeof identity);
}

static void link_identical_images(const kf_comparison *c)
{
    /* Each value is a queue, because several missing images may be identical. */
    g_autoptr(GHashTable) missing_pairs = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)g_queue_free);
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        for (guint i = 0; i < c->pairs->len; i++) {
            kf_pair *pair = kf_comparison_get_pair(c, i);
            if (!is_unlinked(pair, role))
                continue;
            g_autoptr(GBytes) identity = get_identity_key(&pair->frames[role]);
            if (!g_hash_table_contains(missing_pairs, identity))
                g_hash_table_insert(missing_pairs, g_bytes_ref(identity), g_queue_new());
            GQueue *queue = g_hash_table_lookup(missing_pairs, identity);
            if (role == KF_EXPECTED)
                g_queue_push_tail(queue, pair);
            else if (!g_queue_is_empty(queue))
                link_pairs(g_queue_pop_head(queue), pair);
        }
    }
}

static bool has_candidate(const kf_comparison *c, const kf_pair *pair, kf_compare_role role)
{
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *other = kf_comparison_get_pair(c, i);
        if (is_unlinked(other, !role) &&
            kf_size_equal(other->frames[!role].size, pair->frames[role].size))
            return true;
    }
    return false;
}

/* Returns false if `pair` cannot be one side of a rename. Errors were reported by its comparison.
 */
static bool compute_fingerprint(kf_comparison *c, kf_pair *pair, kf_compare_role role,
                                fingerprint *out)
{
    kf_decoded_frame *decoded = &c->workers->decoded_frames[role];
    kf_exclusion_map *exclusions = &c->workers->exclusions;
    kf_error ignored_error;
    if (!is_unlinked(pair, role) || !has_candidate(c, pair, role) ||
        !kf_decoded_frame_load(decoded, &c->sources[role], pair->entries[role], &ignored_error) ||
        !kf_decoded_frame_read_header(decoded, &ignored_error) ||
        !kf_decoded_frame_decode(decoded, KF_DECODE_RAW, &ignored_error) ||
        !kf_ignore_build_map(c->ignored, decoded->image.size, exclusions, &ignored_error))
        return false;
    const kf_image *image = kf_decoded_frame_normalise(decoded);
    *out = (fingerprint){ .pair = pair };
    for (int y = 0; y < image->size.height; y++) {
        const int first_cell = y * GRID_SIZE / image->size.height * GRID_SIZE;
        for (int x = 0; x < image->size.width; x++) {
            const kf_pixel pixel = kf_get_pixel(image, x, y);
            /* Unequal channel weights distinguish hues. */
            if (*kf_get_exclusion(exclusions, x, y) == KF_COMPARED)
                out->sums[first_cell + x * GRID_SIZE / image->size.width] +=
                    3 * pixel.samples[0] + 6 * pixel.samples[1] + pixel.samples[2] +
                    pixel.samples[3];
        }
    }
    return true;
}

static bool would_pass(kf_comparison *c, const kf_pair *missing, const kf_pair *extra)
{
    kf_pair trial = { .entries = { missing->entries[KF_EXPECTED], extra->entries[KF_ACTUAL] } };
    kf_error ignored_error;
    c->workers->pair = &trial;
    const bool ok = kf_comparison_load_frames(c, c->workers, false, &ignored_error) &&
                    kf_compare_pair(c, c->workers, &ignored_error);
    c->workers->pair = nullptr;
    g_free(trial.detail);
    return ok && trial.result == KF_PASSES;
}

static int compare_distances(const void *left, const void *right)
{
    const fingerprint *a = left;
    const fingerprint *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static void link_nearest_image(kf_comparison *c, GArray *candidates, const fingerprint *extra)
{
    for (guint i = 0; i < candidates->len; i++) {
        fingerprint *candidate = &g_array_index(candidates, fingerprint, i);
        candidate->distance = 0;
        for (size_t cell = 0; cell < G_N_ELEMENTS(extra->sums); cell++)
            candidate->distance += llabs(candidate->sums[cell] - extra->sums[cell]);
    }
    g_array_sort(candidates, compare_distances);
    for (guint i = 0, attempt_count = 0; i < candidates->len && attempt_count < MAX_ATTEMPTS; i++) {
        kf_pair *missing = g_array_index(candidates, fingerprint, i).pair;
        if (missing->renamed ||
            !kf_size_equal(missing->frames[KF_EXPECTED].size, extra->pair->frames[KF_ACTUAL].size))
            continue;
        attempt_count++;
        if (would_pass(c, missing, extra->pair)) {
            link_pairs(missing, extra->pair);
            return;
        }
    }
}

void kf_find_renames(kf_comparison *comparison)
{
    kf_comparison *c = comparison;
    link_identical_images(c);
    if (kf_comparison_is_exact(c) && !c->check->ignore)
        return;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(fingerprint));
    fingerprint current;
    for (guint i = 0; i < c->pairs->len; i++) {
        if (compute_fingerprint(c, kf_comparison_get_pair(c, i), KF_EXPECTED, &current))
            g_array_append_val(candidates, current);
    }
    for (guint i = 0; i < c->pairs->len; i++) {
        if (compute_fingerprint(c, kf_comparison_get_pair(c, i), KF_ACTUAL, &current))
            link_nearest_image(c, candidates, &current);
    }
}
