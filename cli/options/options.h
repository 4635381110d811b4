/* The option table, which drives parsing, --help, job files and shell completion. */
#pragma once

#include "job/job.h"

typedef enum kf_program { KF_RENDER, KF_COMPARE } kf_program;

const char *kf_get_program_name(kf_program program);

/* The destination of all option values. */
typedef struct kf_settings {
    kf_job job;
    /* Converts times such as 12f. While it is zero, their options are skipped. */
    kf_rate time_base;
    bool has_frame_times;
    const char *batch;
    int jobs;
    bool each, json, quiet, help, version;
} kf_settings;

void kf_settings_release(kf_settings *settings);

typedef struct kf_option kf_option;

/* The effect of repeating an option in one command or line. */
typedef enum kf_repetition {
    KF_REPEAT_OVERRIDES,
    KF_REPEAT_FORBIDDEN,
    KF_REPEAT_APPENDS, /* the field is a null-terminated string array */
    /* The order of these matters, and their fields are in a kf_overlay_options. */
    KF_REPEAT_ADDS_OVERLAY,
    KF_REPEAT_MODIFIES_OVERLAY,
} kf_repetition;

/* The parser for one type of option value. */
typedef struct kf_value_type {
    bool (*parse)(const kf_option *option, const char *text, void *field);
    const char *expected_syntax; /* completes "give ..." */
} kf_value_type;

extern const kf_value_type kf_type_flag, kf_type_choice, kf_type_path, kf_type_seconds,
    kf_type_duration, kf_type_durations, kf_type_rate, kf_type_color, kf_type_background,
    kf_type_opacity, kf_type_size, kf_type_range, kf_type_levels, kf_type_pixels, kf_type_decibels,
    kf_type_gain, kf_type_attenuation, kf_type_jobs, kf_type_track, kf_type_start_number,
    kf_type_page, kf_type_depth, kf_type_zoom, kf_type_focus, kf_type_trim, kf_type_text,
    kf_type_caption, kf_type_text_color, kf_type_position, kf_type_interval, kf_type_height;

struct kf_option {
    const char *name;
    const char *synonym; /* another accepted name; may be null */
    /* Null for a flag. For a choice, the names in enum order, separated by "|". */
    const char *value_name;
    const kf_value_type *type;
    size_t offset;             /* in kf_settings */
    const char *default_value; /* may be null */
    const char *help;
    const char *heading; /* starts a group in --help */
    /* Space-separated option names. On a job line, this option removes those from the defaults. Two
     * options that list each other are mutually exclusive. */
    const char *overrides;
    const char *aliases; /* space-separated names in other tools, for "did you mean" */
    kf_repetition repetition;
    char short_name;
    bool is_slide_option;   /* allowed in a slide list */
    bool is_run_control;    /* affects how the job runs, not its output */
    bool is_compare_option; /* also accepted by kfade-compare */
    bool is_global;         /* not allowed on a job line */
    bool requires_golden;   /* kfade-render rejects it without --check */
    bool is_template;       /* in a batch, {name} and {dir} are expanded */
};

enum { KF_OPTION_COUNT = 74 };
extern const kf_option kf_options[];

static inline bool kf_is_overlay_option(const kf_option *option)
{
    return option->repetition >= KF_REPEAT_ADDS_OVERLAY;
}

static inline bool kf_program_has_option(const kf_option *option, kf_program program)
{
    return program == KF_RENDER || option->is_compare_option;
}
