/* The "context" module: an offscreen GL context, from OSMesa or from EGL. */
#pragma once

#include "libkfade/kfade.h"

typedef struct kf_context kf_context;

typedef enum kf_profile { KF_PROFILE_COMPATIBILITY, KF_PROFILE_CORE } kf_profile;

typedef struct kf_context_module {
    const char *name;
    kfade_loader load;
    /* The context has no usable default framebuffer. Returns nullptr on failure. */
    kf_context *(*create)(kf_profile profile);
    /* The context may be current on any thread, but on only one at a time. */
    bool (*make_current)(kf_context *context);
    void (*release_current)(kf_context *context);
    void (*destroy)(kf_context *context);
} kf_context_module;
