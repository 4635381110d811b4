/* Parses the --slides file: one slide per line, whose options override the command line's. */
#pragma once

#include "cli/options/args.h"

/* Owns the strings of its slides. A zeroed one is empty. */
typedef struct kf_slide_list {
    GArray *slides; /* of kf_slide */
    GStringChunk *strings;
    GPtrArray *overlay_arrays; /* owns the slides' overlays */
} kf_slide_list;

/* Parses the `text` of the job's slide list, and gives its slides to the job. Release *list even
 * after a failure. */
[[nodiscard]] bool kf_slide_list_parse(kf_slide_list *list, GBytes *text, kf_settings *settings,
                                       kf_error *err);
void kf_slide_list_release(kf_slide_list *list);
