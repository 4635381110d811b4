#include "cli/console/process.h"

#include "util/buffer.h"

#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

/* glibc's dynamic mmap threshold keeps freed frames in each thread's arena, so a long slideshow
 * grows. A fixed one also freezes the trim threshold, which must then cover the small blocks that
 * an encoder allocates again for each frame. */
static void tune_allocator(void)
{
    mallopt(M_MMAP_THRESHOLD, KF_HUGE_PAGE_SIZE);
    mallopt(M_TRIM_THRESHOLD, 4 * KF_HUGE_PAGE_SIZE);
}

/* Some libraries, such as libnuma and fontconfig, print warnings that no API disables. glibc lets
 * a program assign these streams; our own output and sanitizer reports use the descriptors. */
static void discard_library_output(void)
{
    if (g_getenv("KFADE_LIBRARY_LOG"))
        return;
    /* A closed standard descriptor must stay closed, so that writing to it fails. */
    const int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    const int high_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    FILE *stream = high_fd < 0 ? nullptr : fdopen(high_fd, "w");
    if (stream)
        stdout = stderr = stream;
}

void kf_tune_process(void)
{
    tune_allocator();
    discard_library_output();
    /* SVT-AV1 has no API to disable its log. */
    g_setenv("SVT_LOG", "0", TRUE);
    /* Otherwise libvips sets VIPSHOME while other threads read the environment. This value also
     * hides its plugins, which are rarely needed and slow to load. */
    g_setenv("VIPSHOME", "/dev/null", TRUE);
}
