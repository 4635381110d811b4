/* Shaders for the exact integer blend, on 16-byte texels. Fixed-function blending rounds
 * differently in each driver, and is no faster in llvmpipe. */
#pragma once

#include "image/pixel_format.h"

/* Selects a program variant. */
typedef struct kf_blend_mode {
    kf_pixel_format format; /* of the result */
    int input_depth; /* 16 for a high bit depth result, 8 for 8-bit interleaved, else either */
    int full_level;  /* 65535 for 16-bit inputs, 255 for 8-bit RGBA, else either */
    bool to_texture; /* blend with the texture `to` instead of the colour */
    bool is_masked;  /* the texture `mask` gives each sample its own level */
    bool is_overlay; /* `to` and `mask` hold only a window of `from` */
} kf_blend_mode;

/* Whether two texels of each input produce one output texel. */
static inline bool kf_blend_is_narrowing(kf_blend_mode mode)
{
    return mode.input_depth > 8 && mode.format.depth == 8;
}

/* The program draws a strip of four vertices without attributes. Its uniforms are:
 *   rows              the first and end row of `from` and the target, as texture coordinates
 *   overlay_window    with is_overlay, the kf_overlay_window of `to` and `mask`
 *   blend_parameters  the level, then three words of colour samples (a whole number of RGB pixels)
 *   mask_transform    with is_masked, the level is clamp(x + y * mask) * z / full_level
 *
 * Free the returned source with g_free. */
char *kf_build_shader(kf_blend_mode mode, bool is_fragment_shader);

/* The shader's result for one sample of opaque inputs. */
unsigned kf_blend_sample(kf_blend_mode mode, unsigned from, unsigned to, unsigned level);
