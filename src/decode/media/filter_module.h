/* The "filter" module. Private to filter.c. */
#pragma once

#include "decode/media/filter.h"

typedef struct kf_filter_graph kf_filter_graph;

/* Each function creates or recreates *graph as needed. `dst` has the input's size and format. */
typedef struct kf_filter_module {
    bool (*deinterlace)(kf_filter_graph **graph, kf_field_frames fields, const kf_image *dst,
                        kf_error *err);
    /* Operates on linear light, as planar floats with reference white at 1. */
    bool (*tone_map)(kf_filter_graph **graph, const kf_image *src, double peak_nits,
                     const kf_image *dst, kf_error *err);
    void (*destroy)(kf_filter_graph *graph);
} kf_filter_module;
