/* WebPAnimEncoder is single-threaded and buffers the whole file, so each frame is encoded as a
 * still and this file writes the container. */
#include "encode/animation/animation_codec.h"
#include "encode/animation/histogram.h"
#include "format/png/chunks.h"
#include "util/module.h"

#include <webp/encode.h>

constexpr int MACROBLOCK_SIZE = 16;
constexpr int CHUNK_HEADER_SIZE = 8;
constexpr int RIFF_HEADER_SIZE = 12;
constexpr int VP8X_SIZE = 10;
constexpr int ANIM_SIZE = 6;
constexpr int ANMF_SIZE = 16;
constexpr int VP8X_ANIMATION = 0x02;
constexpr int VP8X_XMP = 0x04;
constexpr int VP8X_ALPHA = 0x10;
constexpr int ANMF_NO_BLEND = 0x02;

/* WebPConfig's method (0 to 6) and quality. In lossless mode, quality is compression effort. */
typedef struct webp_preset {
    int method;
    float quality;
} webp_preset;

/* A static frame is stored once and displayed longest; with few colours, lossless is small. */
static bool is_frame_lossless(const kf_image_encoder_options *options, const kf_image *frame,
                              bool is_static)
{
    return options->quality == KF_QUALITY_HIGH || (is_static && kf_fits_palette(frame));
}

/* True if an opaque block is within half a block of (x, y). */
static bool is_near_opaque_block(const kf_image *image, int x, int y)
{
    constexpr int RADIUS = MACROBLOCK_SIZE / 2;
    const uint32_t *above = kf_get_rgba_row(image, MAX(y - RADIUS, 0));
    const uint32_t *below = kf_get_rgba_row(image, MIN(y + RADIUS, image->size.height - 1));
    const int left = MAX(x - RADIUS, 0);
    const int right = MIN(x + RADIUS, image->size.width - 1);
    return (above[left] | above[right] | below[left] | below[right]) & KF_ALPHA_MASK;
}

/* Decoders interpolate chroma across block edges, so the border of a transparent area keeps its
 * colours. */
static void zero_transparent_interior(const kf_subframe *subframe)
{
    for (int y = 0; subframe->rect.use_blending && y < subframe->rect.size.height; y++) {
        uint32_t *pixels = kf_get_rgba_row(&subframe->image, y);
        for (int x = 0; x < subframe->rect.size.width; x++) {
            if (!(pixels[x] & KF_ALPHA_MASK) && !is_near_opaque_block(&subframe->image, x, y))
                pixels[x] = 0;
        }
    }
}

static int append_output(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    g_byte_array_append(picture->custom_ptr, data, (guint)size);
    return true;
}

/* Keeps only the image data chunks. */
static void strip_headers(GByteArray *still)
{
    const bool is_extended = memcmp(still->data + RIFF_HEADER_SIZE, "VP8X", 4) == 0;
    g_byte_array_remove_range(still, 0,
                              RIFF_HEADER_SIZE + (is_extended ? CHUNK_HEADER_SIZE + VP8X_SIZE : 0));
}

static bool encode_still(const kf_subframe *subframe, webp_preset preset, GByteArray *out,
                         kf_error *err)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return kf_fail(err, KF_ERR_OUTPUT, "libwebp: ABI version mismatch; reinstall kfade");
    config.lossless = subframe->is_lossless;
    config.exact =
        subframe->is_lossless || subframe->rect.use_blending; /* preserves RGB at alpha 0 */
    config.method = preset.method;
    config.quality = preset.quality;
    g_byte_array_set_size(out, 0);
    picture.use_argb = subframe->is_lossless;
    picture.width = subframe->rect.size.width;
    picture.height = subframe->rect.size.height;
    picture.writer = append_output;
    picture.custom_ptr = out;
    const bool ok =
        WebPPictureImportRGBA(&picture, subframe->image.planes[0], subframe->image.strides[0]) &&
        WebPEncode(&config, &picture);
    const WebPEncodingError error_code = picture.error_code;
    WebPPictureFree(&picture);
    if (ok) {
        strip_headers(out);
        return true;
    }
    if (error_code == VP8_ENC_ERROR_PARTITION0_OVERFLOW ||
        error_code == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return kf_fail(err, KF_ERR_OUTPUT,
                       "a frame has more detail than lossy WebP can hold; lower --size, or give "
                       "--quality high");
    return kf_fail_memory(err);
}

static bool encode_lossless(const kf_subframe *subframe, GByteArray *out, kf_error *err)
{
    kf_subframe lossless = *subframe;
    lossless.is_lossless = true;
    kf_subframe_zero_transparent(&lossless);
    return encode_still(&lossless, (webp_preset){ .method = 1, .quality = 20 }, out, err);
}

