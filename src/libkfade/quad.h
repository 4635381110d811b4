/* Draws a blended full-viewport quad. Sets the GL state that it needs and does not restore it. */
#pragma once

#include "gl/gl.h"

typedef struct kf_quad {
    kf_gl gl;
    GLuint vertex_buffer, vertex_array, program;
    GLint color_uniform;
} kf_quad;

/* Preserves GL state. Release *quad even after a failure. */
bool kf_quad_init(kf_quad *quad, kf_gl_loader load);
void kf_quad_release(kf_quad *quad);

/* Blends `color` into all four channels of the viewport. */
void kf_quad_draw(const kf_quad *quad, const float color[4], float opacity);
