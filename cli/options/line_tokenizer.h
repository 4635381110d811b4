/* Splits a line of a job file or a slide list into arguments. */
#pragma once

#include "util/error.h"

/* Whether `text` starts with a # that does not begin the name of a file in `directory`. */
bool kf_line_is_comment(const char *text, const char *directory);

/* Uses shell quoting, and expands only a leading ~/. Rejects typographic punctuation and Windows
 * paths, except in the name of a file in `directory`. Free *argv with g_strfreev. */
[[nodiscard]] bool kf_tokenize_line(const char *line, const char *directory, char ***argv,
                                    kf_error *err);
