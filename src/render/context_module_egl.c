/* Replaces context_module_osmesa.c for Mesa versions without OSMesa. */
#include "render/context.h"
#include "util/module.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdlib.h>

struct kf_context {
    EGLDisplay display;
    EGLContext egl;
};

static void destroy_context(kf_context *context)
{
    if (context->egl)
        eglDestroyContext(context->display, context->egl);
    free(context);
}

static kf_context *create_context(kf_profile profile)
{
    static const EGLint core_attributes[] = { EGL_CONTEXT_MAJOR_VERSION, 3,
                                              EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE };
    kf_context *context = calloc(1, sizeof *context);
    if (!context)
        return nullptr;
    context->display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    if (eglInitialize(context->display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API))
        context->egl = eglCreateContext(context->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                        profile == KF_PROFILE_CORE ? core_attributes : nullptr);
    if (context->egl)
        return context;
    destroy_context(context);
    return nullptr;
}

static bool make_current(kf_context *context)
{
    /* The bound API is per-thread state. */
    return eglBindAPI(EGL_OPENGL_API) &&
           eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->egl);
}

static void release_current(kf_context *context)
{
    eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglReleaseThread();
}

KF_MODULE_EXPORT const kf_context_module kf_module_context = {
    .name = "EGL",
    .load = eglGetProcAddress,
    .create = create_context,
    .make_current = make_current,
    .release_current = release_current,
    .destroy = destroy_context,
};
