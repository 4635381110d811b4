/* libkfade in a host application's GL context. CTest runs this for GL 2.1, 3.3 core and the
 * driver's highest version. */
#include "suite.h"

#include "gl/gl.h"
#include "render/context.h"
#include "util/module.h"

#include <math.h>

#define GL(name) ((__typeof__(gl##name) *)module->load("gl" #name))

enum { SIDE = 16, SCENE_LEVEL = 200 };

static const kf_context_module *module;
static kf_context *context;
static bool is_core;
static int version;

static void open_context(void)
{
    kf_error err;
    is_core = g_getenv("TEST_CORE_PROFILE");
    module = kf_module_load("context", &err);
    context =
        module ? module->create(is_core ? KF_PROFILE_CORE : KF_PROFILE_COMPATIBILITY) : nullptr;
    if (!context || !module->make_current(context))
        g_error("no GL context");
    const char *text = (const char *)GL(GetString)(GL_VERSION);
    const char *requested_version = g_getenv("MESA_GL_VERSION_OVERRIDE");
    version = (text[0] - '0') * 10 + text[2] - '0';
    CHECK(!requested_version || g_str_has_prefix(text, requested_version));
    CHECK(is_core == (strstr(text, "Core") != nullptr));

    static const GLenum formats[] = { GL_RGBA8, GL_DEPTH24_STENCIL8 };
    static const GLenum attachments[] = { GL_COLOR_ATTACHMENT0, GL_DEPTH_STENCIL_ATTACHMENT };
    GLuint name = 0;
    GL(GenFramebuffers)(1, &name);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, name);
    for (int i = 0; i < 2; i++) {
        GL(GenRenderbuffers)(1, &name);
        GL(BindRenderbuffer)(GL_RENDERBUFFER, name);
        GL(RenderbufferStorage)(GL_RENDERBUFFER, formats[i], SIDE, SIDE);
        GL(FramebufferRenderbuffer)(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, name);
    }
    GL(Viewport)(0, 0, SIDE, SIDE);
    GL(ClearColor)(SCENE_LEVEL / 255.0F, SCENE_LEVEL / 255.0F, SCENE_LEVEL / 255.0F, 1);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
}

static void close_context(kfade *fade)
{
    kfade_destroy(fade);
    CHECK_EQUAL(GL(GetError)(), GL_NO_ERROR);
    module->release_current(context);
    module->destroy(context);
}

