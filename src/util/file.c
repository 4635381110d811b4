#include "util/file.h"

#include "util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *kf_get_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* Another process may have set O_NONBLOCK on a shared pipe. */
static bool can_retry(int fd, short event)
{
    return errno == EINTR ||
           (errno == EAGAIN &&
            (poll(&(struct pollfd){ .fd = fd, .events = event }, 1, -1) > 0 || errno == EINTR));
}

static GBytes *read_stream(int fd, const char *name, kf_error *err)
{
    constexpr int READ_BLOCK_SIZE = 1 << 16;
    size_t capacity = 0;
    size_t used = 0;
    char *data = nullptr;
    for (;;) {
        if (used > KF_MAX_STREAM_BYTES) {
            kf_set_error(err, KF_ERR_INPUT, "%s: exceeds 1 GiB for a pipe; save it as a file",
                         name);
            break;
        }
        if (used == capacity) {
            capacity += MAX(capacity / 2, READ_BLOCK_SIZE);
            char *resized = realloc(data, capacity);
            if (!resized) {
                kf_fail_memory(err);
                break;
            }
            data = resized;
        }
        const ssize_t read_size = read(fd, data + used, MIN(capacity - used, READ_BLOCK_SIZE));
        if (read_size == 0)
            return g_bytes_new_with_free_func(data, used, free, data);
        if (read_size > 0) {
            used += (size_t)read_size;
        } else if (!can_retry(fd, POLLIN)) {
            kf_fail_reading(err, name, errno);
            break;
        }
    }
    free(data);
    return nullptr;
}

GBytes *kf_file_read_descriptor(int fd, const char *name, kf_error *err)
{
    struct stat file_stat;
    if (fstat(fd, &file_stat) != 0 || !S_ISREG(file_stat.st_mode))
        return read_stream(fd, name, err);
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(fd, FALSE, nullptr);
    return mapping || kf_fail_reading(err, name, errno) ? g_mapped_file_get_bytes(mapping)
                                                        : nullptr;
}

GBytes *kf_file_read(const char *path, kf_error *err)
{
    if (strcmp(path, "-") == 0)
        return read_stream(STDIN_FILENO, kf_get_input_name(path), err);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        kf_fail_reading(err, path, errno);
        return nullptr;
    }
    GBytes *contents = kf_file_read_descriptor(fd, path, err);
    close(fd);
    return contents;
}

GBytes *kf_file_try_read(const char *path)
{
    kf_error ignored;
    const bool is_regular = strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return is_regular ? kf_file_read(path, &ignored) : nullptr;
}

int kf_write_all(int fd, const void *data, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        const ssize_t written = write(fd, (const char *)data + offset, size - offset);
        if (written >= 0)
            offset += (size_t)written;
        else if (!can_retry(fd, POLLOUT))
            return errno;
    }
    return 0;
}

int kf_file_write(const char *path, const void *data, size_t size)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0)
        return errno;
    const int error_number = kf_write_all(fd, data, size);
    return close(fd) != 0 && !error_number ? errno : error_number;
}
