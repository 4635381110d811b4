#include "util/string_utils.h"

#include <glib.h>
#include <string.h>

char *kf_make_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(nullptr);
    for (const char *cursor = valid; *cursor; cursor = g_utf8_next_char(cursor)) {
        const gunichar character = g_utf8_get_char(cursor);
        const bool is_forbidden_in_xml = character == 0xfffe || character == 0xffff;
        g_string_append_unichar(
            printable, g_unichar_iscntrl(character) || is_forbidden_in_xml ? '?' : character);
    }
    return g_string_free(printable, FALSE);
}

char *kf_shell_quote(const char *text)
{
    if (*text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_")])
        return g_strdup(text);
    g_autofree char *printable = kf_make_printable(text);
    if (strcmp(printable, text) == 0)
        return g_shell_quote(text);
    /* Unprintable bytes are preserved as $'...' escapes. */
    g_autofree char *escaped = g_strescape(text, "\"");
    g_autoptr(GString) word = g_string_new(escaped);
    g_string_replace(word, "'", "\\'", 0);
    return g_strdup_printf("$'%s'", word->str);
}

bool kf_list_contains_word(const char *word, const char *list)
{
    g_auto(GStrv) words = list ? g_strsplit(list, " ", -1) : nullptr;
    return words && g_strv_contains((const char *const *)words, word);
}

bool kf_matches_regex(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
