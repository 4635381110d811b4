/* Each frame has a local palette, because a global one would cause banding in a fade. cgif encodes
 * each frame as a still, so that workers run in parallel; this file muxes them. */
#include "encode/animation/remap.h"
#include "format/png/chunks.h"
#include "util/module.h"

#include <cgif.h>

constexpr int HEADER_SIZE = 13;
constexpr int DESCRIPTOR_SIZE = 9; /* image descriptor, excluding its flags */
constexpr int COLOR_RESOLUTION_8_BIT = 0x70;
constexpr int DISPOSE_KEEP = 1 << 2;
constexpr int MAX_COLORS = 1 << 24;

typedef struct gif_encoder {
    kf_histogram histogram, bins;
    kf_buffer scratch, indices;
} gif_encoder;

static void release_encoder(void *self)
{
    gif_encoder *encoder = self;
    kf_buffer_release(&encoder->histogram.memory);
    kf_buffer_release(&encoder->bins.memory);
    kf_buffer_release(&encoder->scratch);
    kf_buffer_release(&encoder->indices);
}

static bool is_frame_lossless(const kf_image_encoder_options *, const kf_image *frame, bool)
{
    return kf_fits_palette(frame);
}

static bool count_opaque_colors(kf_histogram *histogram, const kf_subframe *subframe, kf_error *err)
{
    const kf_size size = subframe->rect.size;
    const size_t max_colors = subframe->is_lossless ? KF_MAX_PALETTE_COLORS : MAX_COLORS;
    if (!kf_histogram_reset(histogram, MIN(kf_size_get_area(size), max_colors), err))
        return false;
    for (int y = 0; y < size.height; y++) {
        const uint32_t *pixels = kf_get_rgba_row(&subframe->image, y);
        for (int x = 0, end = 0; x < size.width; x = end) {
            end = kf_find_run_end(pixels, x, size.width);
            if (pixels[x] & KF_ALPHA_MASK)
                histogram->entries[kf_histogram_find_or_add(histogram, pixels[x])].count +=
                    (uint32_t)(end - x);
        }
    }
    return true;
}

static void make_opaque(const kf_image *image)
{
    for (int y = 0; y < image->size.height; y++) {
        uint32_t *pixels = kf_get_rgba_row(image, y);
        for (int x = 0; x < image->size.width; x++)
            pixels[x] |= KF_ALPHA_MASK;
    }
}

static int append_output(void *out, const uint8_t *data, const size_t size)
{
    g_byte_array_append(out, data, (guint)size);
    return 0;
}

/* Outputs the transparency flag byte, the transparent index byte, and the encoded image starting at
 * the descriptor's flags. */
static bool compress_indices(const kf_palette *palette, bool has_transparency, uint8_t *indices,
                             kf_size size, GByteArray *out, kf_error *err)
{
    uint8_t table[KF_MAX_PALETTE_COLORS][KF_RGB] = { 0 };
    for (int i = 0; i < palette->count; i++)
        memcpy(table[i], &palette->colors[i], KF_RGB);
    CGIF *gif = cgif_newgif(&(CGIF_Config){ .attrFlags = CGIF_ATTR_NO_GLOBAL_TABLE,
                                            .width = (uint16_t)size.width,
                                            .height = (uint16_t)size.height,
                                            .pWriteFn = append_output,
                                            .pContext = out });
    if (!gif)
        return kf_fail_memory(err);
    /* cgif_close also reports a failure of this call. */
    cgif_addframe(gif, &(CGIF_FrameConfig){ .pLocalPalette = table[0],
                                            .pImageData = indices,
                                            .attrFlags = CGIF_FRAME_ATTR_USE_LOCAL_TABLE,
                                            .numLocalPaletteEntries =
                                                (uint16_t)(palette->count + has_transparency) });
    if (cgif_close(gif) != CGIF_OK)
        return kf_fail_memory(err);
    g_byte_array_remove_range(out, 0, HEADER_SIZE + DESCRIPTOR_SIZE - 2);
    out->data[0] = has_transparency;
    out->data[1] = (uint8_t)palette->count;
    g_byte_array_set_size(out, out->len - 1); /* the trailer */
    return true;
}

