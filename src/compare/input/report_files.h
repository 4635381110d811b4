/* The file names of a report, and detection of a previous report's files. */
#pragma once

#include <glib.h>

#define KF_REPORT_PAGE "index.html"
#define KF_REPORT_JSON "report.json"
#define KF_REPORT_JUNIT "junit.xml"
#define KF_REPORT_IMAGE_DIRECTORY "kfade-pictures"

/* diff-1.png and so on. */
enum { KF_REPORT_DIFF_COUNT = 3 };
char *kf_report_format_diff_name(int index);

/* The set of names, relative to `directory`, of the files there that a report wrote. */
GHashTable *kf_list_report_files(const char *directory);

/* Removes a passing report from `directory`, which may be nullptr. Call it before any step that can
 * fail, so that no error, signal or crash leaves that report as the result of this run. */
void kf_remove_passing_report(const char *directory);
