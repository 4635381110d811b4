/* LD_PRELOAD library that disables zimg's SIMD code. */
#include <dlfcn.h>
#include <zimg.h>

__attribute__((visibility("default"))) void
zimg_graph_builder_params_default(zimg_graph_builder_params *ptr, unsigned version)
{
    void (*real)(zimg_graph_builder_params *, unsigned) = nullptr;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    real(ptr, version);
    ptr->cpu_type = ZIMG_CPU_NONE;
}
