/* libkfade: a fade to or from a colour, drawn over a finished OpenGL scene. See kfade(3). */
#ifndef KFADE_H
#define KFADE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define KFADE_API __attribute__((visibility("default")))
#else
#define KFADE_API
#endif

typedef struct kfade kfade;

/* The signature of glfwGetProcAddress and eglGetProcAddress. Cast other loaders to it. */
typedef void (*kfade_proc)(void);
typedef kfade_proc (*kfade_loader)(const char *name);

typedef enum kfade_ease {
    KFADE_EASE_LINEAR, /* p */
    KFADE_EASE_IN,     /* p^2 */
    KFADE_EASE_OUT,    /* 1 - (1 - p)^2 */
    KFADE_EASE_SMOOTH  /* 3p^2 - 2p^3 */
} kfade_ease;

/* Create, draw and destroy require the same GL context, 2.1 or later, to be current. Defaults:
 * opacity 0, black, linear, 5 seconds. Returns NULL if there is no usable context. */
KFADE_API kfade *kfade_create(kfade_loader load);
KFADE_API void kfade_destroy(kfade *fade);

/* Each of these four calls cancels the previous one. */
KFADE_API void kfade_fade_in(kfade *fade);  /* opacity 1 to 0 */
KFADE_API void kfade_fade_out(kfade *fade); /* opacity 0 to 1, then stays at 1 */
KFADE_API void kfade_dim(kfade *fade);      /* constant opacity 0.8 */
KFADE_API void kfade_clear(kfade *fade);    /* constant opacity 0 */

/* Components range from 0 to 1. */
KFADE_API void kfade_set_color(kfade *fade, float red, float green, float blue);
/* A running fade keeps its progress. Unless seconds > 0, the fade ends at the next draw. */
KFADE_API void kfade_set_length(kfade *fade, double seconds);
KFADE_API void kfade_set_ease(kfade *fade, kfade_ease ease);

/* From 0 (transparent) to 1 (opaque). */
KFADE_API float kfade_opacity(const kfade *fade);
/* True unless a fade in or out is in progress. */
KFADE_API bool kfade_finished(const kfade *fade);

/* Advances by elapsed_seconds (negative or NaN counts as 0), draws over the viewport and restores
 * the GL state. Returns true if anything was drawn. */
KFADE_API bool kfade_draw(kfade *fade, double elapsed_seconds);

#ifdef __cplusplus
}
#endif

#endif
