/* Excludes a command's previous outputs from the directories that it scans. */
#pragma once

#include "source/input_scan.h"

/* Removes the scanned entries from index `first` on that kfade wrote and that match the job's
 * output paths. If `is_each`, {name} and {dir} are wildcards. Never removes all entries. `notes`
 * may be null. */
void kf_skip_previous_outputs(GPtrArray *entries, guint first, const kf_job *job, bool is_each,
                              GPtrArray *notes);
