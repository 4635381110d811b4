#include "decode/image/heif_module.h"

#include "decode/image/bitstream_module.h"
#include "decode/image/decoder_resources.h"
#include "decode/image/heif_boxes.h"
#include "image/composite.h"
#include "util/module.h"

#include <libheif/heif.h>
#include <pthread.h>

typedef struct heif_file {
    GBytes *file;
    struct heif_context *context;
    struct heif_image_handle *handle;
    struct heif_image *decoded;
} heif_file;

static void release_reader(heif_file *reader)
{
    if (reader->decoded)
        heif_image_release(reader->decoded);
    if (reader->handle)
        heif_image_handle_release(reader->handle);
    if (reader->context)
        heif_context_free(reader->context);
    g_bytes_unref(reader->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(heif_file, release_reader)

static void load_plugins(void)
{
    heif_init(nullptr);
}

static struct heif_error open_reader(heif_file *reader, GBytes *file)
{
    static pthread_once_t init_once = PTHREAD_ONCE_INIT;
    pthread_once(&init_once, load_plugins);
    reader->file = kf_heif_patch_references(file);
    reader->context = heif_context_alloc();
    const struct heif_error error = heif_context_read_from_memory_without_copy(
        reader->context, g_bytes_get_data(reader->file, nullptr), g_bytes_get_size(reader->file),
        nullptr);
    return error.code ? error
                      : heif_context_get_primary_image_handle(reader->context, &reader->handle);
}

/* libheif reports a missing codec plugin like a corrupt file. */
static bool check_decoder(GBytes *file, const char *name, kf_error *err)
{
    g_autoptr(GBytes) av1 = kf_heif_find_property(file, "av1C");
    g_autoptr(GBytes) hevc = kf_heif_find_property(file, "hvcC");
    if (!(av1 || hevc) ||
        heif_have_decoder_for_format(av1 ? heif_compression_AV1 : heif_compression_HEVC))
        return true;
    return kf_fail(err, KF_ERR_OUTPUT,
                   "%s: libheif has no decoder for %s; install libheif-plugin-%s", name,
                   av1 ? "AVIF" : "HEIC", av1 ? "dav1d" : "libde265");
}

static bool check_heif_error(struct heif_error error, const char *name, kf_size size, kf_error *err)
{
    if (!error.code)
        return true;
    if (error.code == heif_error_Memory_allocation_error &&
        error.subcode != heif_suberror_Security_limit_exceeded)
        return kf_fail_memory(err);
    const char *cause =
        error.subcode == heif_suberror_End_of_data ? KF_TRUNCATED_MESSAGE : error.message;
    g_autofree char *first_line = g_strndup(cause, strcspn(cause, "\n"));
    return kf_check_decoder_resources(name, size, err) &&
           kf_fail_corrupt_image(err, name, KF_IMAGE_FORMAT_HEIF, first_line);
}

static kf_cicp read_nclx(const heif_file *reader)
{
    struct heif_color_profile_nclx *nclx = nullptr;
    if (heif_image_handle_get_nclx_color_profile(reader->handle, &nclx).code)
        return (kf_cicp){ KF_CICP_UNSPECIFIED, KF_CICP_UNSPECIFIED };
    const kf_cicp cicp = { .primaries = (int)nclx->color_primaries,
                           .transfer = (int)nclx->transfer_characteristics };
    heif_nclx_color_profile_free(nclx);
    return cicp;
}

static bool read_color_space(const heif_file *reader, const char *name, kf_picture_header *header,
                             kf_error *err)
{
    kf_color_space *color = &header->color;
    kf_cicp cicp = read_nclx(reader);
    const size_t size = heif_image_handle_get_raw_color_profile_size(reader->handle);
    if (!size && cicp.transfer == KF_CICP_UNSPECIFIED && header->depth > 8) {
        const kf_bitstream_module *bitstream = kf_module_load("bitstream", err);
        if (!bitstream)
            return false;
        const kf_cicp hdr = bitstream->find_hdr(reader->file);
        cicp = hdr.transfer ? hdr : cicp;
    }
    if (!kf_color_space_from_cicp(cicp, name, color, err))
        return false;
    if (size && !kf_color_space_is_hdr(color)) {
        void *icc = g_malloc0(size);
        heif_image_handle_get_raw_color_profile(reader->handle, icc);
        g_bytes_unref(color->icc);
        color->icc = g_bytes_new_take(icc, size);
    }
    kf_color_space_resolve(color, KF_MODEL_RGB);
    return true;
}

static bool probe_heif(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    g_auto(heif_file) reader = { 0 };
    if (!check_heif_error(open_reader(&reader, file), name, (kf_size){ 0 }, err) ||
        !check_decoder(file, name, err))
        return false;
    header->stored_size = (kf_size){ heif_image_handle_get_width(reader.handle),
                                     heif_image_handle_get_height(reader.handle) };
    header->depth = heif_image_handle_get_luma_bits_per_pixel(reader.handle) > 8 ? 16 : 8;
    header->is_animated = kf_is_heif_sequence(file);
    header->pixel_aspect = kf_heif_get_pixel_aspect(file);
    header->light_levels = kf_heif_get_light_levels(file);
    return read_color_space(&reader, name, header, err);
}

/* For 8-bit output, use a plain shift, which stored golden images depend on. */
static void expand_to_16_bits(const kf_image *image, int bit_depth, bool rescale)
{
    const unsigned max_value = (1U << bit_depth) - 1;
    uint16_t *samples = (uint16_t *)image->planes[0];
    for (size_t i = 0; i < kf_image_get_data_size(image) / sizeof *samples; i++)
        samples[i] = (uint16_t)(rescale ? kf_blend_samples(0, UINT16_MAX,
                                                           MIN(samples[i], max_value), max_value)
                                        : (unsigned)samples[i] << (16 - bit_depth));
}

static bool copy_pixels(const heif_file *reader, kf_pixel_format format, kf_image *image,
                        kf_error *err)
{
    const enum heif_channel channel = heif_channel_interleaved;
    kf_image view = { .size = { heif_image_get_width(reader->decoded, channel),
                                heif_image_get_height(reader->decoded, channel) },
                      .format = format };
    view.planes[0] = heif_image_get_plane(reader->decoded, channel, &view.strides[0]);
    return kf_image_copy(image, &view, err);
}

static bool decode_heif(GBytes *file, const char *name, const kf_picture_header *header,
                        int max_depth, int thread_count, kf_image *image, kf_error *err)
{
    static const enum heif_chroma layouts[2][2] = {
        { heif_chroma_interleaved_RGB, heif_chroma_interleaved_RGBA },
        { heif_chroma_interleaved_RRGGBB_LE, heif_chroma_interleaved_RRGGBBAA_LE },
    };
    const kf_size size = header->stored_size;
    g_auto(heif_file) reader = { 0 };
    /* libheif aborts if it cannot create a thread or allocate memory. */
    if (!kf_check_decoder_resources(name, size, err) ||
        !check_heif_error(open_reader(&reader, file), name, size, err))
        return false;
    heif_context_set_max_decoding_threads(reader.context, thread_count > 1 ? thread_count : 0);
    const bool is_high_bit_depth = header->depth > 8;
    const bool has_alpha = heif_image_handle_has_alpha_channel(reader.handle);
    if (!check_heif_error(heif_decode_image(reader.handle, &reader.decoded, heif_colorspace_RGB,
                                            layouts[is_high_bit_depth][has_alpha], nullptr),
                          name, size, err) ||
        !copy_pixels(&reader, kf_format_rgb(has_alpha ? KF_RGBA : KF_RGB, header->depth), image,
                     err))
        return false;

    if (is_high_bit_depth)
        expand_to_16_bits(image, MIN(heif_image_handle_get_luma_bits_per_pixel(reader.handle), 16),
                          max_depth > 8);
    if (has_alpha && heif_image_handle_is_premultiplied_alpha(reader.handle))
        kf_unpremultiply(image, image);
    return true;
}

static GBytes *read_metadata(GBytes *file, const char *type)
{
    g_auto(heif_file) reader = { 0 };
    heif_item_id id = 0;
    if (open_reader(&reader, file).code ||
        heif_image_handle_get_list_of_metadata_block_IDs(reader.handle, type, &id, 1) < 1)
        return nullptr;
    const size_t size = heif_image_handle_get_metadata_size(reader.handle, id);
    void *data = g_malloc0(size + 1);
    heif_image_handle_get_metadata(reader.handle, id, data);
    return g_bytes_new_take(data, size);
}

KF_MODULE_EXPORT const kf_heif_module kf_module_heif = { .probe = probe_heif,
                                                         .decode = decode_heif,
                                                         .read_metadata = read_metadata };
