#include "decode/image/decoder_resources.h"

#include <pthread.h>
#include <sys/mman.h>

static void *run_empty_thread(void *data)
{
    return data;
}

bool kf_fail_decoder_resources(kf_error *err, const char *name)
{
    return kf_fail(err, KF_ERR_OUTPUT,
                   "%s: not enough memory or threads to decode it; raise the limit "
                   "(ulimit -v, -u) or use fewer jobs",
                   name);
}

bool kf_check_decoder_resources(const char *name, kf_size size, kf_error *err)
{
    constexpr int BYTES_PER_PIXEL = 8;
    constexpr int HEADROOM_SIZE = 32 << 20;
    const size_t allocation_size = kf_size_get_area(size) * BYTES_PER_PIXEL + HEADROOM_SIZE;
    void *memory =
        mmap(nullptr, allocation_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return kf_fail_decoder_resources(err, name);
    munmap(memory, allocation_size);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_empty_thread, nullptr) != 0)
        return kf_fail_decoder_resources(err, name);
    pthread_join(thread, nullptr);
    return true;
}
