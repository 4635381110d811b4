/* LD_PRELOAD library that injects a fault into one write, close or rename of a staged file.
 *
 * FAULT_COUNTER names a file that counts these calls across forks. FAULT_AT is the 1-based index of
 * the faulty call. FAULT is "fail", "kill" (the caller), "kill-parent", "kill-both", or "stall",
 * which creates the file "stalled" and blocks until it is removed.
 *
 * With FAULT_LOCAL_LOCKS, every flock succeeds, as on a network file system with host-local locks.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) __extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name)

static atomic_long *counter;
static pid_t main_pid;

__attribute__((constructor)) static void open_counter(void)
{
    const char *path = getenv("FAULT_COUNTER");
    const int fd = path ? open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
    if (fd >= 0 && ftruncate(fd, sizeof *counter) == 0)
        counter = mmap(nullptr, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    main_pid = getpid();
    unsetenv("FAULT_COUNTER"); /* a sanitizer's subprocess would reset the counter */
}

static bool is_staged(int fd)
{
    char link[PATH_MAX];
    char target[PATH_MAX] = "";
    return snprintf(link, sizeof link, "/proc/self/fd/%d", fd) > 0 &&
           readlink(link, target, sizeof target - 1) > 0 && strstr(target, "/.kfade-");
}

static void stall(void)
{
    const int fd = open("stalled", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    syscall(SYS_write, fd, "\n", 1);
    syscall(SYS_close, fd);
    for (int retry_count = 3000; retry_count > 0 && access("stalled", F_OK) == 0; retry_count--)
        usleep(10000);
}

static bool inject_fault(bool is_counted)
{
    const char *fault_index = getenv("FAULT_AT");
    const char *fault = getenv("FAULT");
    if (!counter || !is_counted || !fault_index || !fault ||
        ++*counter != strtol(fault_index, nullptr, 10))
        return false;
    if (strcmp(fault, "kill-parent") == 0 || strcmp(fault, "kill-both") == 0)
        kill(main_pid, SIGKILL);
    if (strcmp(fault, "kill") == 0 || strcmp(fault, "kill-both") == 0)
        kill(getpid(), SIGKILL);
    if (strcmp(fault, "stall") == 0)
        stall();
    errno = ENOSPC;
    return strcmp(fault, "fail") == 0;
}

/* glibc's parameter names are reserved identifiers. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORT ssize_t write(int fd, const void *data, size_t size)
{
    return inject_fault(is_staged(fd)) ? -1 : syscall(SYS_write, fd, data, size);
}

EXPORT ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    return inject_fault(is_staged(fd)) ? -1 : syscall(SYS_pwrite64, fd, data, size, offset);
}

/* A failed close also truncates the file, to simulate lost data. */
EXPORT int close(int fd)
{
    const bool should_fail =
        inject_fault(is_staged(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY);
    if (should_fail && ftruncate(fd, 1) != 0)
        abort();
    const long result = syscall(SYS_close, fd);
    errno = should_fail ? ENOSPC : errno;
    return should_fail ? -1 : (int)result;
}

EXPORT int renameat(int old_directory, const char *old_name, int new_directory,
                    const char *new_name)
{
    return inject_fault(true)
               ? -1
               : (int)syscall(SYS_renameat2, old_directory, old_name, new_directory, new_name, 0);
}

static ssize_t write_stream(void *fd, const char *data, size_t size)
{
    const ssize_t written = write(*(int *)fd, data, size);
    return written < 0 ? 0 : written;
}

static int seek_stream(void *fd, off64_t *offset, int whence)
{
    *offset = lseek(*(int *)fd, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static int close_stream(void *fd)
{
    const int result = close(*(int *)fd);
    free(fd);
    return result;
}

/* stdio's internal calls cannot be interposed, so route a staged file's stream through the write
 * and close above. */
EXPORT FILE *fopen(const char *path, const char *mode)
{
    if (*mode != 'w' || !strstr(path, "/.kfade-"))
        return (NEXT(fopen))(path, mode);
    int *fd = malloc(sizeof *fd);
    if (!fd)
        abort();
    *fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return fopencookie(fd, mode,
                       (cookie_io_functions_t){ nullptr, write_stream, seek_stream, close_stream });
}

EXPORT int flock(int fd, int operation)
{
    return getenv("FAULT_LOCAL_LOCKS") ? 0 : (int)syscall(SYS_flock, fd, operation);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
