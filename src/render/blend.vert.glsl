// shaders.c defines the macros, and shaders.h describes the uniforms. They are passed on as flat
// outputs, because llvmpipe checks a uniform's bounds at every use in a fragment shader.
uniform vec2 rows;
uniform uvec4 blend_parameters;
flat out uvec4 parameters;
out vec2 tex_coord;
#if MASKED
uniform ivec3 mask_transform;
flat out ivec3 mask_parameters;
#endif
#if OVERLAY
uniform ivec3 overlay_window[2];
flat out ivec3 frame_layout, atlas_layout;
#endif
#if NARROWING
uniform float half_texel;
out float right_x;
#endif

void main()
{
    parameters = blend_parameters;
#if MASKED
    mask_parameters = mask_transform;
#endif
    tex_coord = vec2(gl_VertexID & 1, rows[gl_VertexID >> 1]);
#if OVERLAY
    frame_layout = overlay_window[0];
    atlas_layout = overlay_window[1];
#endif
    gl_Position = vec4(tex_coord * 2.0 - 1.0, 0.0, 1.0);
#if NARROWING
    right_x = tex_coord.x + half_texel;
    tex_coord.x -= half_texel;
#if !TO_TEXTURE && !MASKED
    // The terms that are the same for every sample: its weight, a maximum and an offset.
    uint level = parameters.x + (parameters.x >> 15);
    uint color = min((parameters.y & 65535u) * level, 255u << 24);
    parameters.xyz = uvec3(65536u - level, (255u << 24) - color, color + (1u << 23));
#endif
#endif
}
