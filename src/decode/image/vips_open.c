#include "decode/image/vips_open.h"

#include "decode/image/decoder_resources.h"
#include "decode/image/jpeg.h"
#include "decode/image/tiff.h"
#include "util/byte_reader.h"
#include "util/cpu_count.h"

#include <dlfcn.h>
#include <pthread.h>
#include <vips/vector.h>

#define JXL_LOADER "VipsForeignLoadJxlBuffer"

static void ignore_log(const char *, GLogLevelFlags, const char *, void *)
{
}

static void init_vips(void)
{
    g_log_set_handler("VIPS", G_LOG_LEVEL_MASK, ignore_log, nullptr);
    if (vips_init("kfade"))
        return; /* every operation will then fail */
    vips_block_untrusted_set(TRUE);
    vips_cache_set_max(0);
    /* libvips sizes its line caches from this, so no image may use more threads. */
    vips_concurrency_set(kf_get_cpu_count());
    /* The SIMD code is less precise, and its rounding differs between CPUs. */
    vips_vector_set_enabled(FALSE);
    kf_tiff_install_error_handler();
}

static void ensure_vips_initialized(void)
{
    static pthread_once_t init_once = PTHREAD_ONCE_INIT;
    pthread_once(&init_once, init_vips);
}

bool kf_vips_fail(kf_vips_decode_context *decoding, const char *cause)
{
    if (!atomic_exchange(&decoding->has_failed, true) &&
        kf_check_decoder_resources(decoding->name, decoding->size, decoding->err))
        kf_fail_corrupt_image(decoding->err, decoding->name, decoding->image_format, cause);
    return false;
}

