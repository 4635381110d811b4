/* Standard output, messages on standard error, and the progress bar. These bypass stdio, which
 * loses data when a non-blocking pipe is full. */
#pragma once

#include "cli/console/progress_line.h"

#include <glib.h>

/* Both erase the progress bar first, unless `text` is empty. */
void kf_write_stdout(const char *text);
void kf_write_stderr(const char *text);
bool kf_has_stdout_error(void);

/* Appends exactly one line: control characters in the arguments are replaced. */
[[gnu::format(printf, 2, 3)]] void kf_append_line(GString *text, const char *format, ...);
/* Writes one such line to stderr, after the program name. */
[[gnu::format(printf, 1, 2)]] void kf_log_warning(const char *format, ...);

/* The bar is drawn only on a terminal, after a short delay. */
void kf_progress_start(void);
/* Whether kf_progress_show would draw now. */
bool kf_progress_is_due(void);
/* `batch` is null for a single job. */
void kf_progress_show(double fraction, const kf_batch_progress *batch);
void kf_progress_erase(void);
