#pragma once

#include <glib.h>

/* Returns a copy of the first value of a property such as "dc:description", or nullptr. `xmp` may
 * be nullptr. Namespaces are matched by their conventional prefixes. */
char *kf_xmp_get_property(GBytes *xmp, const char *name);
