/* Iterates over trimmed non-blank lines. Accepts LF, CR and CRLF, and skips a UTF-8 BOM. */
#pragma once

#include "util/error.h"

#include <glib.h>

typedef struct kf_line_reader {
    const char *next, *end;
    int line_number; /* 1-based number of the last line returned */
} kf_line_reader;

/* Fails if `text` contains NUL bytes. `text` must outlive *lines. */
[[nodiscard]] bool kf_line_reader_open(kf_line_reader *lines, GBytes *text, const char *name,
                                       kf_error *err);
/* Returns a new string, or nullptr at the end. */
char *kf_line_reader_next(kf_line_reader *lines);
