#include "image/composite.h"

#include "image/convert.h"

#include <glib.h>

enum { BYTE_TO_WORD = UINT16_MAX / UINT8_MAX };

static inline void set_sample(uint8_t *row, ptrdiff_t index, bool is_16_bit, unsigned value)
{
    if (is_16_bit)
        ((uint16_t *)row)[index] = (uint16_t)value;
    else
        row[index] = (uint8_t)value;
}

/* Inlined, so that the depths are constants. */
static inline __attribute__((always_inline)) void composite_rows(const kf_image *dst,
                                                                 const kf_image *source,
                                                                 bool blends, bool dst_is_16_bit,
                                                                 bool src_is_16_bit)
{
    const unsigned max_value = dst_is_16_bit ? UINT16_MAX : UINT8_MAX;
    const unsigned gain = dst_is_16_bit && !src_is_16_bit ? BYTE_TO_WORD : 1;
    const ptrdiff_t src_channels = source->format.channel_count;
    const ptrdiff_t dst_channels = dst->format.channel_count;
    const kf_size size = dst->size;
    for (int y = 0; y < size.height; y++) {
        const uint8_t *src = kf_image_get_row(source, 0, y);
        uint8_t *row = kf_image_get_row(dst, 0, y);
        for (ptrdiff_t x = 0; x < size.width; x++) {
            const unsigned alpha =
                src_channels == KF_RGBA
                    ? gain * kf_get_sample(src, x * KF_RGBA + KF_RGB, src_is_16_bit)
                    : max_value;
            for (ptrdiff_t c = 0; c < KF_RGB; c++) {
                const ptrdiff_t index = x * dst_channels + c;
                unsigned value = gain * kf_get_sample(src, x * src_channels + c, src_is_16_bit);
                if (blends && alpha != max_value)
                    value = kf_blend_samples(kf_get_sample(row, index, dst_is_16_bit), value, alpha,
                                             max_value);
                set_sample(row, index, dst_is_16_bit, value);
            }
            if (dst_channels == KF_RGBA)
                set_sample(row, x * KF_RGBA + KF_RGB, dst_is_16_bit, blends ? max_value : alpha);
        }
    }
}

void kf_composite(const kf_image *dst, const kf_image *source, bool blends)
{
    if (!blends && kf_format_equal(dst->format, source->format))
        kf_image_copy_pixels(dst, source);
    else if (dst->format.depth == 8)
        composite_rows(dst, source, blends, false, false);
    else if (source->format.depth == 8)
        composite_rows(dst, source, blends, true, false);
    else
        composite_rows(dst, source, blends, true, true);
}

bool kf_flatten(kf_image *dst, const kf_image *source, const uint8_t rgba[4], kf_error *err)
{
    if (!kf_image_reserve(dst, source->size, kf_format_rgb(KF_RGB, source->format.depth), err) ||
        !kf_image_fill(dst, rgba, err))
        return false;
    kf_composite(dst, source, true);
    return true;
}

/* One channel of a row: its first sample, and the distance between pixels in samples. */
typedef struct channel_row {
    uint8_t *samples;
    ptrdiff_t step;
    bool is_16_bit;
} channel_row;

static channel_row get_channel_row(const kf_image *image, int channel, int y)
{
    const bool is_16_bit = image->format.depth > 8;
    if (kf_format_is_planar(image->format))
        return (channel_row){ kf_image_get_row(image, channel, y), 1, is_16_bit };
    return (channel_row){ kf_image_get_row(image, 0, y) + (channel << is_16_bit), KF_RGBA,
                          is_16_bit };
}

static inline unsigned get_sample_16(channel_row row, ptrdiff_t x)
{
    return kf_get_sample(row.samples, x * row.step, row.is_16_bit) *
           (row.is_16_bit ? 1U : BYTE_TO_WORD);
}

static void scale_by_alpha(const kf_image *dst, const kf_image *src, bool divides)
{
    const unsigned max_value = dst->format.depth > 8 ? UINT16_MAX : UINT8_MAX;
    for (int y = 0; y < src->size.height; y++) {
        const channel_row alphas = get_channel_row(src, KF_RGB, y);
        for (int c = 0; c < KF_RGBA; c++) {
            const channel_row in = get_channel_row(src, c, y);
            const channel_row out = get_channel_row(dst, c, y);
            for (ptrdiff_t x = 0; x < src->size.width; x++) {
                const unsigned value = get_sample_16(in, x);
                const unsigned alpha = c == KF_RGB ? UINT16_MAX : get_sample_16(alphas, x);
                set_sample(out.samples, x * out.step, out.is_16_bit,
                           !divides ? kf_blend_samples(0, value, alpha, UINT16_MAX)
                           : alpha  ? kf_blend_samples(0, max_value, MIN(value, alpha), alpha)
                                    : 0);
            }
        }
    }
}

void kf_premultiply(const kf_image *dst, const kf_image *src)
{
    scale_by_alpha(dst, src, false);
}

void kf_unpremultiply(const kf_image *dst, const kf_image *src)
{
    scale_by_alpha(dst, src, true);
}
