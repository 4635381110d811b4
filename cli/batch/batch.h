#pragma once

#include "cli/options/args.h"

/* Runs --each or --batch, and returns the highest status of any job. */
kf_status kf_batch_run(const kf_args *args, const kf_settings *settings);
