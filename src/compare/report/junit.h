#pragma once

#include "compare/report/summary.h"

/* One test case for each named image, or one for a whole sequence, with `text` as its failure
 * message. */
char *kf_format_junit_xml(const kf_comparison *comparison, const kf_summary *summary,
                          const char *text);
