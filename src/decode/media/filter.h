/* Deinterlacing and tone mapping, by the "filter" module, which loads libavfilter. */
#pragma once

#include "image/convert.h"
#include "image/light_levels.h"

enum { KF_TONE_MAP_STAGE_COUNT = 3 };

/* Caches a filter graph between frames. Not thread-safe. Zero-initialise before use. */
typedef struct kf_filter {
    const struct kf_filter_module *module;
    struct kf_filter_graph *graph;
    kf_converter converters[KF_TONE_MAP_STAGE_COUNT];
    kf_image stages[KF_TONE_MAP_STAGE_COUNT];
} kf_filter;

void kf_filter_release(kf_filter *filter);

/* Consecutive frames of one size and format. A missing neighbour is `current`. */
typedef struct kf_field_frames {
    const kf_image *previous, *current, *next;
    bool is_top_field_first;
} kf_field_frames;

/* Reallocates `dst` as the progressive frame at the time of the current frame's first field. */
[[nodiscard]] bool kf_deinterlace(kf_filter *filter, kf_field_frames fields, kf_image *dst,
                                  kf_error *err);

/* Tone-maps PQ or HLG `src` into `dst`, an SDR RGB image or view of any size. Luminance up to half
 * of reference white (203 nits) is unchanged; the rest is rolled off, up to 1000 nits or, for PQ, a
 * higher peak in `levels`. */
[[nodiscard]] bool kf_tone_map(kf_filter *filter, const kf_image *src, kf_light_levels levels,
                               const kf_image *dst, kf_error *err);
[[nodiscard]] bool kf_tone_map_once(const kf_image *src, kf_light_levels levels,
                                    const kf_image *dst, kf_error *err);
