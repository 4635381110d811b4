/* A run owns a lease file, which is also its journal, and directories named after the lease.
 *
 * The commit lock is a directory that contains one token file, named after the owner's lease. A
 * rename acquires it, because rename is atomic across hosts and fails on a non-empty directory.
 * Unlinking the token releases it, so a run cannot release another's lock by mistake. */
#include "fs/staging_dir.h"

#include "fs/lease.h"
#include "util/file.h"
#include "util/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING_SUFFIX ".new"
#define BACKUP_SUFFIX ".old"
#define LOCK_SUFFIX ".lock"
#define LOCK_NAME "lock"

/* Idle timeouts for a run on another host. A scheduler may suspend a run for hours, but a commit is
 * brief and blocks other runs. */
enum { LEASE_TIMEOUT_SECONDS = 24 * 60 * 60, COMMIT_TIMEOUT_SECONDS = 60 };

static char *get_staging_root(const char *directory)
{
    return g_strdup_printf("%s/.kfade-%u", directory, (unsigned)geteuid());
}

/* The token file exists while the lease's owner holds the commit lock. */
static char *get_lock_token_path(const char *lease_path)
{
    const char *name = strrchr(lease_path, '/');
    return g_strdup_printf("%.*s/" LOCK_NAME "%s", (int)(name - lease_path), lease_path, name);
}

/* In a sticky directory such as /tmp, another user could have created `root` or a symbolic link
 * there. Elsewhere the owner is not checked, because many mounts report one owner for all files. */
static bool is_trusted_root(const char *root, const char *directory)
{
    struct stat root_stat;
    struct stat parent_stat;
    return lstat(root, &root_stat) == 0 && S_ISDIR(root_stat.st_mode) &&
           stat(directory, &parent_stat) == 0 &&
           (root_stat.st_uid == geteuid() || !(parent_stat.st_mode & S_ISVTX));
}

