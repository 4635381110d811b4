/* The state of a comparison: two frame sources, their pairs and each pair's result. */
#pragma once

#include "compare/input/decoded_frame.h"
#include "compare/input/pairing.h"
#include "compare/metric/audio_difference_module.h"
#include "format/png/encode.h"

typedef struct kf_compare_worker {
    kf_pair *pair;
    kf_decoded_frame decoded_frames[KF_ROLE_COUNT];
    bool has_exclusions; /* for this pair */
    kf_exclusion_map exclusions;
    kf_png_encoder encoder;
} kf_compare_worker;

typedef struct kf_comparison {
    const kf_compare_options *check;
    kf_png_compression compression; /* of updated frames */
    kf_frame_source sources[KF_ROLE_COUNT];
    GPtrArray *inputs; /* the paths of all input files except the golden */
    GArray *ignored;   /* of kf_pixel_box */
    GArray *pairs;     /* of kf_pair */
    bool by_order;
    bool golden_is_render_input; /* a file added to the golden would become one of the inputs */
    bool is_named;               /* neither source is a sequence */
    int unchecked_index; /* with --frames, a golden entry outside the range; or KF_NO_ENTRY */
    kf_audio_operand render_audio; /* set if the actual source is a render */
    GPtrArray *audio_differences;  /* of strings */
    int worker_count;
    kf_compare_worker *workers;
} kf_comparison;

/* Takes ownership of `sources` and lists their entries. `inputs` may be null. Release *comparison
 * even after a failure. */
[[nodiscard]] bool kf_comparison_open(kf_comparison *comparison,
                                      const kf_frame_source sources[KF_ROLE_COUNT],
                                      const kf_compare_options *check, const GPtrArray *inputs,
                                      int workers, kf_error *err);
void kf_comparison_release(kf_comparison *comparison);

/* If `range` is not null, only the actual entries in it are paired. */
void kf_comparison_create_pairs(kf_comparison *comparison, const kf_range *range);

/* Loads the frames of worker->pair from the clip sources if `from_clips`, else from the other
 * sources. */
[[nodiscard]] bool kf_comparison_load_frames(kf_comparison *comparison, kf_compare_worker *worker,
                                             bool from_clips, kf_error *err);

/* True if any difference outside the ignored regions fails. */
static inline bool kf_comparison_is_exact(const kf_comparison *comparison)
{
    const kf_compare_options *check = comparison->check;
    return !check->tolerance && !check->max_pixels.amount && check->min_psnr == KF_UNSET &&
           !check->antialiasing;
}

static inline kf_pair *kf_comparison_get_pair(const kf_comparison *comparison, guint index)
{
    return &g_array_index(comparison->pairs, kf_pair, index);
}

static inline const kf_frame_entry *kf_pair_get_entry(const kf_comparison *comparison,
                                                      const kf_pair *pair, kf_compare_role role)
{
    return kf_frame_source_get_entry(&comparison->sources[role], pair->entries[role]);
}
