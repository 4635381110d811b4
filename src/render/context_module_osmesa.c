#include "gl/mesa_leaks.h"
#include "render/context.h"
#include "util/module.h"

#include <GL/osmesa.h>
#include <stdlib.h>

struct kf_context {
    OSMesaContext osmesa;
    GLubyte pixel[4]; /* OSMesa requires a framebuffer; frames go to an FBO */
};

static void destroy_context(kf_context *context)
{
    if (context->osmesa)
        OSMesaDestroyContext(context->osmesa);
    free(context);
}

static kf_context *create_context(kf_profile profile)
{
    static const int core_attributes[] = { OSMESA_PROFILE,
                                           OSMESA_CORE_PROFILE,
                                           OSMESA_CONTEXT_MAJOR_VERSION,
                                           3,
                                           OSMESA_CONTEXT_MINOR_VERSION,
                                           3,
                                           0 };
    kf_context *context = calloc(1, sizeof *context);
    if (!context)
        return nullptr;
    /* OSMesa leaks 480 bytes for each context. */
    KF_IGNORE_LEAKS(context->osmesa = profile == KF_PROFILE_CORE
                                          ? OSMesaCreateContextAttribs(core_attributes, nullptr)
                                          : OSMesaCreateContextExt(OSMESA_RGBA, 0, 0, 0, nullptr));
    if (context->osmesa)
        return context;
    destroy_context(context);
    return nullptr;
}

static bool make_current(kf_context *context)
{
    return OSMesaMakeCurrent(context->osmesa, context->pixel, GL_UNSIGNED_BYTE, 1, 1);
}

static void release_current(kf_context *)
{
    OSMesaMakeCurrent(nullptr, nullptr, GL_UNSIGNED_BYTE, 0, 0);
}

KF_MODULE_EXPORT const kf_context_module kf_module_context = {
    .name = "OSMesa",
    .load = OSMesaGetProcAddress,
    .create = create_context,
    .make_current = make_current,
    .release_current = release_current,
    .destroy = destroy_context,
};
