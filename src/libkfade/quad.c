#include "libkfade/quad.h"

#include <stddef.h>

static const char vertex_source[] = {
#embed "quad.vert.glsl" suffix(, 0)
};

static const char fragment_source[] = {
#embed "quad.frag.glsl" suffix(, 0)
};

bool kf_quad_init(kf_quad *quad, kf_gl_loader load)
{
    static const GLfloat vertices[] = { -1, -1, 1, -1, -1, 1, 1, 1 };
    *quad = (kf_quad){ 0 };
    const kf_gl *gl = &quad->gl;
    if (!kf_gl_load(&quad->gl, load))
        return false;
    quad->program = kf_gl_link_program(gl, vertex_source, fragment_source);
    if (!quad->program)
        return false;
    quad->color_uniform = gl->GetUniformLocation(quad->program, "color");
    if (gl->version >= 30)
        gl->GenVertexArrays(1, &quad->vertex_array);

    const GLint saved_buffer = kf_gl_get_integer(gl, GL_ARRAY_BUFFER_BINDING);
    gl->GenBuffers(1, &quad->vertex_buffer);
    gl->BindBuffer(GL_ARRAY_BUFFER, quad->vertex_buffer);
    gl->BufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved_buffer);
    return true;
}

void kf_quad_release(kf_quad *quad)
{
    const kf_gl *gl = &quad->gl;
    if (quad->program) {
        gl->DeleteProgram(quad->program);
        gl->DeleteBuffers(1, &quad->vertex_buffer);
    }
    if (quad->vertex_array)
        gl->DeleteVertexArrays(1, &quad->vertex_array);
    *quad = (kf_quad){ 0 };
}

static void set_blend_state(const kf_gl *gl, float opacity)
{
    /* The indexed call does not affect the host's other draw buffers. */
    if (gl->version >= 30)
        gl->Enablei(GL_BLEND, 0);
    else
        gl->Enable(GL_BLEND);
    /* GL_CONSTANT_ALPHA, unlike GL_SRC_ALPHA, keeps an opaque frame opaque. */
    gl->BlendColor(0, 0, 0, opacity);
    kf_gl_set_blend(gl, &(kf_gl_blend_state){ .rgb_equation = GL_FUNC_ADD,
                                              .alpha_equation = GL_FUNC_ADD,
                                              .rgb_source = GL_CONSTANT_ALPHA,
                                              .rgb_destination = GL_ONE_MINUS_CONSTANT_ALPHA,
                                              .alpha_source = GL_CONSTANT_ALPHA,
                                              .alpha_destination = GL_ONE_MINUS_CONSTANT_ALPHA });
}

static void draw_vertices(const kf_quad *quad)
{
    const kf_gl *gl = &quad->gl;
    if (quad->vertex_array)
        gl->BindVertexArray(quad->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, quad->vertex_buffer);
    gl->VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    gl->EnableVertexAttribArray(0);
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void kf_quad_draw(const kf_quad *quad, const float color[4], float opacity)
{
    quad->gl.UseProgram(quad->program);
    quad->gl.Uniform4fv(quad->color_uniform, 1, color);
    set_blend_state(&quad->gl, opacity);
    draw_vertices(quad);
}
