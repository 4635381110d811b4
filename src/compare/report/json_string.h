#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns a JSON string with invalid UTF-8 replaced, or null if `text` is null. */
static inline json_t *kf_make_json_string(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
    return valid ? json_string(valid) : nullptr;
}