static int open_directory(const char *path, const char *suffix)
{
    g_autofree char *full_path = g_strconcat(path, suffix, nullptr);
    return open(full_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void remove_directory(const char *path, const char *suffix)
{
    g_autofree char *full_path = g_strconcat(path, suffix, nullptr);
    DIR *entries = opendir(full_path);
    if (!entries)
        return;
    /* After a signal, each other thread may still add one file. */
    bool removed_any = true;
    while (rmdir(full_path) != 0 && errno == ENOTEMPTY && removed_any) {
        removed_any = false;
        rewinddir(entries);
        /* NOLINTBEGIN(clang-analyzer-unix.StdCLibraryFunctions): dirfd cannot fail here. */
        for (const struct dirent *entry; (entry = readdir(entries));)
            removed_any |= unlinkat(dirfd(entries), entry->d_name, 0) == 0;
        /* NOLINTEND(clang-analyzer-unix.StdCLibraryFunctions) */
    }
    closedir(entries);
}

static int run_commit(const char *directory, const char *lease_path, int lease_fd,
                      kf_changes changes, bool is_durable, int (*action)(const kf_commit *))
{
    const kf_commit commit = { .output_fd = open_directory(directory, ""),
                               .staging_fd = open_directory(lease_path, STAGING_SUFFIX),
                               .backup_fd = open_directory(lease_path, BACKUP_SUFFIX),
                               .journal_fd = lease_fd,
                               .changes = changes,
                               .is_durable = is_durable };
    const int code = commit.output_fd < 0 || commit.staging_fd < 0 || commit.backup_fd < 0
                         ? errno
                         : action(&commit);
    close(commit.output_fd);
    close(commit.staging_fd);
    close(commit.backup_fd);
    return code;
}

static void release_commit_lock(const char *lease_path)
{
    g_autofree char *token_path = get_lock_token_path(lease_path);
    g_autofree char *lock_path = g_path_get_dirname(token_path);
    unlink(token_path);
    rmdir(lock_path);
}

static bool roll_back_journal(const char *directory, const char *lease_path, int lease_fd)
{
    g_autoptr(GMappedFile) journal = g_mapped_file_new_from_fd(lease_fd, FALSE, nullptr);
    if (!journal)
        return false;
    const kf_changes changes = { .data = g_mapped_file_get_contents(journal),
                                 .size = g_mapped_file_get_length(journal) };
    return !changes.size ||
           run_commit(directory, lease_path, lease_fd, changes, false, kf_commit_roll_back) == 0;
}

/* Closes `lease_fd`. If the rollback fails, the backups remain for the next run to retry. */
static void remove_run_files(const char *directory, const char *lease_path, int lease_fd)
{
    const bool is_rolled_back = roll_back_journal(directory, lease_path, lease_fd);
    release_commit_lock(lease_path);
    if (is_rolled_back) {
        remove_directory(lease_path, STAGING_SUFFIX);
        remove_directory(lease_path, BACKUP_SUFFIX);
        remove_directory(lease_path, LOCK_SUFFIX);
        unlink(lease_path);
    }
    close(lease_fd);
}

/* Returns whether the run is alive and has the commit lock. */
static bool remove_run_if_stale(const char *directory, const char *lease_path)
{
    g_autofree char *token_path = get_lock_token_path(lease_path);
    g_autofree char *staging_path = g_strconcat(lease_path, STAGING_SUFFIX, nullptr);
    g_autofree char *backup_path = g_strconcat(lease_path, BACKUP_SUFFIX, nullptr);
    const bool has_lock = access(token_path, F_OK) == 0;
    const int lease_fd = kf_lease_acquire_if_stale(
        lease_path, (const char *[]){ staging_path, backup_path, nullptr },
        has_lock ? COMMIT_TIMEOUT_SECONDS : LEASE_TIMEOUT_SECONDS);
    if (lease_fd >= 0)
        remove_run_files(directory, lease_path, lease_fd);
    return has_lock && lease_fd < 0;
}

/* Returns whether a commit is in progress. */
static bool remove_stale_runs(const char *directory, const char *root)
{
    bool is_committing = false;
    g_autoptr(GDir) entries = g_dir_open(root, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(root, name, nullptr);
        is_committing |= kf_is_lease_name(name) && remove_run_if_stale(directory, path);
    }
    return is_committing;
}

/* A lock is orphaned if its lease was deleted manually. */
static void remove_orphaned_lock(const char *root)
{
    g_autofree char *lock_path = g_build_filename(root, LOCK_NAME, nullptr);
    g_autoptr(GDir) entries = g_dir_open(lock_path, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *lease_path = g_build_filename(root, name, nullptr);
        if (access(lease_path, F_OK) != 0)
            release_commit_lock(lease_path);
    }
    rmdir(lock_path);
}

void kf_remove_stale_staging(const char *directory)
{
    constexpr gulong poll_interval_us = 2000;
    g_autofree char *root = get_staging_root(directory);
    if (!is_trusted_root(root, directory))
        return;
    while (remove_stale_runs(directory, root))
        g_usleep(poll_interval_us);
    remove_orphaned_lock(root);
    rmdir(root);
}

static int count_missing_directories(const char *directory)
{
    int missing_count = 0;
    char *path = g_strdup(directory);
    for (char *slash; access(path, F_OK) != 0 && (slash = strrchr(path, '/')) > path; *slash = '\0')
        missing_count++;
    missing_count += access(path, F_OK) != 0;
    g_free(path);
    return missing_count;
}

/* ENOENT means that another run's cleanup removed a directory concurrently. */
static int try_create_lease(kf_staging_dir *dir)
{
    g_autofree char *root = get_staging_root(dir->directory);
    if (g_mkdir_with_parents(dir->directory, ACCESSPERMS) != 0 ||
        (mkdir(root, S_IRWXU) != 0 && errno != EEXIST))
        return errno;
    errno = EPERM;
    if (!is_trusted_root(root, dir->directory))
        return errno;
    dir->lease_fd = kf_lease_create(root, &dir->lease_path);
    return dir->lease_fd < 0 ? errno : 0;
}

int kf_staging_dir_acquire(kf_staging_dir *dir, const char *directory)
{
    *dir = (kf_staging_dir){ .directory = kf_path_resolve(directory) };
    dir->created_depth = count_missing_directories(dir->directory);
    constexpr int max_attempts = 1000;
    int code = ENOENT;
    for (int i = 0; i < max_attempts && code == ENOENT; i++)
        code = try_create_lease(dir);
    if (code)
        return code;
    dir->staging_path = g_strconcat(dir->lease_path, STAGING_SUFFIX, nullptr);
    g_autofree char *backup_path = g_strconcat(dir->lease_path, BACKUP_SUFFIX, nullptr);
    return mkdir(dir->staging_path, S_IRWXU) == 0 && mkdir(backup_path, S_IRWXU) == 0 ? 0 : errno;
}

int kf_staging_dir_lock(const kf_staging_dir *dir)
{
    g_autofree char *pending_lock = g_strconcat(dir->lease_path, LOCK_SUFFIX, nullptr);
    g_autofree char *token_path = g_strconcat(pending_lock, strrchr(dir->lease_path, '/'), nullptr);
    g_autofree char *root = get_staging_root(dir->directory);
    g_autofree char *lock_path = g_build_filename(root, LOCK_NAME, nullptr);
    kf_lease_renew(dir->lease_fd);
    if (mkdir(pending_lock, S_IRWXU) != 0 && errno != EEXIST)
        return errno;
    const int code = kf_file_write(token_path, "", 0);
    if (code || rename(pending_lock, lock_path) == 0)
        return code;
    return errno == ENOTEMPTY || errno == EEXIST ? EBUSY : errno;
}

int kf_staging_dir_apply(const kf_staging_dir *dir, kf_changes changes, bool is_durable)
{
    const int code = run_commit(dir->directory, dir->lease_path, dir->lease_fd, changes, is_durable,
                                kf_commit_apply);
    if (!code)
        release_commit_lock(dir->lease_path);
    return code;
}

void kf_staging_dir_discard(const kf_staging_dir *dir)
{
    if (dir->lease_path)
        remove_run_files(dir->directory, dir->lease_path, dir->lease_fd);
    g_autofree char *path = get_staging_root(dir->directory);
    rmdir(path);
    /* rmdir fails on a directory that holds a committed file. */
    for (int i = 0; i < dir->created_depth; i++) {
        *strrchr(path, '/') = '\0';
        rmdir(path);
    }
}

void kf_staging_dir_release(kf_staging_dir *dir)
{
    g_free(dir->staging_path);
    g_free(dir->lease_path);
    g_free(dir->directory);
}
