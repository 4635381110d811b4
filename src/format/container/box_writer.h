/* Writes ISOBMFF boxes to a byte array. */
#pragma once

#include <glib.h>

/* Appends a box header. Returns the offset to pass to kf_box_end, once its contents follow. */
guint kf_box_begin(GByteArray *boxes, const char type[4]);
void kf_box_end(GByteArray *boxes, guint start);
