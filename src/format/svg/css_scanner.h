/* Finds the URLs in a CSS style sheet, declaration list or property value. */
#pragma once

#include <glib.h>

/* `name` is the first identifier of the URL's statement, in lower case: a property, or an at-rule
 * with its "@". */
typedef void kf_css_url_callback(void *context, const char *name, const char *url);

/* Calls `callback` for each url(), and for the string of each @import. Escapes are not decoded. */
void kf_css_scan_urls(const char *css, kf_css_url_callback *callback, void *context);
