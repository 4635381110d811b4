/* LD_PRELOAD library that appends each fdatasync and rename to the file FLUSH_TRACE, as "flush
 * PATH" or "rename NEW_PATH". fdatasync fails with EIO if the path contains FLUSH_FAIL. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns whether the path of `fd` contains FLUSH_FAIL. */
static bool trace_call(const char *call, int fd, const char *name)
{
    char link[PATH_MAX];
    char path[PATH_MAX] = "";
    const char *trace_path = getenv("FLUSH_TRACE");
    const int trace = trace_path ? open(trace_path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    if (trace < 0 || snprintf(link, sizeof link, "/proc/self/fd/%d", fd) < 0 ||
        readlink(link, path, sizeof path - 1) < 0)
        abort();
    dprintf(trace, "%s %s%s%s\n", call, path, *name ? "/" : "", name);
    close(trace);
    const char *failure_pattern = getenv("FLUSH_FAIL");
    return failure_pattern && strstr(path, failure_pattern);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
[[gnu::visibility("default")]] int fdatasync(int fd)
{
    if (!trace_call("flush", fd, ""))
        return (int)syscall(SYS_fdatasync, fd);
    errno = EIO;
    return -1;
}

[[gnu::visibility("default")]] int renameat(int old_directory, const char *old_name,
                                            int new_directory, const char *new_name)
{
    if (syscall(SYS_renameat2, old_directory, old_name, new_directory, new_name, 0) != 0)
        return -1;
    trace_call("rename", new_directory, new_name);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
