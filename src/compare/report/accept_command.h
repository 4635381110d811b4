/* Builds the commands that accept a failure. A command is suggested only if it would succeed. */
#pragma once

#include "compare/report/summary.h"
#include "compare/update/update_plan.h"

/* Adds the command that accepts all failures to `summary`. `command` excludes --update. */
void kf_suggest_accept_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                               const char *command, kf_summary *summary);
/* Adds plan->stale and the --prune command to `summary`. */
void kf_suggest_prune_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                              const kf_update_plan *plan, const char *command, kf_summary *summary);

/* Returns the command that accepts one named image, or nullptr if it would be refused. */
char *kf_format_accept_command(const kf_comparison *comparison, const kf_overwrite_policy *guard,
                               const kf_pair *pair);
