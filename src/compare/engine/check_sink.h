/* The sink of --check, which compares rendered frames with a golden. */
#pragma once

#include "audio/mixer_setup.h"
#include "compare/input/frame_source.h"
#include "sink/sink_caps.h"

/* The check sink's settings. */
typedef struct kf_check_settings {
    const char *golden;
    kf_batch_names batch_names;
    const kf_compare_options *options;
    kf_png_compression compression;
    const char *const *input_paths; /* as given; ends with null */
    const GPtrArray *files;         /* every file that the job reads, except its golden */
    const kf_mixer_setup *audio;
    bool holds_one_frame;
    const char *command; /* runs only this job, without --update */
} kf_check_settings;

kf_caps_query kf_check_query_caps;
