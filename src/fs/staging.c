#include "fs/staging.h"

#include "fs/lease.h"
#include "fs/staging_dir.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct kf_staging {
    kf_staging_dir dir;
    const kf_overwrite_policy *policy;
    pthread_mutex_t changes_lock;
    GString *changes;
    bool has_lock, requires_flush;
};

/* Held during create, commit and close, so that kf_staging_abandon_all never interrupts one. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static GList *open_stagings;

kf_staging *kf_staging_create(const char *directory, const kf_overwrite_policy *policy,
                              kf_error *err)
{
    kf_staging *staging = g_new(kf_staging, 1);
    *staging = (kf_staging){ .policy = policy, .changes = g_string_new(nullptr) };
    pthread_mutex_init(&staging->changes_lock, nullptr);

    kf_remove_stale_staging(directory);
    pthread_mutex_lock(&registry_lock);
    const int code = kf_staging_dir_acquire(&staging->dir, directory);
    open_stagings = g_list_prepend(open_stagings, staging);
    pthread_mutex_unlock(&registry_lock);
    if (code == 0)
        return staging;
    kf_fail_writing(err, directory, code);
    kf_staging_close(staging);
    return nullptr;
}

void kf_staging_close(kf_staging *staging)
{
    if (!staging)
        return;
    pthread_mutex_lock(&registry_lock);
    open_stagings = g_list_remove(open_stagings, staging);
    kf_staging_dir_discard(&staging->dir);
    pthread_mutex_unlock(&registry_lock);
    pthread_mutex_destroy(&staging->changes_lock);
    g_string_free(staging->changes, TRUE);
    kf_staging_dir_release(&staging->dir);
    g_free(staging);
}

void kf_staging_abandon_all(void)
{
    pthread_mutex_lock(&registry_lock);
    for (const GList *item = open_stagings; item; item = item->next) {
        kf_staging *staging = item->data;
        /* Never unlocked, so that workers cannot add files during the removal. */
        pthread_mutex_lock(&staging->changes_lock);
        kf_staging_dir_discard(&staging->dir);
    }
}

void kf_staging_require_flush(kf_staging *staging)
{
    staging->requires_flush = true;
}

static void append_change(kf_staging *staging, char change, const char *name)
{
    pthread_mutex_lock(&staging->changes_lock);
    g_string_append_c(staging->changes, change);
    g_string_append_len(staging->changes, name, (gssize)strlen(name) + 1);
    pthread_mutex_unlock(&staging->changes_lock);
}

char *kf_staging_get_path(const kf_staging *staging, const char *name)
{
    kf_digest buffer;
    return g_build_filename(staging->dir.staging_path, kf_get_staged_name(name, &buffer), nullptr);
}

char *kf_staging_add(kf_staging *staging, const char *name)
{
    append_change(staging, KF_CHANGE_WRITE, name);
    return kf_staging_get_path(staging, name);
}

void kf_staging_remove(kf_staging *staging, const char *name)
{
    append_change(staging, KF_CHANGE_REMOVE, name);
}

static bool output_exists(const kf_staging *staging, const char *name)
{
    g_autofree char *path = g_build_filename(staging->dir.directory, name, nullptr);
    return access(path, F_OK) == 0;
}

/* Only a hint: the flush that follows reports any error. */
static int start_writeback(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return 0;
}

