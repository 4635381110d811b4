/* Saves the host's GL state before the overlay is drawn, and restores it afterwards. */
#pragma once

#include "gl/gl.h"

constexpr int KF_MAX_DISABLED_CAPS = 48;
constexpr int KF_MAX_DRAW_BUFFERS = 16;

typedef struct kf_host_state {
    GLenum disabled_caps[KF_MAX_DISABLED_CAPS];
    int disabled_cap_count;
    bool scissor_enabled, blend_enabled;
    kf_gl_blend_state blend;
    GLfloat blend_color[4];
    GLboolean color_masks[KF_MAX_DRAW_BUFFERS][4];
    GLuint draw_buffer_count;
    GLint polygon_modes[2];
    GLint program, vertex_array, array_buffer;
} kf_host_state;

/* Saves all state that kf_quad_draw changes, and disables capabilities that would affect it. */
void kf_host_state_suspend(kf_host_state *state, const kf_gl *gl);
void kf_host_state_restore(const kf_host_state *state, const kf_gl *gl);
