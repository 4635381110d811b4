#include "cli/console/console.h"

#include "util/file.h"
#include "util/string_utils.h"

#include <errno.h>
#include <glib.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct {
    gint64 start_time, draw_time; /* microseconds; 0 if there is no bar */
    atomic_bool is_visible;
} bar;

static bool has_stdout_error;

void kf_write_stdout(const char *text)
{
    if (*text)
        kf_progress_erase();
    has_stdout_error |= kf_write_all(STDOUT_FILENO, text, strlen(text)) != 0;
}

bool kf_has_stdout_error(void)
{
    return has_stdout_error;
}

void kf_write_stderr(const char *text)
{
    if (*text)
        kf_progress_erase();
    kf_write_all(STDERR_FILENO, text, strlen(text));
}

void kf_append_line(GString *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = kf_make_printable(line);
    g_string_append_printf(text, "%s\n", printable);
}

void kf_log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new(nullptr);
    kf_append_line(line, "%s: %s", program_invocation_short_name, message);
    kf_write_stderr(line->str);
}

void kf_progress_start(void)
{
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        bar.start_time = bar.draw_time = g_get_monotonic_time();
}

bool kf_progress_is_due(void)
{
    enum { INTERVAL_MICROSECONDS = 100000 };
    return bar.start_time && g_get_monotonic_time() - bar.draw_time >= INTERVAL_MICROSECONDS;
}

/* Some terminals wrap after the last column, and a wrapped line cannot be redrawn. */
static int get_usable_columns(void)
{
    enum { DEFAULT_COLUMNS = 80 };
    struct winsize window;
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return (is_known ? window.ws_col : DEFAULT_COLUMNS) - 1;
}

void kf_progress_show(double fraction, const kf_batch_progress *batch)
{
    if (fraction <= 0 || !kf_progress_is_due())
        return;
    bar.draw_time = g_get_monotonic_time();
    bar.is_visible = true;
    const double elapsed = (double)(bar.draw_time - bar.start_time) / G_USEC_PER_SEC;
    g_autofree char *line = kf_format_progress_line(
        fraction, (long)(elapsed * (1 - fraction) / fraction + 0.5), batch, get_usable_columns());
    g_autofree char *update = g_strconcat("\r", line, "\033[K", nullptr);
    kf_write_all(STDERR_FILENO, update, strlen(update));
}

void kf_progress_erase(void)
{
    if (atomic_exchange(&bar.is_visible, false))
        kf_write_all(STDERR_FILENO, "\r\033[K", strlen("\r\033[K"));
}