/* True of a gentle gradient. Lossy WebP would tint its bands, and lossless WebP stores it cheaply.
 */
static bool has_wide_bands(const kf_image *image)
{
    constexpr size_t MIN_PIXELS_PER_CORNER = 12;
    size_t corner_count = 0;
    for (int y = 1; y < image->size.height; y++) {
        const uint32_t *above = kf_get_rgba_row(image, y - 1);
        const uint32_t *pixels = kf_get_rgba_row(image, y);
        for (int x = 1; x < image->size.width; x++)
            corner_count += (pixels[x] != pixels[x - 1]) & (pixels[x] != above[x]);
    }
    return corner_count * MIN_PIXELS_PER_CORNER < kf_size_get_area(image->size);
}

static size_t count_opaque_blocks(const kf_image *image)
{
    size_t count = 0;
    for (int y = 0; y < image->size.height; y += MACROBLOCK_SIZE) {
        for (int x = 0; x < image->size.width; x += MACROBLOCK_SIZE)
            count += (kf_get_rgba_row(image, y)[x] & KF_ALPHA_MASK) != 0;
    }
    return count;
}

static bool encode_subframe(void *, const kf_image_encoder_options *options,
                            const kf_subframe *subframe, GByteArray *out, kf_error *err)
{
    constexpr int SMOOTH_BLOCK_BYTES = 4;
    static const webp_preset static_frame = { .method = 4, .quality = 90 };
    static const webp_preset draft = { .method = 0, .quality = 65 };
    static const webp_preset normal = { .method = 0, .quality = 80 };
    static const webp_preset smooth = { .method = 0, .quality = 96 };
    if (subframe->is_lossless)
        return encode_lossless(subframe, out, err);
    zero_transparent_interior(subframe);
    if (options->quality == KF_QUALITY_DRAFT)
        return encode_still(subframe, draft, out, err);
    if (!encode_still(subframe, subframe->is_static ? static_frame : normal, out, err))
        return false;
    if (out->len >= SMOOTH_BLOCK_BYTES * count_opaque_blocks(&subframe->image))
        return true;
    /* So small a frame is dark or smooth: blocking is visible, and higher quality is cheap. */
    return has_wide_bands(&subframe->image) ? encode_lossless(subframe, out, err)
                                            : encode_still(subframe, smooth, out, err);
}

static void write_chunk_header(FILE *file, const char type[4], int64_t size)
{
    kf_write_bytes(file, type, 4);
    kf_write_little_endian(file, size, 4);
}

static void write_dimensions(FILE *file, kf_size size)
{
    kf_write_little_endian(file, size.width - 1, 3);
    kf_write_little_endian(file, size.height - 1, 3);
}

static void write_header(FILE *file, const kf_animation_header *header)
{
    write_chunk_header(file, "RIFF", header->file_size - CHUNK_HEADER_SIZE);
    kf_write_bytes(file, "WEBP", 4);
    write_chunk_header(file, "VP8X", VP8X_SIZE);
    kf_write_little_endian(file, VP8X_ANIMATION | VP8X_XMP | VP8X_ALPHA, 4);
    write_dimensions(file, header->size);
    write_chunk_header(file, "ANIM", ANIM_SIZE);
    kf_write_little_endian(file, 0, ANIM_SIZE); /* transparent background, infinite loop */
}

static void write_packet(FILE *file, const kf_animation_packet *packet, uint32_t, uint32_t delay)
{
    const kf_subframe_rect *rect = &packet->rect;
    write_chunk_header(file, "ANMF", ANMF_SIZE + (int64_t)packet->data->len);
    kf_write_little_endian(file, rect->x / 2, 3);
    kf_write_little_endian(file, rect->y / 2, 3);
    write_dimensions(file, rect->size);
    kf_write_little_endian(file, delay, 3);
    kf_write_little_endian(file, rect->use_blending ? 0 : ANMF_NO_BLEND, 1);
    kf_write_bytes(file, packet->data->data, packet->data->len);
}

static void write_trailer(FILE *file)
{
    static const char xmp[] =
        "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        "<rdf:Description rdf:about='' xmlns:xmp='http://ns.adobe.com/xap/1.0/'"
        " xmp:CreatorTool='" KF_PNG_SOFTWARE "'/></rdf:RDF>";
    write_chunk_header(file, "XMP ", sizeof xmp - 1);
    kf_write_bytes(file, xmp, sizeof xmp / 2 * 2); /* chunks are padded to an even length */
}

KF_MODULE_EXPORT const kf_animation_codec kf_module_webp = { .block_size = MACROBLOCK_SIZE,
                                                             .is_lossless = is_frame_lossless,
                                                             .encode = encode_subframe,
                                                             .write_header = write_header,
                                                             .write_packet = write_packet,
                                                             .write_trailer = write_trailer };