static void check_every_pixel(double red, double green, double blue)
{
    GLubyte pixels[SIDE * SIDE * 4];
    GL(ReadPixels)(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    const double expected[4] = { red, green, blue, 255 };
    double max_error = 0;
    for (int i = 0; i < SIDE * SIDE * 4; i++)
        max_error = fmax(max_error, fabs(pixels[i] - expected[i % 4]));
    CHECK_NEAR(max_error, 0, 1);
}

static void test_fade_in_finishes_after_five_seconds(void)
{
    open_context();
    kfade *fade = kfade_create(module->load);
    CHECK(!kfade_draw(fade, 1) && kfade_finished(fade));
    kfade_fade_in(fade);
    CHECK(kfade_opacity(fade) == 1 && !kfade_finished(fade) && kfade_draw(fade, 1));
    check_every_pixel(SCENE_LEVEL * 0.2, SCENE_LEVEL * 0.2, SCENE_LEVEL * 0.2);
    for (int frame = 1; frame < 240; frame++)
        CHECK(kfade_draw(fade, 1.0 / 60));
    CHECK(!kfade_draw(fade, 1.0 / 60) && kfade_finished(fade) && kfade_opacity(fade) == 0);
    close_context(fade);
}

static void test_fade_out_stays_opaque_until_cleared(void)
{
    open_context();
    kfade *fade = kfade_create(module->load);
    kfade_set_length(fade, 2);
    kfade_set_ease(fade, KFADE_EASE_IN);
    kfade_fade_out(fade);
    CHECK(!kfade_draw(fade, 0) && kfade_draw(fade, 1));
    CHECK_NEAR(kfade_opacity(fade), 0.25, 1e-6);
    CHECK(kfade_draw(fade, 9) && kfade_finished(fade) && kfade_draw(fade, 9));
    check_every_pixel(0, 0, 0);
    kfade_dim(fade);
    CHECK(kfade_draw(fade, 9));
    CHECK_NEAR(kfade_opacity(fade), 0.8, 1e-6);
    kfade_clear(fade);
    CHECK(!kfade_draw(fade, 0));
    close_context(fade);
}

static void test_opacity_stays_in_range_for_any_timestep_or_length(void)
{
    static const double edge_values[] = { NAN, -1, 0, -INFINITY, 1e-300, 0.3, 1e300, INFINITY };
    open_context();
    kfade *fade = kfade_create(module->load);
    kfade_fade_out(fade);
    CHECK(!kfade_draw(fade, NAN) && !kfade_draw(fade, -1) && !kfade_finished(fade));
    for (int iteration = 0; iteration < 2000; iteration++) {
        if (random_in(0, 3) == 0)
            (random_in(0, 1) ? kfade_fade_in : kfade_fade_out)(fade);
        kfade_set_ease(fade, (kfade_ease)random_in(0, 3));
        kfade_set_length(fade, edge_values[random_in(0, G_N_ELEMENTS(edge_values) - 1)]);
        kfade_draw(fade, edge_values[random_in(0, G_N_ELEMENTS(edge_values) - 1)]);
        CHECK(kfade_opacity(fade) >= 0 && kfade_opacity(fade) <= 1);
    }
    close_context(fade);
}

static void bind_host_objects(void)
{
    static const char *const sources[] = { "void main() { gl_Position = vec4(9.0); }",
                                           "void main() { discard; }" };
    const GLuint program = GL(CreateProgram)();
    for (int i = 0; i < 2; i++) {
        const GLuint shader = GL(CreateShader)(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        const char *const parts[] = { is_core ? "#version 150\n" : "", sources[i] };
        GL(ShaderSource)(shader, 2, parts, nullptr);
        GL(CompileShader)(shader);
        GL(AttachShader)(program, shader);
    }
    GL(LinkProgram)(program);
    GL(UseProgram)(program);
    GLuint names[2];
    if (version >= 30) {
        GL(GenVertexArrays)(1, names);
        GL(BindVertexArray)(names[0]);
    }
    GL(GenTextures)(1, names);
    GL(ActiveTexture)(GL_TEXTURE2);
    GL(BindTexture)(GL_TEXTURE_2D, names[0]);
    GL(GenBuffers)(2, names);
    GL(BindBuffer)(GL_ARRAY_BUFFER, names[0]);
    GL(VertexAttribPointer)(0, 3, GL_SHORT, GL_TRUE, 20, nullptr);
    GL(BindBuffer)(GL_ARRAY_BUFFER, names[1]);
}

static void set_conflicting_gl_state(void)
{
    static const GLenum capabilities[] = { GL_DEPTH_TEST,    GL_STENCIL_TEST,   GL_CULL_FACE,
                                           GL_SCISSOR_TEST,  GL_COLOR_LOGIC_OP, GL_CLIP_DISTANCE0,
                                           GL_POLYGON_SMOOTH };
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
        GL(Enable)(capabilities[i]);
    GL(DepthFunc)(GL_NEVER);
    GL(StencilFunc)(GL_NEVER, 0, 0);
    GL(CullFace)(GL_FRONT_AND_BACK);
    GL(Scissor)(1, 1, 2, 2);
    GL(LogicOp)(GL_CLEAR);
    GL(ColorMask)(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    GL(PolygonMode)(is_core ? GL_FRONT_AND_BACK : GL_FRONT, GL_LINE);
    GL(BlendFuncSeparate)(GL_DST_COLOR, GL_ONE, GL_ZERO, GL_SRC_ALPHA);
    GL(BlendEquationSeparate)(GL_MAX, GL_FUNC_SUBTRACT);
    GL(BlendColor)(0.1F, 0.2F, 0.3F, 0.4F);
    bind_host_objects();
    if (version >= 30) {
        GL(Enable)(GL_RASTERIZER_DISCARD);
        GL(Enablei)(GL_BLEND, 1);
    }
    if (is_core)
        return;
    static const GLenum legacy_capabilities[] = { GL_LIGHTING, GL_FOG, GL_TEXTURE_2D, GL_ALPHA_TEST,
                                                  GL_POLYGON_STIPPLE };
    for (size_t i = 0; i < G_N_ELEMENTS(legacy_capabilities); i++)
        GL(Enable)(legacy_capabilities[i]);
    GL(AlphaFunc)(GL_NEVER, 0);
    GL(PolygonStipple)((const GLubyte[128]){ 0 });
    GL(Scalef)(0, 0, 0);
    GL(EnableClientState)(GL_VERTEX_ARRAY);
}

/* Returns all readable GL state, by querying every enum below ENUM_LIMIT. */
static GArray *snapshot_gl_state(void)
{
    /* Mesa 22 crashes on a query of GL_DEVICE_LUID_EXT, which is just above ENUM_LIMIT. */
    enum { ENUM_LIMIT = 0x9590, MAX_VALUES = 512, STORED_VALUE_COUNT = 16 };
    GArray *state = g_array_new(FALSE, TRUE, sizeof(GLdouble[STORED_VALUE_COUNT]));
    for (GLenum name = 0; name < ENUM_LIMIT; name++) {
        GLdouble values[MAX_VALUES] = { 0 };
        GLint attribute[4] = { 0 };
        if (name != GL_TIMESTAMP)
            GL(GetDoublev)(name, values);
        GL(GetVertexAttribiv)(0, name, attribute);
        if (GL(GetError)() == GL_NO_ERROR || attribute[0])
            values[STORED_VALUE_COUNT - 1] += attribute[0];
        if (version >= 30 && name == GL_BLEND)
            values[1] = GL(IsEnabledi)(GL_BLEND, 1);
        g_array_append_vals(state, values, 1);
    }
    GL(GetError)();
    return state;
}

static void test_draw_overrides_and_restores_host_gl_state(void)
{
    open_context();
    set_conflicting_gl_state();
    CHECK_EQUAL(GL(GetError)(), GL_NO_ERROR);
    g_autoptr(GArray) before = snapshot_gl_state();
    kfade *fade = kfade_create(module->load);
    kfade_set_color(fade, 1, 0.5F, 0);
    kfade_dim(fade);
    CHECK(kfade_draw(fade, 0));
    CHECK_EQUAL(GL(GetError)(), GL_NO_ERROR);
    g_autoptr(GArray) after = snapshot_gl_state();
    const size_t element_size = g_array_get_element_size(before);
    for (size_t name = 0; name < before->len; name++) {
        if (memcmp(before->data + name * element_size, after->data + name * element_size,
                   element_size) != 0)
            CHECK_THAT(false, "GL state 0x%04zx changed", name);
    }
    check_every_pixel(SCENE_LEVEL * 0.2 + 204, SCENE_LEVEL * 0.2 + 102, SCENE_LEVEL * 0.2);
    close_context(fade);
}

static kfade_proc load_null_function(const char *)
{
    return nullptr;
}

static void test_create_fails_without_gl_functions(void)
{
    CHECK(!kfade_create(nullptr) && !kfade_create(load_null_function));
}

TESTS(TEST(test_fade_in_finishes_after_five_seconds),
      TEST(test_fade_out_stays_opaque_until_cleared),
      TEST(test_opacity_stays_in_range_for_any_timestep_or_length),
      TEST(test_draw_overrides_and_restores_host_gl_state),
      TEST(test_create_fails_without_gl_functions));
