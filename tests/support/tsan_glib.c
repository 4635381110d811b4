/* GLib builds its mutexes on futexes, which ThreadSanitizer cannot see. These wrappers tell it what
 * each lock orders, so that it can check the callbacks that libvips makes from its threads. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define EXPORT __attribute__((visibility("default")))

static struct {
    typeof(g_mutex_lock) *lock, *unlock;
    typeof(g_cond_wait) *wait;
    typeof(g_cond_wait_until) *wait_until;
} glib;

__attribute__((constructor)) static void resolve_glib_functions(void)
{
    *(void **)&glib.lock = dlsym(RTLD_NEXT, "g_mutex_lock");
    *(void **)&glib.unlock = dlsym(RTLD_NEXT, "g_mutex_unlock");
    *(void **)&glib.wait = dlsym(RTLD_NEXT, "g_cond_wait");
    *(void **)&glib.wait_until = dlsym(RTLD_NEXT, "g_cond_wait_until");
}

EXPORT void g_mutex_lock(GMutex *mutex)
{
    glib.lock(mutex);
    __tsan_acquire(mutex);
}

EXPORT void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    glib.unlock(mutex);
}

EXPORT void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    glib.wait(cond, mutex);
    __tsan_acquire(mutex);
}

EXPORT gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    const gboolean is_signalled = glib.wait_until(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return is_signalled;
}
