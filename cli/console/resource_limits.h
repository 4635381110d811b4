/* Mesa and the codec libraries hang or crash when an allocation or a thread creation fails. So no
 * job starts unless the resource limits (ulimit -v, -d and -u) exceed a conservative estimate. */
#pragma once

#include "util/error.h"

/* Lowers *process_count to what the limits allow, and returns how many cores those processes may
 * use in total, or 0 if the limits are too low for one job. Call it before starting any thread. */
[[nodiscard]] int kf_check_resource_limits(int *process_count, kf_error *err);
