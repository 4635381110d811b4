#include "cli/console/progress_line.h"

#include "util/string_utils.h"

#include <glib.h>
#include <string.h>

static int get_character_width(gunichar character)
{
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide_cjk(character) ? 2 : 1;
}

/* Truncates the start, because the end of a path is the most specific. */
static void append_name(GString *line, const char *name, int columns)
{
    static const char gap[] = "  ";
    static const char ellipsis[] = "...";
    g_autofree char *text = kf_make_printable(name);
    int text_width = 0;
    for (const char *cursor = text; *cursor; cursor = g_utf8_next_char(cursor))
        text_width += get_character_width(g_utf8_get_char(cursor));
    columns -= (int)strlen(gap);
    const bool is_truncated = text_width > columns;
    columns -= is_truncated ? (int)strlen(ellipsis) : 0;
    const char *start = text;
    for (; *start && text_width > columns; start = g_utf8_next_char(start))
        text_width -= get_character_width(g_utf8_get_char(start));
    if (*start)
        g_string_append_printf(line, "%s%s%s", gap, is_truncated ? ellipsis : "", start);
}

static void prepend_bar(GString *line, double fraction, int columns)
{
    enum { MIN_CELLS = 5, FRAME_COLUMNS = sizeof "[] " - 1 };
    static const char full[] = "##############################";
    const int cells = MIN(columns - FRAME_COLUMNS, (int)strlen(full));
    if (cells < MIN_CELLS)
        return;
    g_autofree char *bar = g_strdup_printf("[%-*.*s] ", cells, (int)(fraction * cells), full);
    g_string_prepend(line, bar);
}

char *kf_format_progress_line(double fraction, long seconds_left, const kf_batch_progress *batch,
                              int columns)
{
    enum { NAME_COLUMNS = 26 };
    GString *line = g_string_new(nullptr);
    if (batch)
        g_string_printf(line, "%u/%u", batch->done, batch->total);
    else
        g_string_printf(line, "%3d%%", (int)(fraction * 100));
    const size_t count_columns = line->len;
    g_string_append_printf(line, "  %ld:%02ld left", seconds_left / 60, seconds_left % 60);
    if ((int)line->len > columns)
        g_string_truncate(line, MIN(count_columns, (size_t)columns));
    prepend_bar(line, fraction, columns - (int)line->len - (batch ? NAME_COLUMNS : 0));
    if (batch)
        append_name(line, batch->name, columns - (int)line->len);
    return g_string_free(line, FALSE);
}
