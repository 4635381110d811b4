#include "util/line_reader.h"

#include <string.h>

bool kf_line_reader_open(kf_line_reader *lines, GBytes *text, const char *name, kf_error *err)
{
    static const char byte_order_mark[] = { '\xef', '\xbb', '\xbf' };
    const size_t size = g_bytes_get_size(text);
    const char *start = size ? g_bytes_get_data(text, nullptr) : "";
    *lines = (kf_line_reader){ .next = start, .end = start + size };
    if (memchr(start, '\0', size))
        return kf_fail(err, KF_ERR_INPUT, "%s: is UTF-16 or binary, not text; save it as UTF-8",
                       name);
    if (size >= sizeof byte_order_mark &&
        memcmp(start, byte_order_mark, sizeof byte_order_mark) == 0)
        lines->next += sizeof byte_order_mark;
    return true;
}

char *kf_line_reader_next(kf_line_reader *lines)
{
    while (lines->next < lines->end) {
        const char *start = lines->next;
        const char *line_end = start;
        while (line_end < lines->end && *line_end != '\n' && *line_end != '\r')
            line_end++;
        const bool is_crlf =
            lines->end - line_end >= 2 && line_end[0] == '\r' && line_end[1] == '\n';
        lines->next = line_end == lines->end ? line_end : line_end + 1 + is_crlf;
        lines->line_number++;
        char *line = g_strstrip(g_strndup(start, (size_t)(line_end - start)));
        if (*line)
            return line;
        g_free(line);
    }
    return nullptr;
}
