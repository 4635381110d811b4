#include "format/svg/css_scanner.h"

#include <string.h>

#define WHITESPACE " \t\n\r\f"

/* Returns the first unescaped character that is in `delimiters`, or the terminator. */
static const char *find_delimiter(const char *text, const char *delimiters)
{
    while (!strchr(delimiters, *text))
        text += text[0] == '\\' && text[1] ? 2 : 1;
    return text;
}

/* Consumes a string, or the rest of an unquoted url(), and returns its contents. */
static char *consume_value(const char **cursor)
{
    const char quote = **cursor;
    const bool is_quoted = quote == '"' || quote == '\'';
    const char *start = *cursor + is_quoted;
    const char *end = find_delimiter(start, is_quoted ? (char[]){ quote, '\n', 0 } : ")");
    *cursor = end + (*end != 0);
    return g_strndup(start, (size_t)(end - start));
}

void kf_css_scan_urls(const char *css, kf_css_url_callback *callback, void *context)
{
    g_autofree char *name = nullptr;
    while (*css) {
        const size_t length = strspn(css, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "@-_");
        const bool is_url = g_ascii_strncasecmp(css, "url(", strlen("url(")) == 0;
        if (is_url || *css == '"' || *css == '\'') {
            if (is_url)
                css += strlen("url(") + strspn(css + strlen("url("), WHITESPACE);
            g_autofree char *value = consume_value(&css);
            if (name && (is_url || strcmp(name, "@import") == 0))
                callback(context, name, value);
        } else if (strncmp(css, "/*", 2) == 0) {
            const char *end = strstr(css + 2, "*/");
            css = end ? end + 2 : "";
        } else if (strncmp(css, "<!--", strlen("<!--")) == 0) {
            css += strlen("<!--");
        } else if (length) {
            if (!name)
                name = g_ascii_strdown(css, (gssize)length);
            css += length;
        } else if (strchr(";{}", *css++)) {
            g_clear_pointer(&name, g_free);
        }
    }
}
