/* Error messages for mistyped options and placeholders. */
#pragma once

#include "cli/options/options.h"

/* Sets *err, suggesting the closest option name if there is one. Returns false. */
bool kf_fail_unknown_option(const char *word, kf_program program, kf_error *err);

/* Rejects a placeholder that is not in `known`, such as "{name} {dir}". */
[[nodiscard]] bool kf_check_placeholders(const char *text, const char *known, const char *option,
                                         kf_error *err);
