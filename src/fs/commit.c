#include "fs/commit.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *kf_changes_get_next(kf_changes changes, const char *change)
{
    const char *next = change ? change + strlen(change) + 1 : changes.data;
    const size_t remaining_size = changes.size - (size_t)(next - changes.data);
    return remaining_size && memchr(next, '\0', remaining_size) ? next : nullptr;
}

bool kf_changes_are_atomic(kf_changes changes)
{
    const char *first = kf_changes_get_next(changes, nullptr);
    return !first || (*first == KF_CHANGE_WRITE && !kf_changes_get_next(changes, first));
}

const char *kf_get_staged_name(const char *name, kf_digest *buffer)
{
    if (!strchr(name, '/'))
        return name;
    *buffer = kf_digest_text(name);
    return buffer->hex;
}

int kf_flush_descriptor(int fd)
{
    /* EINVAL: the file system cannot flush this kind of file. */
    return fdatasync(fd) == 0 || errno == EINVAL ? 0 : errno;
}

static int flush_if_durable(const kf_commit *commit, int fd)
{
    return commit->is_durable ? kf_flush_descriptor(fd) : 0;
}

/* Required order on disk: the renames, the truncated journal, then the deletion of the backups. */
static int clear_journal(const kf_commit *commit)
{
    const int code = flush_if_durable(commit, commit->output_fd);
    if (code)
        return code;
    return ftruncate(commit->journal_fd, 0) == 0 ? flush_if_durable(commit, commit->journal_fd)
                                                 : errno;
}

/* A rollback infers the completed renames from the staging directory, so flush that first. */
static int write_journal(const kf_commit *commit)
{
    int code = flush_if_durable(commit, commit->staging_fd);
    if (!code)
        code = kf_write_all(commit->journal_fd, commit->changes.data, commit->changes.size);
    return code ? code : flush_if_durable(commit, commit->journal_fd);
}

/* A replaced file keeps its mode and, if permitted, its group and owner. */
static int inherit_metadata(const kf_commit *commit, const char *name, const char *staged_name)
{
    struct stat old_stat;
    if (fstatat(commit->output_fd, name, &old_stat, 0) != 0)
        return 0;
    if (S_ISDIR(old_stat.st_mode))
        return EISDIR;
    fchmodat(commit->staging_fd, staged_name, old_stat.st_mode & ACCESSPERMS, 0);
    if (fchownat(commit->staging_fd, staged_name, old_stat.st_uid, old_stat.st_gid, 0) != 0)
        (void)!fchownat(commit->staging_fd, staged_name, (uid_t)-1, old_stat.st_gid, 0);
    return 0;
}

static int rename_file(int old_fd, const char *old_name, int new_fd, const char *new_name)
{
    return renameat(old_fd, old_name, new_fd, new_name) == 0 ? 0 : errno;
}

static int ignore_enoent(int code)
{
    return code == ENOENT ? 0 : code;
}

/* Without `keep_backup`, one atomic rename replaces the old file. */
static int apply_change(const kf_commit *commit, const char *change, bool keep_backup)
{
    kf_digest buffer;
    const char *name = change + 1;
    const char *staged_name = kf_get_staged_name(name, &buffer);
    int code = inherit_metadata(commit, name, staged_name);
    if (!code && keep_backup)
        code = ignore_enoent(rename_file(commit->output_fd, name, commit->backup_fd, staged_name));
    if (!code && *change == KF_CHANGE_WRITE)
        code = rename_file(commit->staging_fd, staged_name, commit->output_fd, name);
    return code;
}

/* Async-signal-safe, because it runs in the forked child of a multithreaded process. */
static int apply_changes(const kf_commit *commit)
{
    KF_FOR_EACH_CHANGE (change, commit->changes) {
        const int code = apply_change(commit, change, true);
        if (code)
            return code;
    }
    return clear_journal(commit);
}

/* Multiple renames are not atomic, so a child in its own session applies them. If the parent is
 * killed, the child finishes; if the child is killed, the parent rolls back. If both are killed,
 * the next run rolls back from the journal. */
static int apply_in_child(const kf_commit *commit)
{
    const pid_t child = fork();
    if (child < 0)
        return apply_changes(commit);
    if (child == 0) {
        setsid();
        _exit(apply_changes(commit));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return errno;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

int kf_commit_apply(const kf_commit *commit)
{
    const char *first = kf_changes_get_next(commit->changes, nullptr);
    if (kf_changes_are_atomic(commit->changes))
        return first ? apply_change(commit, first, false) : 0;
    int code = write_journal(commit);
    if (!code)
        code = apply_in_child(commit);
    if (code)
        kf_commit_roll_back(commit);
    return code;
}

static int roll_back_change(const kf_commit *commit, const char *change)
{
    kf_digest buffer;
    const char *name = change + 1;
    const char *staged_name = kf_get_staged_name(name, &buffer);
    const bool was_written =
        *change == KF_CHANGE_WRITE && faccessat(commit->staging_fd, staged_name, F_OK, 0) != 0;
    const int code =
        was_written
            ? ignore_enoent(rename_file(commit->output_fd, name, commit->staging_fd, staged_name))
            : 0;
    return code ? code
                : ignore_enoent(
                      rename_file(commit->backup_fd, staged_name, commit->output_fd, name));
}

int kf_commit_roll_back(const kf_commit *commit)
{
    int first_error = 0;
    KF_FOR_EACH_CHANGE (change, commit->changes) {
        const int code = roll_back_change(commit, change);
        first_error = first_error ? first_error : code;
    }
    return first_error || ftruncate(commit->journal_fd, 0) == 0 ? first_error : errno;
}
