/* Generates index.html from report_template.html and the comparison's JSON. */
#pragma once

#include "compare/report/failure_list.h"
#include "compare/report/summary.h"

/* `items` holds kf_failure_item, and `summary_text` is plain text. Returns nullptr if allocation
 * fails.
 */
char *kf_format_html_report(const kf_comparison *comparison, const GArray *items,
                            const kf_overwrite_policy *golden_guard, const kf_summary *summary,
                            const char *summary_text);
