// The exact integer blend, on texels of four 32-bit words. shaders.c defines the macros that select
// the variant, and kf_blend_sample has the same formulas in C.

uniform usampler2D from, to, mask;
flat in uvec4 parameters;
in vec2 tex_coord;
#if NARROWING
in float right_x;
#endif
out uvec4 result;

const uint FULL = (1u << LEVEL_BITS) - 1u;

// Equals (n + FULL / 2) / FULL for n up to FULL squared. s never overflows 2 * LEVEL_BITS bits.
uvec4 divide_by_full(uvec4 n)
{
    uvec4 s = n + (FULL + 1u) / 2u;
    return (s + (s >> LEVEL_BITS)) >> LEVEL_BITS;
}

uvec4 mix_samples(uvec4 a, uvec4 b, uvec4 level)
{
    return divide_by_full(a * (FULL - level) + b * level);
}

#if MASKED
flat in ivec3 mask_parameters;

uvec4 get_level(uvec4 mask_value)
{
    ivec4 level = clamp(mask_parameters.x + mask_parameters.y * ivec4(mask_value), 0, int(FULL));
    return divide_by_full(uvec4(level) * uint(mask_parameters.z));
}
#else
#define get_level(mask_value) parameters.xxxx
#endif

#if HAS_ALPHA
uvec4 weight_a, weight_b, weight;

// Colour is weighted by alpha. SIMD units have no integer division, so the quotient is rounded
// from a float and then corrected.
uvec4 mix_channel(uvec4 a, uvec4 b)
{
    uvec4 n = (a & FULL) * weight_a + (b & FULL) * weight_b + (weight >> 1);
    vec4 half_n = vec4(ivec4(n >> 1)) + 0.25;
    uvec4 q = uvec4(ivec4(half_n * (2.0 / vec4(ivec4(weight))) + 0.5));
    return q + uvec4(ivec4(n - q * weight) >> 31);
}
#endif

#if HAS_ALPHA && INPUT_BITS > 8
// A pixel is two words. The weights are rounded to 16 bits, so that the sums fit a word.
uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    uvec4 level = get_level(m >> 16);
    uvec4 alpha = mix_samples(a.yyww >> 16, b.yyww >> 16, level);
    weight_b = divide_by_full((b.yyww >> 16) * level);
    weight_a = alpha - weight_b;
    weight = max(alpha, 1u);
    uvec4 high = mix_channel(a >> 16, b >> 16);
    return mix_channel(a, b) | uvec4(high.x, alpha.y, high.z, alpha.w) << 16;
}
#elif HAS_ALPHA
// A pixel is one word.
uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    uvec4 level = get_level(m >> 24);
    weight_a = (a >> 24) * (FULL - level);
    weight_b = (b >> 24) * level;
    weight = max(weight_a + weight_b, 1u);
    uvec4 alpha = divide_by_full(weight);
    uvec4 rgb = mix_channel(a, b) | mix_channel(a >> 8, b >> 8) << 8 |
                mix_channel(a >> 16, b >> 16) << 16;
    return rgb * min(alpha, 1u) | alpha << 24;
}
#elif NARROWING
// Returns the mixed 16-bit samples in the top bytes, rounded.
uvec4 mix_half(uvec4 a, uvec4 b, uvec4 m)
{
#if TO_TEXTURE || MASKED
    uvec4 level = get_level(m);
    level += level >> 15;
    return min(a * (65536u - level) + b * level, 255u << 24) + (1u << 23);
#else
    return min(a * parameters.x, parameters.y) + parameters.z;
#endif
}

// Narrows each word's two samples to its top two bytes.
uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    return mix_half(a & FULL, b & FULL, m & FULL) >> 8 & 0xff0000u |
           mix_half(a >> 16, b >> 16, m >> 16) & 0xff000000u;
}
#elif INPUT_BITS > 8
// A word is two samples, which are rounded to OUTPUT_BITS only after mixing.
uvec4 mix_half(uvec4 a, uvec4 b, uvec4 m)
{
    const int SPARE_BITS = INPUT_BITS - OUTPUT_BITS;
    return min(mix_samples(a, b, get_level(m)) + ((1u << SPARE_BITS) >> 1), FULL) >> SPARE_BITS;
}

uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    return mix_half(a & FULL, b & FULL, m & FULL) | mix_half(a >> 16, b >> 16, m >> 16) << 16;
}
#elif MASKED || LEVEL_BITS > 8
#define MIX_BYTE(n) mix_samples(a >> n & 255u, b >> n & 255u, get_level(m >> n & 255u)) << n

uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    return MIX_BYTE(0) | MIX_BYTE(8) | MIX_BYTE(16) | MIX_BYTE(24);
}
#else
// With one 8-bit level for all samples, a word can be mixed as two pairs of bytes.
uvec4 mix_byte_pairs(uvec4 a, uvec4 b)
{
    const uint PAIR = 0x00ff00ffu;
    uvec4 s = (a & PAIR) * (255u - parameters.x) + ((b & PAIR) * parameters.x + 0x00800080u);
    return (s + (s >> 8 & PAIR)) & ~PAIR;
}

uvec4 mix_texels(uvec4 a, uvec4 b, uvec4 m)
{
    return mix_byte_pairs(a, b) >> 8 | mix_byte_pairs(a >> 8, b >> 8);
}
#endif

#if OVERLAY
// A kf_overlay_window: (origin, stride, texels in a block), and (x, width, height).
flat in ivec3 frame_layout, atlas_layout;

// Finds the last row of the window that starts in or before this fragment's texel.
uvec4 sample_and_mix(vec2 coord)
{
    int texel = int(gl_FragCoord.y) * frame_layout.z + int(gl_FragCoord.x);
    int row = min(max(texel * 16 + 15 - frame_layout.x, 0) / frame_layout.y, atlas_layout.z - 1);
    int column = texel - ((frame_layout.x + row * frame_layout.y) >> 4);
    int nearest_column = clamp(column, 0, atlas_layout.y - 1);
    ivec2 position = ivec2(atlas_layout.x + nearest_column, row);
    return mix_texels(texture(from, coord), texelFetch(to, position, 0),
                      texelFetch(mask, position, 0) * uint(column == nearest_column));
}
#else
uvec4 sample_and_mix(vec2 coord)
{
#if TO_TEXTURE
    uvec4 target = texture(to, coord);
#elif PACKED_RGB
    uint x = uint(gl_FragCoord.x), phase = x - (x * 43691u >> 17) * 3u; // x % 3
    uvec4 target = (phase == 0u ? parameters.yzw : phase == 1u ? parameters.zwy
                                                               : parameters.wyz).xyzx;
#else
    uvec4 target = parameters.yzyz;
#endif
#if MASKED
    return mix_texels(texture(from, coord), target, texture(mask, coord));
#else
    return mix_texels(texture(from, coord), target, uvec4(0u));
#endif
}
#endif

void main()
{
#if NARROWING
    // Two adjacent input texels each give half of the fragment's bytes.
    uvec4 left = sample_and_mix(tex_coord), right = sample_and_mix(vec2(right_x, tex_coord.y));
    result = uvec4(left.xz, right.xz) >> 16 | uvec4(left.yw, right.yw);
#else
    result = sample_and_mix(tex_coord);
#endif
}
