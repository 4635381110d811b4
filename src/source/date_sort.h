#pragma once

#include <glib.h>

/* Stable-sorts the kf_scan_entry elements from index `first` on by capture time. */
void kf_sort_by_date(GPtrArray *entries, guint first);
