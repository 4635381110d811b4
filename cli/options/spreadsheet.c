#include "cli/options/spreadsheet.h"

#include "util/line_reader.h"

#include <string.h>

/* .xlsx, .ods and .numbers are ZIP archives, and .xls is a compound file. */
static bool is_workbook(GBytes *file)
{
    enum { MAGIC_SIZE = 4 };
    const void *start = g_bytes_get_region(file, 1, 0, MAGIC_SIZE);
    return start && (memcmp(start, "PK\3\4", MAGIC_SIZE) == 0 ||
                     memcmp(start, "\xd0\xcf\x11\xe0", MAGIC_SIZE) == 0);
}

static bool matches_regex(const char *regex, const char *line)
{
    return g_regex_match_simple(regex, line, G_REGEX_RAW, 0);
}

/* A job line may have only inputs, whose names may contain commas; then the first is an existing
 * file. */
static bool has_cells(const char *line)
{
    if (!strpbrk(line, ",;\t"))
        return false;
    if (matches_regex("(^|[,;])\"?(-o|--out|--check)\"?[,;]", line))
        return true;
    if (matches_regex("(^|\\s)['\"]?--?[a-z]", line))
        return false;
    g_auto(GStrv) words = nullptr;
    if (!g_shell_parse_argv(line, nullptr, &words, nullptr))
        return true;
    return !g_file_test(words[0], G_FILE_TEST_EXISTS) ||
           (strchr(line, '\t') && words[1] && !g_file_test(words[1], G_FILE_TEST_EXISTS));
}

/* True if most of the first rows have cells. A single row may be a title, or a job with a missing
 * input. */
static bool is_table(GBytes *text)
{
    enum { MAX_ROWS = 10 };
    kf_line_reader lines;
    kf_error ignored_error;
    int row_count = 0;
    int table_row_count = 0;
    if (!kf_line_reader_open(&lines, text, "", &ignored_error))
        return false;
    for (char *line; row_count < MAX_ROWS && (line = kf_line_reader_next(&lines)); g_free(line)) {
        row_count += *line != '#';
        table_row_count += *line != '#' && has_cells(line);
    }
    return 2 * table_row_count > row_count;
}

bool kf_check_not_spreadsheet(GBytes *text, const char *name, kf_error *err)
{
    return !(is_workbook(text) || is_table(text)) ||
           kf_fail(err, KF_ERR_USAGE,
                   "%s: is a spreadsheet, not a list of jobs; write plain text with a job on each "
                   "line, such as: a.png --seconds 3 --out a.mp4",
                   name);
}
