#include "fs/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Containers that share a kernel share its locks, and its boot ID. */
static guint get_host_id(void)
{
    g_autofree char *boot_id = nullptr;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, nullptr, nullptr);
    return g_str_hash(boot_id ? boot_id : g_get_host_name());
}

int kf_lease_create(const char *directory, char **path)
{
    g_autofree char *new_path = g_strdup_printf("%s/run-XXXXXX@%08x", directory, get_host_id());
    const int lease_fd = g_mkstemp_full(new_path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lease_fd < 0)
        return -1;
    flock(lease_fd, LOCK_EX);
    if (access(new_path, F_OK) != 0) {
        close(lease_fd);
        errno = ENOENT;
        return -1;
    }
    *path = g_steal_pointer(&new_path);
    return lease_fd;
}

void kf_lease_renew(int lease_fd)
{
    futimens(lease_fd, nullptr);
}

bool kf_is_lease_name(const char *name)
{
    return g_str_has_prefix(name, "run-") && !strchr(name, '.');
}

/* Lease names from version 1.1 have no host suffix. */
static bool is_from_this_host(const char *path)
{
    g_autofree char *local_suffix = g_strdup_printf("@%08x", get_host_id());
    const char *suffix = strchr(strrchr(path, '/'), '@');
    return !suffix || strcmp(suffix, local_suffix) == 0;
}

static bool is_locked(const char *path)
{
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    const bool is_held = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return is_held;
}

static bool is_modified_since(const char *path, time_t cutoff)
{
    struct stat file_stat;
    return stat(path, &file_stat) == 0 && file_stat.st_mtime > cutoff;
}

static bool has_expired(const char *path, const char *const *directories, int timeout_seconds)
{
    /* Touch the directory to read the file server's clock, which may differ from the local one. */
    g_autofree char *parent_directory = g_path_get_dirname(path);
    struct stat now;
    if (utimensat(AT_FDCWD, parent_directory, nullptr, 0) != 0 || stat(parent_directory, &now) != 0)
        return false;
    const time_t cutoff = now.st_mtime - timeout_seconds;
    for (; *directories; directories++) {
        if (is_modified_since(*directories, cutoff))
            return false;
        g_autoptr(GDir) entries = g_dir_open(*directories, 0, nullptr);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *entry_path = g_build_filename(*directories, name, nullptr);
            if (is_modified_since(entry_path, cutoff))
                return false;
        }
    }
    return !is_modified_since(path, cutoff);
}

int kf_lease_acquire_if_stale(const char *path, const char *const *directories, int timeout_seconds)
{
    const int lease_fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (lease_fd < 0)
        return -1;
    const bool is_held = flock(lease_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* If flock works here, the lock just taken makes is_locked() true. */
    if (!is_held && ((is_from_this_host(path) && is_locked(path)) ||
                     has_expired(path, directories, timeout_seconds)))
        return lease_fd;
    close(lease_fd);
    return -1;
}
