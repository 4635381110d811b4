#include "cli/console/resource_limits.h"

#include "util/cpu_count.h"

#include <glib.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* Upper bounds for frames up to 1080p. The libraries map about 400 MiB, and an SVT-AV1 encoder,
 * the largest consumer, starts about 90 threads. */
constexpr int64_t BASE_MIB = 512;
constexpr int64_t MIB_PER_CORE = 1024;
constexpr int64_t THREADS_PER_CORE = 128;
constexpr int64_t UNLIMITED = INT64_MAX;

static int64_t get_limit(unsigned resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (int64_t)MIN(limit.rlim_cur, (rlim_t)UNLIMITED)
                                            : UNLIMITED;
}

static int64_t count_user_threads(void)
{
    glob_t tasks = {};
    int64_t count = 0;
    glob("/proc/[0-9]*/task/*", GLOB_NOSORT, nullptr, &tasks);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        struct stat task_stat;
        count += stat(tasks.gl_pathv[i], &task_stat) == 0 && task_stat.st_uid == getuid();
    }
    globfree(&tasks);
    return count;
}

/* RLIMIT_NPROC counts all of a user's threads, and does not apply to root. Scanning /proc is slow,
 * so it is skipped if `requested` threads fit even beside all those of the system. */
static int64_t get_available_threads(int64_t requested)
{
    const int64_t limit = get_limit(RLIMIT_NPROC);
    struct sysinfo system;
    if (getuid() == 0 || (sysinfo(&system) == 0 && limit - system.procs >= requested))
        return UNLIMITED;
    const int64_t available = limit - count_user_threads();
    return MAX(available, 0);
}

/* By default each thread reserves a malloc arena of 64 MiB and a stack of RLIMIT_STACK. */
static void reduce_thread_address_space(void)
{
    constexpr size_t STACK_SIZE = 2 << 20; /* glibc's default if RLIMIT_STACK is unlimited */
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

int kf_check_resource_limits(int *process_count, kf_error *err)
{
    const int core_count = kf_get_cpu_count();
    const int64_t address_limit = get_limit(RLIMIT_AS), data_limit = get_limit(RLIMIT_DATA);
    const int64_t memory_limit = MIN(address_limit, data_limit);
    const int64_t cores_per_process = ((memory_limit >> 20) - BASE_MIB) / MIB_PER_CORE;
    if (cores_per_process < 1) {
        kf_set_error(err, KF_ERR_OUTPUT,
                     "the memory limit is %ld MiB, but a job requires %ld MiB; raise ulimit %s",
                     memory_limit >> 20, BASE_MIB + MIB_PER_CORE,
                     address_limit <= data_limit ? "-v" : "-d");
        return 0;
    }
    const int64_t thread_count =
        get_available_threads(MAX(core_count, *process_count) * THREADS_PER_CORE);
    if (thread_count < THREADS_PER_CORE) {
        kf_set_error(err, KF_ERR_OUTPUT,
                     "the process limit allows %ld more threads, but a job requires %ld; "
                     "raise ulimit -u",
                     thread_count, THREADS_PER_CORE);
        return 0;
    }
    if (memory_limit != UNLIMITED)
        reduce_thread_address_space();
    const int64_t max_cores = thread_count / THREADS_PER_CORE;
    *process_count = (int)MIN(*process_count, max_cores);
    const int64_t cores_within_memory = MIN(cores_per_process, core_count) * MAX(*process_count, 1);
    return (int)MIN(core_count, MIN(cores_within_memory, max_cores));
}
