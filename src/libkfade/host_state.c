#include "libkfade/host_state.h"

#include <stddef.h>

constexpr int MAX_CLIP_PLANES = 32;

/* Lighting, texturing and fog are omitted: the overlay's shaders override them. */
static const struct {
    GLenum name;
    int min_version;
    bool is_fixed_function;
} conflicting_caps[] = {
    { GL_DEPTH_TEST, 10, false },      { GL_STENCIL_TEST, 10, false },
    { GL_CULL_FACE, 10, false },       { GL_COLOR_LOGIC_OP, 11, false },
    { GL_POLYGON_SMOOTH, 10, false },  { GL_SAMPLE_ALPHA_TO_COVERAGE, 13, false },
    { GL_SAMPLE_COVERAGE, 13, false }, { GL_RASTERIZER_DISCARD, 30, false },
    { GL_SAMPLE_MASK, 32, false },     { GL_ALPHA_TEST, 10, true },
    { GL_POLYGON_STIPPLE, 10, true },
};
static_assert(sizeof conflicting_caps / sizeof *conflicting_caps + MAX_CLIP_PLANES <
                  KF_MAX_DISABLED_CAPS,
              "disabled_caps is too small");

static void disable_cap(kf_host_state *state, const kf_gl *gl, GLenum name)
{
    if (gl->IsEnabled(name)) {
        gl->Disable(name);
        state->disabled_caps[state->disabled_cap_count++] = name;
    }
}

/* From GL `indexed_min_version`, the host may set this capability per draw buffer or viewport. */
static void set_cap_at_index_zero(const kf_gl *gl, GLenum name, int indexed_min_version,
                                  bool enabled)
{
    if (gl->version >= indexed_min_version)
        (enabled ? gl->Enablei : gl->Disablei)(name, 0);
    else
        (enabled ? gl->Enable : gl->Disable)(name);
}

static void suspend_caps(kf_host_state *state, const kf_gl *gl)
{
    for (size_t i = 0; i < sizeof conflicting_caps / sizeof *conflicting_caps; i++) {
        if (gl->version >= conflicting_caps[i].min_version &&
            !(gl->is_core && conflicting_caps[i].is_fixed_function))
            disable_cap(state, gl, conflicting_caps[i].name);
    }
    const GLint plane_count = kf_gl_get_integer(gl, GL_MAX_CLIP_DISTANCES);
    for (GLint i = 0; i < plane_count && i < MAX_CLIP_PLANES; i++)
        disable_cap(state, gl, GL_CLIP_DISTANCE0 + (GLenum)i);
    if (gl->has_srgb_write)
        disable_cap(state, gl, GL_FRAMEBUFFER_SRGB);
    state->scissor_enabled = gl->IsEnabled(GL_SCISSOR_TEST);
    set_cap_at_index_zero(gl, GL_SCISSOR_TEST, 41, false);
}

/* The overlay writes the first draw buffer only. */
static void suspend_color_masks(kf_host_state *state, const kf_gl *gl)
{
    if (gl->version < 30) {
        gl->GetBooleanv(GL_COLOR_WRITEMASK, state->color_masks[0]);
        gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        return;
    }
    const GLuint buffer_count = (GLuint)kf_gl_get_integer(gl, GL_MAX_DRAW_BUFFERS);
    state->draw_buffer_count =
        buffer_count < KF_MAX_DRAW_BUFFERS ? buffer_count : KF_MAX_DRAW_BUFFERS;
    for (GLuint i = 0; i < state->draw_buffer_count; i++) {
        gl->GetBooleani_v(GL_COLOR_WRITEMASK, i, state->color_masks[i]);
        gl->ColorMaski(i, i == 0, i == 0, i == 0, i == 0);
    }
}

void kf_host_state_suspend(kf_host_state *state, const kf_gl *gl)
{
    *state = (kf_host_state){
        .blend_enabled = gl->IsEnabled(GL_BLEND),
        .blend = { .rgb_equation = (GLenum)kf_gl_get_integer(gl, GL_BLEND_EQUATION_RGB),
                   .alpha_equation = (GLenum)kf_gl_get_integer(gl, GL_BLEND_EQUATION_ALPHA),
                   .rgb_source = (GLenum)kf_gl_get_integer(gl, GL_BLEND_SRC_RGB),
                   .rgb_destination = (GLenum)kf_gl_get_integer(gl, GL_BLEND_DST_RGB),
                   .alpha_source = (GLenum)kf_gl_get_integer(gl, GL_BLEND_SRC_ALPHA),
                   .alpha_destination = (GLenum)kf_gl_get_integer(gl, GL_BLEND_DST_ALPHA) },
        .program = kf_gl_get_integer(gl, GL_CURRENT_PROGRAM),
        .array_buffer = kf_gl_get_integer(gl, GL_ARRAY_BUFFER_BINDING),
    };
    gl->GetFloatv(GL_BLEND_COLOR, state->blend_color);
    if (gl->version >= 30)
        state->vertex_array = kf_gl_get_integer(gl, GL_VERTEX_ARRAY_BINDING);
    else
        gl->PushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    gl->GetIntegerv(GL_POLYGON_MODE, state->polygon_modes);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    suspend_caps(state, gl);
    suspend_color_masks(state, gl);
}

void kf_host_state_restore(const kf_host_state *state, const kf_gl *gl)
{
    const GLboolean(*masks)[4] = state->color_masks;
    for (GLuint i = 0; i < state->draw_buffer_count; i++)
        gl->ColorMaski(i, masks[i][0], masks[i][1], masks[i][2], masks[i][3]);
    if (gl->version >= 30) {
        gl->BindVertexArray((GLuint)state->vertex_array);
    } else {
        gl->ColorMask(masks[0][0], masks[0][1], masks[0][2], masks[0][3]);
        gl->PopClientAttrib();
    }
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)state->array_buffer);
    gl->UseProgram((GLuint)state->program);

    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_modes[0]);
    if (!gl->is_core)
        gl->PolygonMode(GL_BACK, (GLenum)state->polygon_modes[1]);

    const GLfloat *color = state->blend_color;
    gl->BlendColor(color[0], color[1], color[2], color[3]);
    kf_gl_set_blend(gl, &state->blend);
    set_cap_at_index_zero(gl, GL_BLEND, 30, state->blend_enabled);
    set_cap_at_index_zero(gl, GL_SCISSOR_TEST, 41, state->scissor_enabled);
    for (int i = 0; i < state->disabled_cap_count; i++)
        gl->Enable(state->disabled_caps[i]);
}
