#include "cli/options/line_tokenizer.h"

#include <glib.h>
#include <limits.h>
#include <string.h>

#define WHITESPACE " \t"

static bool starts_with_any(const char *text, const char *prefixes)
{
    g_auto(GStrv) list = g_strsplit(prefixes, " ", -1);
    for (char **prefix = list; *prefix; prefix++) {
        if (g_str_has_prefix(text, *prefix))
            return true;
    }
    return false;
}

/* Returns the error message for the unquoted text at `cursor`, or null. */
static const char *find_syntax_error(const char *cursor, bool starts_word, bool starts_value)
{
    if (cursor[0] == '\\' && (g_ascii_isalnum(cursor[1]) || cursor[1] == '{' || cursor[1] & 0x80))
        return "has a backslash, which would be dropped; write / between directories, or quote it";
    if (starts_with_any(cursor, "\u00a0 \u202f \u2007"))
        return "has a no-break space; type a plain one, or quote the name";
    if (starts_value && starts_with_any(cursor, "\u2018 \u2019 \u201c \u201d \u201e \u00ab"))
        return "has curly quotes; type straight ones";
    if (starts_word && starts_with_any(cursor + (*cursor == '-'), "\u2013 \u2014 \u2212 \u2011"))
        return "starts with a long dash; type - or -- for an option";
    if (starts_value && cursor[0] == '~' && g_ascii_isalpha(cursor[1]) &&
        cursor[strcspn(cursor, WHITESPACE "/")] == '/')
        return "names another user's home; write the whole path";
    return nullptr;
}

static bool fail_unless_file(const char *word_start, const char *syntax_error,
                             const char *directory, kf_error *err)
{
    g_autofree char *word = g_strndup(word_start, strcspn(word_start, WHITESPACE));
    g_autofree char *path =
        g_build_filename(g_path_is_absolute(word) ? "/" : directory, word, nullptr);
    return (!strchr(word, '\\') && g_file_test(path, G_FILE_TEST_EXISTS)) ||
           kf_fail(err, KF_ERR_USAGE, "%s: %s", word, syntax_error);
}

/* Returns the length of the quoted or escaped text at `cursor`, or 1 for any other character. */
static size_t get_token_length(const char *cursor)
{
    if (*cursor == '\\')
        return cursor[1] ? 2 : 1;
    if (*cursor != '\'' && *cursor != '"')
        return 1;
    size_t length = 1;
    while (cursor[length] && cursor[length] != *cursor)
        length += *cursor == '"' && cursor[length] == '\\' && cursor[length + 1] ? 2 : 1;
    return length + (cursor[length] != '\0');
}

bool kf_line_is_comment(const char *text, const char *directory)
{
    if (*text != '#')
        return false;
    /* The name may contain whitespace, quoted or not, so test the prefix before each occurrence. */
    const size_t marker_length = strspn(text, "#");
    for (size_t length = marker_length; text[length] && length < PATH_MAX;) {
        length += 1 + strcspn(text + length + 1, WHITESPACE);
        g_autofree char *name = g_strndup(text, length);
        g_autofree char *unquoted = g_shell_unquote(name, nullptr);
        g_autofree char *path = g_build_filename(directory, unquoted ? unquoted : name, nullptr);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

bool kf_tokenize_line(const char *line, const char *directory, char ***argv, kf_error *err)
{
    g_autoptr(GString) escaped = g_string_new(nullptr);
    const char *word = line;
    for (const char *cursor = line;
         *cursor && !(cursor == word && kf_line_is_comment(cursor, directory));) {
        const bool starts_value = cursor == word || (*word == '-' && cursor[-1] == '=');
        const char *syntax_error = find_syntax_error(cursor, cursor == word, starts_value);
        if (syntax_error && !fail_unless_file(word, syntax_error, directory, err))
            return false;
        const size_t length = get_token_length(cursor);
        if (starts_value && g_str_has_prefix(cursor, "~/")) {
            g_autofree char *home = g_shell_quote(g_get_home_dir());
            g_string_append(escaped, home);
        } else if (*cursor == '#') {
            g_string_append(escaped, "\\#"); /* or GLib could start a comment here */
        } else {
            g_string_append_len(escaped, cursor, (gssize)length);
        }
        word = strchr(WHITESPACE, *cursor) ? cursor + 1 : word;
        cursor += length;
    }
    return g_shell_parse_argv(escaped->str, nullptr, argv, nullptr) ||
           kf_fail(err, KF_ERR_USAGE,
                   "a quote is not closed, or the line ends in \\; close it, and keep to one line");
}
