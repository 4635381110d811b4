#include "fs/overwrite_policy.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct kf_overwrite_policy {
    GHashTable *inputs; /* "device:inode" to the input's display name */
    kf_ownership_predicate *is_owned;
    const void *context;
    const char *option;
};

static char *format_file_id(const struct stat *file_stat)
{
    return g_strdup_printf("%ju:%ju", (uintmax_t)file_stat->st_dev, (uintmax_t)file_stat->st_ino);
}

kf_overwrite_policy *kf_overwrite_policy_create(const GPtrArray *inputs)
{
    kf_overwrite_policy *policy = g_new0(kf_overwrite_policy, 1);
    policy->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; inputs && i < inputs->len; i++)
        kf_overwrite_policy_add_input(policy, inputs->pdata[i]);
    return policy;
}

void kf_overwrite_policy_add_input(kf_overwrite_policy *policy, const char *path)
{
    struct stat file_stat;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file_stat) : stat(path, &file_stat)) == 0)
        g_hash_table_insert(policy->inputs, format_file_id(&file_stat),
                            g_strdup(kf_get_input_name(path)));
}

void kf_overwrite_policy_destroy(kf_overwrite_policy *policy)
{
    if (policy)
        g_hash_table_unref(policy->inputs);
    g_free(policy);
}

void kf_overwrite_policy_require_ownership(kf_overwrite_policy *policy,
                                           kf_ownership_predicate *is_owned, const void *context,
                                           const char *option)
{
    policy->is_owned = is_owned;
    policy->context = context;
    policy->option = option;
}

/* rename() checks only the directory's permissions, and access() always succeeds for root. */
static bool is_read_only(const char *path, const struct stat *file_stat)
{
    return !(file_stat->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
           (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno == EACCES);
}

bool kf_overwrite_policy_permits(const kf_overwrite_policy *policy, const char *path, kf_error *err)
{
    struct stat file_stat;
    if (lstat(path, &file_stat) != 0)
        return true;
    if (S_ISLNK(file_stat.st_mode) && stat(path, &file_stat) != 0)
        return kf_fail(err, KF_ERR_OUTPUT, "%s: is a dangling symbolic link; remove it", path);
    g_autofree char *file_id = format_file_id(&file_stat);
    const char *input_name = g_hash_table_lookup(policy->inputs, file_id);
    if (input_name)
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: is an input, and writing %s would replace it; choose another output",
                       input_name, path);
    if (!S_ISREG(file_stat.st_mode))
        return kf_fail(err, KF_ERR_OUTPUT, "%s: is not a regular file; write a file, or Y4M to -",
                       path);
    if (policy->is_owned && !policy->is_owned(path, policy->context))
        return kf_fail(err, KF_ERR_OUTPUT,
                       "%s: was not written by kfade-render; move it or choose another %s", path,
                       policy->option);
    return !is_read_only(path, &file_stat) ||
           kf_fail(err, KF_ERR_OUTPUT,
                   "%s: is read-only; allow writing to it, or choose another output", path);
}
