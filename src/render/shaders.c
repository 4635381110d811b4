#include "render/shaders.h"

#include "image/image.h"

#include <glib.h>
#include <stdint.h>

static const char vertex_source[] = {
#embed "blend.vert.glsl" suffix(, 0)
};

static const char fragment_source[] = {
#embed "blend.frag.glsl" suffix(, 0)
};

char *kf_build_shader(kf_blend_mode mode, bool is_fragment_shader)
{
    const kf_pixel_format format = mode.format;
    return g_strdup_printf("#define MASKED %d\n#define TO_TEXTURE %d\n#define PACKED_RGB %d\n"
                           "#define HAS_ALPHA %d\n#define INPUT_BITS %d\n#define OUTPUT_BITS %d\n"
                           "#define LEVEL_BITS %d\n#define OVERLAY %d\n#define NARROWING %d\n%s",
                           mode.is_masked, mode.to_texture,
                           !kf_format_is_planar(format) && format.channel_count == KF_RGB,
                           format.channel_count == KF_RGBA, mode.input_depth, format.depth,
                           mode.full_level > UINT8_MAX ? 16 : 8, mode.is_overlay,
                           kf_blend_is_narrowing(mode),
                           is_fragment_shader ? fragment_source : vertex_source);
}

unsigned kf_blend_sample(kf_blend_mode mode, unsigned from, unsigned to, unsigned level)
{
    const unsigned full_level = (unsigned)mode.full_level;
    /* The level is rescaled to 65536ths, because a shift is much faster than a division. */
    if (kf_blend_is_narrowing(mode)) {
        level += level >> 15;
        return (MIN(from * (65536 - level) + to * level, 255U << 24) + (1U << 23)) >> 24;
    }
    const int dropped_bits = mode.input_depth - mode.format.depth;
    return MIN(kf_blend_samples(from, to, level, full_level) + ((1U << dropped_bits) >> 1),
               UINT16_MAX) >>
           dropped_bits;
}