VipsImage *kf_vips_wrap(const kf_image *image)
{
    ensure_vips_initialized();
    const bool is_high_bit_depth = image->format.depth > 8;
    AUTO_UNREF VipsImage *untagged = vips_image_new_from_memory(
        image->planes[0], kf_image_get_data_size(image), image->size.width, image->size.height,
        image->format.channel_count, is_high_bit_depth ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
    VipsImage *wrapped = nullptr;
    if (!untagged ||
        vips_copy(untagged, &wrapped, "interpretation",
                  is_high_bit_depth ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB,
                  nullptr))
        return nullptr;
    return wrapped;
}

VipsImage *kf_vips_new_like(VipsImage *other)
{
    AUTO_UNREF VipsImage *image = vips_image_new();
    g_object_set_data_full(G_OBJECT(image), "model", g_object_ref(other), g_object_unref);
    return vips_image_pipelinev(image, VIPS_DEMAND_STYLE_FATSTRIP, other, nullptr)
               ? nullptr
               : g_steal_pointer(&image);
}

/* Shrink-on-load is a box filter, so leave a factor of two for Lanczos. */
static int get_jpeg_shrink_factor(double shrink)
{
    return shrink >= 16 ? 8 : shrink >= 8 ? 4 : shrink >= 4 ? 2 : 1;
}

/* libvips marks this loader untrusted, and Debian builds it as a plugin. So it stays unloaded and
 * blocked until a file needs it. */
static void enable_jxl_loader(void)
{
    Dl_info library;
    if (!g_type_from_name(JXL_LOADER) && dladdr(vips_version_string(), &library)) {
        g_autofree char *directory = g_path_get_dirname(library.dli_fname);
        g_autofree char *path = g_strdup_printf("%s/vips-modules-%d.%d/vips-jxl.so", directory,
                                                vips_version(0), vips_version(1));
        void *plugin = dlopen(path, RTLD_LAZY);
        const char *(*initialize)(void *module) = nullptr; /* a GModuleCheckInit */
        *(void **)&initialize = plugin ? dlsym(plugin, "g_module_check_init") : nullptr;
        if (initialize)
            initialize(nullptr);
    }
    vips_operation_block_set(JXL_LOADER, FALSE);
}

static bool check_jxl_loader(const char *name, kf_error *err)
{
    static pthread_once_t enable_once = PTHREAD_ONCE_INIT;
    pthread_once(&enable_once, enable_jxl_loader);
    return g_type_from_name(JXL_LOADER) ||
           kf_fail(err, KF_ERR_OUTPUT,
                   "%s: this libvips has no JPEG XL loader; install its jxl plugin", name);
}

static VipsImage *open_file(kf_vips_decode_context *decoding, double shrink)
{
    ensure_vips_initialized();
    size_t size = 0;
    void *data = (void *)g_bytes_get_data(decoding->file, &size);
#define LOAD_OPTIONS "access", VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_ERROR, nullptr
    VipsImage *image = nullptr;
    switch (decoding->image_format) {
    case KF_IMAGE_FORMAT_JPEG:
        vips_jpegload_buffer(data, size, &image, "shrink", get_jpeg_shrink_factor(shrink),
                             LOAD_OPTIONS);
        break;
    case KF_IMAGE_FORMAT_WEBP:
        vips_webpload_buffer(data, size, &image, "scale", shrink >= 4 ? 2 / shrink : 1,
                             LOAD_OPTIONS);
        break;
    case KF_IMAGE_FORMAT_TIFF:
        image = kf_tiff_decode_tiled_planes(decoding->file);
        if (!image)
            vips_tiffload_buffer(data, size, &image, LOAD_OPTIONS);
        break;
    case KF_IMAGE_FORMAT_JXL:
        if (!check_jxl_loader(decoding->name, decoding->err)) {
            decoding->has_failed = true;
            return nullptr;
        }
        vips_jxlload_buffer(data, size, &image, LOAD_OPTIONS);
        break;
    default:
        vips_gifload_buffer(data, size, &image, LOAD_OPTIONS);
    }
#undef LOAD_OPTIONS
    if (!image)
        kf_vips_fail(decoding, "its header cannot be read");
    return image;
}

static int forward_region(VipsRegion *region, void *sequence, void *, void *data, gboolean *)
{
    const VipsRect *area = &region->valid;
    const unsigned tiff_error_count = kf_tiff_get_error_count();
    if (vips_region_prepare(sequence, area) == 0 && kf_tiff_get_error_count() == tiff_error_count)
        return vips_region_region(region, sequence, area, area->left, area->top);
    kf_vips_fail(data, "its pixels cannot be decoded");
    return -1;
}

static VipsImage *wrap_with_error_check(kf_vips_decode_context *decoding, VipsImage *loaded)
{
    AUTO_UNREF VipsImage *image = kf_vips_new_like(loaded);
    if (!image ||
        vips_image_generate(image, vips_start_one, forward_region, vips_stop_one, loaded, decoding))
        return nullptr;
    return g_steal_pointer(&image);
}

VipsImage *kf_vips_open(kf_vips_decode_context *decoding, double shrink)
{
    AUTO_UNREF VipsImage *loaded = open_file(decoding, shrink);
    if (!loaded)
        return nullptr;
    return decoding->image_format == KF_IMAGE_FORMAT_JPEG
               ? kf_jpeg_open_stream(decoding, loaded, get_jpeg_shrink_factor(shrink))
               : wrap_with_error_check(decoding, loaded);
}

static void read_color_space(const VipsImage *image, kf_color_space *color)
{
    const void *data = nullptr;
    size_t size = 0;
    if (vips_image_get_typeof(image, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &data, &size) == 0)
        color->icc = g_bytes_new(data, size);
    kf_color_space_resolve(color, image->Type == VIPS_INTERPRETATION_CMYK ? KF_MODEL_CMYK
                                  : image->Bands >= KF_RGB                ? KF_MODEL_RGB
                                                                          : KF_MODEL_GREY);
}

static bool check_sample_format(const char *name, const VipsImage *image, kf_error *err)
{
    if (image->BandFmt == VIPS_FORMAT_UCHAR || image->BandFmt == VIPS_FORMAT_USHORT ||
        image->Type == VIPS_INTERPRETATION_LABS)
        return true;
    return kf_fail(err, KF_ERR_INPUT,
                   "%s: unsupported sample format (%s); export it with 8 or 16 bits", name,
                   vips_enum_nick(VIPS_TYPE_BAND_FORMAT, image->BandFmt));
}

static double get_gif_pixel_aspect(GBytes *file)
{
    constexpr int ASPECT_OFFSET = 12;
    return read_le(file, ASPECT_OFFSET, 1) ? (read_le(file, ASPECT_OFFSET, 1) + 15) / 64.0 : 0;
}

bool kf_vips_probe(GBytes *file, const char *name, kf_picture_header *header, kf_error *err)
{
    ensure_vips_initialized();
    if (header->image_format == KF_IMAGE_FORMAT_TIFF && !kf_tiff_probe(file, name, header, err))
        return false;
    kf_vips_decode_context decoding = {
        .name = name, .file = file, .image_format = header->image_format, .err = err
    };
    AUTO_UNREF VipsImage *image = open_file(&decoding, 1);
    if (!image || !kf_check_input_size(name, image->Xsize, image->Ysize, err) ||
        !check_sample_format(name, image, err))
        return false;
    header->stored_size = (kf_size){ image->Xsize, image->Ysize };
    header->orientation = vips_image_get_orientation(image);
    header->is_animated = vips_image_get_n_pages(image) > 1;
    if (header->image_format == KF_IMAGE_FORMAT_JXL && image->BandFmt == VIPS_FORMAT_USHORT)
        header->depth = 16;
    if (header->image_format == KF_IMAGE_FORMAT_GIF)
        header->pixel_aspect = get_gif_pixel_aspect(file);
    read_color_space(image, &header->color);
    return header->image_format != KF_IMAGE_FORMAT_JPEG || kf_jpeg_probe(file, name, header, err);
}
