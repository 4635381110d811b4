/* Expands the escapes and placeholders of titles, captions and --text. */
#pragma once

/* Expands \n and \\, and returns text that has no other control characters than newline. */
char *kf_expand_title(const char *template);

/* Also expands {name}, {date}, {date:FORMAT} and {description}, from the file at `path`. They are
 * empty if `path` is nullptr. */
char *kf_expand_text(const char *template, const char *path);
