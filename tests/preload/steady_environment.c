/* LD_PRELOAD library that exits if setenv is called outside the main thread. setenv reallocates
 * environ, which races with getenv in other threads. */
#include <dlfcn.h>
#include <unistd.h>

enum { EXIT_UNSAFE_SETENV = 98 };

__attribute__((visibility("default"))) int setenv(const char *name, const char *value, int replace);

int setenv(const char *name, const char *value, int replace)
{
    if (gettid() != getpid())
        _exit(EXIT_UNSAFE_SETENV);
    __typeof__(setenv) *next = __extension__(__typeof__(setenv) *) dlsym(RTLD_NEXT, "setenv");
    return next(name, value, replace);
}