/* Returns 0 or an errno value, as `action` does. */
static int apply_to_staged_file(const kf_staging *staging, const char *name, int (*action)(int fd))
{
    g_autofree char *path = kf_staging_get_path(staging, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    const int code = action(fd);
    close(fd);
    return code;
}

bool kf_staging_write(kf_staging *staging, const char *name, const void *data, size_t size,
                      kf_error *err)
{
    g_autofree char *path = kf_staging_add(staging, name);
    int code = kf_file_write(path, data, size);
    /* The commit will flush this file, so overlap its writeback with rendering. */
    if (!code && (staging->requires_flush || output_exists(staging, name)))
        code = apply_to_staged_file(staging, name, start_writeback);
    g_autofree char *output_path =
        code ? g_build_filename(staging->dir.directory, name, nullptr) : nullptr;
    return !code || kf_fail_writing(err, output_path, code);
}

static kf_changes get_changes(const kf_staging *staging)
{
    return (kf_changes){ .data = staging->changes->str, .size = staging->changes->len };
}

bool kf_staging_lock(kf_staging *staging, kf_error *err)
{
    while (!staging->has_lock) {
        pthread_mutex_lock(&registry_lock);
        const int code = kf_staging_dir_lock(&staging->dir);
        pthread_mutex_unlock(&registry_lock);
        if (code == EBUSY)
            kf_remove_stale_staging(staging->dir.directory);
        else if (code)
            return kf_fail_writing(err, staging->dir.directory, code);
        staging->has_lock = code == 0;
    }
    return true;
}

static bool create_subdirectories(const kf_staging *staging, kf_error *err)
{
    KF_FOR_EACH_CHANGE (change, get_changes(staging)) {
        if (*change != KF_CHANGE_WRITE || !strchr(change, '/'))
            continue;
        g_autofree char *path = g_build_filename(staging->dir.directory, change + 1, nullptr);
        g_autofree char *directory = g_path_get_dirname(path);
        if (g_mkdir_with_parents(directory, ACCESSPERMS) != 0)
            return kf_fail_writing(err, directory, errno);
    }
    return true;
}

/* Also adds the size of the new files to *size. */
static bool validate_changes(const kf_staging *staging, int64_t *size, kf_error *err)
{
    constexpr size_t changes_per_renewal = 100;
    size_t change_count = 0;
    KF_FOR_EACH_CHANGE (change, get_changes(staging)) {
        g_autofree char *path = g_build_filename(staging->dir.directory, change + 1, nullptr);
        g_autofree char *staged_path = kf_staging_get_path(staging, change + 1);
        if (!kf_overwrite_policy_permits(staging->policy, path, err))
            return false;
        struct stat file_stat;
        *size += stat(staged_path, &file_stat) == 0 ? file_stat.st_size : 0;
        if (++change_count % changes_per_renewal == 0)
            kf_lease_renew(staging->dir.lease_fd);
    }
    return true;
}

static bool replaces_any_file(const kf_staging *staging)
{
    KF_FOR_EACH_CHANGE (change, get_changes(staging)) {
        if (output_exists(staging, change + 1))
            return true;
    }
    return false;
}

static int apply_to_staged_files(const kf_staging *staging, int (*action)(int fd))
{
    KF_FOR_EACH_CHANGE (change, get_changes(staging)) {
        const int code =
            *change == KF_CHANGE_WRITE ? apply_to_staged_file(staging, change + 1, action) : 0;
        kf_lease_renew(staging->dir.lease_fd);
        if (code)
            return code;
    }
    return 0;
}

/* syncfs would also wait for other programs' data. Starting all writeback first lets the files
 * share the file system's journal commits. */
static bool flush_staged_files(const kf_staging *staging, kf_error *err)
{
    int code = apply_to_staged_files(staging, start_writeback);
    if (!code)
        code = apply_to_staged_files(staging, kf_flush_descriptor);
    return !code || kf_fail_writing(err, staging->dir.directory, code);
}

bool kf_staging_commit(kf_staging *staging, int64_t *size, kf_error *err)
{
    int64_t total_size = 0;
    if ((!kf_changes_are_atomic(get_changes(staging)) && !kf_staging_lock(staging, err)) ||
        !validate_changes(staging, &total_size, err))
        return false;
    const bool is_durable = staging->requires_flush || replaces_any_file(staging);
    if ((is_durable && !flush_staged_files(staging, err)) || !create_subdirectories(staging, err))
        return false;
    if (size)
        *size = total_size;
    pthread_mutex_lock(&registry_lock);
    const int code = kf_staging_dir_apply(&staging->dir, get_changes(staging), is_durable);
    pthread_mutex_unlock(&registry_lock);
    return code == 0 || kf_fail_writing(err, staging->dir.directory, code);
}
