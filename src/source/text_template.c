#include "source/text_template.h"

#include "source/file_metadata.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/path.h"

#include <time.h>

static void append_date(GString *text, kf_timestamp timestamp, const char *format)
{
    const time_t seconds = timestamp.microseconds / G_USEC_PER_SEC;
    struct tm fields;
    if (!timestamp.microseconds || !gmtime_r(&seconds, &fields))
        return;
    fields.tm_gmtoff = timestamp.utc_offset;
    fields.tm_zone = " "; /* a file records no zone name, and "" would select the system's */
    char date[KF_MAX_TEXT_BYTES];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    g_string_append_len(text, date, (gssize)strftime(date, sizeof date, format, &fields));
#pragma GCC diagnostic pop
}

/* `placeholder` has no braces. */
static void append_placeholder_value(GString *text, const char *placeholder, const char *path)
{
    if (strcmp(placeholder, "name") == 0) {
        g_autofree char *name = kf_path_get_stem(path);
        g_string_append(text, name);
        return;
    }
    /* The modification time is no fallback, because a copy or a checkout changes it. */
    g_autoptr(GBytes) file = kf_file_try_read(path);
    kf_file_metadata metadata = file ? kf_file_metadata_parse(file) : (kf_file_metadata){};
    const char *colon = strchr(placeholder, ':');
    if (strcmp(placeholder, "description") == 0)
        g_string_append(text, metadata.description ? metadata.description : "");
    else
        append_date(text, metadata.time, colon ? colon + 1 : "%F");
    kf_file_metadata_release(&metadata);
}

/* Returns the closing brace of the placeholder at the start of `text`, or nullptr. */
static const char *find_placeholder_end(const char *text)
{
    static const char *const prefixes[] = { "{name}", "{date}", "{date:", "{description}" };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(text, prefixes[i]))
            return strchr(text, '}');
    }
    return nullptr;
}

/* Control characters other than newline would be drawn as missing glyphs. */
static char *replace_control_characters(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    for (char *cursor = valid; *cursor; cursor = g_utf8_next_char(cursor)) {
        if (*cursor != '\n' && g_unichar_iscntrl(g_utf8_get_char(cursor)))
            memset(cursor, ' ', (size_t)(g_utf8_next_char(cursor) - cursor));
    }
    return g_strstrip(valid);
}

/* Expands in one pass, so metadata is never parsed as a placeholder or an escape. */
static char *expand_template(const char *template, bool has_placeholders, const char *path)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (const char *cursor = template; *cursor; cursor++) {
        const char *end = has_placeholders ? find_placeholder_end(cursor) : nullptr;
        if (end) {
            g_autofree char *placeholder = g_strndup(cursor + 1, (size_t)(end - cursor - 1));
            if (path && strcmp(path, "-") != 0)
                append_placeholder_value(text, placeholder, path);
            cursor = end;
        } else if (cursor[0] == '\\' && (cursor[1] == 'n' || cursor[1] == '\\')) {
            g_string_append_c(text, *++cursor == 'n' ? '\n' : '\\');
        } else {
            g_string_append_c(text, *cursor);
        }
    }
    return replace_control_characters(text->str);
}

char *kf_expand_title(const char *template)
{
    return expand_template(template, false, nullptr);
}

char *kf_expand_text(const char *template, const char *path)
{
    return expand_template(template, true, path);
}
