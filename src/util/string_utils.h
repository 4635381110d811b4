/* Escaping for strings such as file names, which may contain arbitrary bytes. */
#pragma once

/* Returns valid single-line UTF-8, with control characters replaced by '?'. */
char *kf_make_printable(const char *text);

/* Returns `text` as one shell word, quoted only if necessary. */
char *kf_shell_quote(const char *text);

/* True if the space-separated `list`, which may be nullptr, contains `word`. */
bool kf_list_contains_word(const char *word, const char *list);

/* Matches bytes, ignoring ASCII case. A null `text` does not match. */
bool kf_matches_regex(const char *pattern, const char *text);

/* Returns "s" unless `count` is 1. */
static inline const char *kf_get_plural_suffix(long long count)
{
    return count == 1 ? "" : "s";
}
