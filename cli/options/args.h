/* Parses the arguments of a command line or a job line into settings. */
#pragma once

#include "cli/options/options.h"

#include <glib.h>

typedef struct kf_argument {
    const kf_option *option;
    const char *value;
} kf_argument;

/* Borrows the argument strings. */
typedef struct kf_args {
    const char *values[KF_OPTION_COUNT]; /* the last value; null if absent, "" for a flag */
    GPtrArray *lists[KF_OPTION_COUNT];   /* all values of a repeatable option; null-terminated */
    GArray *overlay_arguments;           /* of kf_argument, in the order given */
    GPtrArray *operands;                 /* null-terminated */
    GStringChunk *expanded;              /* owns the results of kf_args_expand_placeholders */
    kf_rate time_base;                   /* kf_args_resolve copies it to the settings */
} kf_args;

/* `argv` is null-terminated and excludes the program name. Release *args even after a failure. */
[[nodiscard]] bool kf_args_read(kf_args *args, kf_program program, char *const *argv,
                                kf_error *err);
void kf_args_release(kf_args *args);

/* The value given for the option of that name, or nullptr. */
const char *kf_args_get_value(const kf_args *args, const char *name);

/* Returns every option and value as a kf_argument, in a canonical order. */
GArray *kf_args_list_arguments(const kf_args *args);

/* Copies from `defaults` the job options that *args neither sets nor overrides. */
void kf_args_inherit(kf_args *args, const kf_args *defaults);

/* Expands {name} and {dir} in path options, and rejects unknown placeholders. --out and --check are
 * expanded later, after their frame patterns are parsed. */
[[nodiscard]] bool kf_args_expand_placeholders(kf_args *args, kf_batch_names names, kf_error *err);

/* Applies the defaults, then `args`. Release *settings even after a failure. */
[[nodiscard]] bool kf_args_resolve(const kf_args *args, kf_settings *settings, kf_error *err);
/* Sets only the fields of *settings whose options are in `args`. */
[[nodiscard]] bool kf_args_apply(const kf_args *args, kf_settings *settings, kf_error *err);

/* Returns a shell command that runs only this job, without --update and with `names` expanded. */
char *kf_args_format_command(const kf_args *args, kf_program program, kf_batch_names names);
