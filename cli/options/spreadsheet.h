#pragma once

#include "util/error.h"

#include <glib.h>

/* Rejects a job file that is a workbook, CSV or TSV. */
[[nodiscard]] bool kf_check_not_spreadsheet(GBytes *text, const char *name, kf_error *err);
