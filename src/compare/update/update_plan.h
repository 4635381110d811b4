/* Validates an update and lists the files that it would remove. Used both by --update and to
 * suggest accept commands. */
#pragma once

#include "compare/input/comparison.h"
#include "fs/overwrite_policy.h"

/* Fails if the golden cannot be generated from the actual source. Needs no pair results. */
[[nodiscard]] bool kf_update_check_sources(const kf_comparison *comparison, kf_error *err);

/* Fails if the golden file of the failed `pair` may not be written or removed. */
[[nodiscard]] bool kf_update_check_pair(const kf_comparison *comparison,
                                        const kf_overwrite_policy *guard, const kf_pair *pair,
                                        kf_error *err);

/* Both arrays hold borrowed KF_MISSING pairs. */
typedef struct kf_update_plan {
    GPtrArray *removed;
    GPtrArray *stale; /* not removed, so the check would still fail */
} kf_update_plan;

/* All pairs must have results. Release *plan even after a failure. */
[[nodiscard]] bool kf_update_plan_init(kf_update_plan *plan, const kf_comparison *comparison,
                                       const kf_overwrite_policy *guard, bool prune, kf_error *err);
void kf_update_plan_release(kf_update_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_update_plan, kf_update_plan_release)

/* Quotes `path` for a shell, so that it cannot be parsed as an option. */
char *kf_quote_operand(const char *path);
char *kf_format_update_command(const char *expected_path, const char *actual_path);