static bool encode_subframe(void *self, const kf_image_encoder_options *options,
                            const kf_subframe *subframe, GByteArray *out, kf_error *err)
{
    static const kf_palette_options palette_options_by_quality[] = {
        [KF_QUALITY_DRAFT] = { .max_colors = 64, .quality_loss = 15 },
        [KF_QUALITY_NORMAL] = { .max_colors = 112, .quality_loss = 4 },
        [KF_QUALITY_HIGH] = { .max_colors = KF_MAX_PALETTE_COLORS },
    };
    gif_encoder *encoder = self;
    kf_histogram *histogram = &encoder->histogram;
    if (!count_opaque_colors(histogram, subframe, err))
        return false;
    /* Transparency needs a palette entry, which a lossless frame may not have free. */
    const bool has_transparency =
        subframe->rect.use_blending &&
        !(subframe->is_lossless && histogram->count == KF_MAX_PALETTE_COLORS);
    if (has_transparency != subframe->rect.use_blending)
        make_opaque(&subframe->image);
    /* A static frame gets the best palette: it is stored once and displayed longest. */
    const bool needs_best = subframe->is_static || subframe->is_lossless;
    kf_palette_options palette_options =
        palette_options_by_quality[needs_best ? KF_QUALITY_HIGH : options->quality];
    if (!needs_best && kf_is_mostly_smooth(&subframe->image))
        palette_options.max_colors = KF_MAX_PALETTE_COLORS;
    palette_options.max_colors -= has_transparency;
    kf_palette palette;
    return kf_palette_choose(&palette, histogram, palette_options, &encoder->bins, err) &&
           kf_buffer_reserve(&encoder->indices, kf_size_get_area(subframe->rect.size), err) &&
           kf_remap_to_palette(subframe, histogram, &palette, &encoder->scratch,
                               encoder->indices.data, err) &&
           compress_indices(&palette, has_transparency, encoder->indices.data, subframe->rect.size,
                            out, err);
}

static void write_le16_pair(FILE *file, int first, int second)
{
    kf_write_little_endian(file, first, 2);
    kf_write_little_endian(file, second, 2);
}

static void write_header(FILE *file, const kf_animation_header *header)
{
    static const char infinite_loop_extension[] = "!\xff\x0bNETSCAPE2.0\3\1\0\0\0";
    kf_write_bytes(file, "GIF89a", 6);
    write_le16_pair(file, header->size.width, header->size.height);
    kf_write_little_endian(file, COLOR_RESOLUTION_8_BIT, 3); /* no global colour table */
    kf_write_bytes(file, infinite_loop_extension, sizeof infinite_loop_extension - 1);
    kf_write_bytes(file, "!\xfe", 2); /* comment extension */
    kf_write_little_endian(file, sizeof KF_PNG_SOFTWARE - 1, 1);
    kf_write_bytes(file, KF_PNG_SOFTWARE, sizeof KF_PNG_SOFTWARE);
}

static void write_packet(FILE *file, const kf_animation_packet *packet, uint32_t, uint32_t delay)
{
    const uint8_t *data = packet->data->data;
    kf_write_bytes(file, "!\xf9\4", 3);
    kf_write_little_endian(file, DISPOSE_KEEP | data[0], 1);
    kf_write_little_endian(file, delay, 2);
    kf_write_little_endian(file, data[1], 2);
    kf_write_bytes(file, ",", 1);
    write_le16_pair(file, packet->rect.x, packet->rect.y);
    write_le16_pair(file, packet->rect.size.width, packet->rect.size.height);
    kf_write_bytes(file, data + 2, packet->data->len - 2);
}

static void write_trailer(FILE *file)
{
    kf_write_bytes(file, ";", 1);
}

KF_MODULE_EXPORT const kf_animation_codec kf_module_gif = { .block_size = 1,
                                                            .encoder_size = sizeof(gif_encoder),
                                                            .release = release_encoder,
                                                            .is_lossless = is_frame_lossless,
                                                            .encode = encode_subframe,
                                                            .write_header = write_header,
                                                            .write_packet = write_packet,
                                                            .write_trailer = write_trailer };
