#include "image/convert.h"

#include <glib.h>
#include <zimg.h>

enum { SRC, DST };

static inline __attribute__((always_inline)) void shuffle_row(uint8_t *restrict pixels,
                                                              uint8_t *const rows[KF_MAX_PLANES],
                                                              size_t width, size_t channels,
                                                              size_t sample_size, bool to_planes)
{
    uint8_t *restrict const planes[KF_MAX_PLANES] = { rows[0], rows[1], rows[2], rows[3] };
    for (size_t x = 0; x < width; x++) {
#pragma GCC unroll 4
        for (size_t c = 0; c < channels; c++) {
            uint8_t *interleaved_sample = pixels + (x * channels + c) * sample_size;
            uint8_t *planar_sample = planes[c] + x * sample_size;
            memcpy(to_planes ? planar_sample : interleaved_sample,
                   to_planes ? interleaved_sample : planar_sample, sample_size);
        }
    }
}

/* Copies samples between an image and its planar buffer. Constant arguments allow vectorisation. */
static inline __attribute__((always_inline)) void
shuffle_image(const kf_image *image, const kf_image *planar, bool to_planes)
{
    if (kf_format_is_planar(image->format)) {
        kf_image_copy_pixels(to_planes ? planar : image, to_planes ? image : planar);
        return;
    }
    const size_t width = (size_t)image->size.width;
    for (int y = 0; y < image->size.height; y++) {
        uint8_t *pixels = kf_image_get_row(image, 0, y);
        uint8_t *rows[KF_MAX_PLANES];
        for (int c = 0; c < KF_MAX_PLANES; c++)
            rows[c] = kf_image_get_row(planar, MIN(c, image->format.channel_count - 1), y);
        switch (kf_image_get_pixel_step(image)) {
        case KF_RGB:
            shuffle_row(pixels, rows, width, KF_RGB, 1, to_planes);
            break;
        case KF_RGBA:
            shuffle_row(pixels, rows, width, KF_RGBA, 1, to_planes);
            break;
        case 2 * KF_RGB:
            shuffle_row(pixels, rows, width, KF_RGB, 2, to_planes);
            break;
        default:
            shuffle_row(pixels, rows, width, KF_RGBA, 2, to_planes);
        }
    }
}

#ifdef __x86_64__
/* Baseline x86-64 has no byte shuffle instruction. */
__attribute__((target("avx2"))) static void shuffle_avx2(const kf_image *image,
                                                         const kf_image *planar, bool to_planes)
{
    if (to_planes)
        shuffle_image(image, planar, true);
    else
        shuffle_image(image, planar, false);
}
#endif

static inline
    __attribute__((always_inline)) void shuffle_samples(const kf_image *image,
                                                        const kf_image *planar, bool to_planes)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        shuffle_avx2(image, planar, to_planes);
        return;
    }
#endif
    shuffle_image(image, planar, to_planes);
}

/* Returns the size rounded up to whole chroma samples. */
static kf_size get_chroma_aligned_size(const kf_image *image)
{
    const kf_size even = kf_size_round_up_to_even(image->size);
    return (kf_size){ image->format.layout >= KF_YUV422 ? even.width : image->size.width,
                      image->format.layout == KF_YUV420 ? even.height : image->size.height };
}

static bool is_zimg_compatible(const kf_image *image)
{
    constexpr int ALIGNMENT = 32;
    bool is_compatible = kf_format_is_planar(image->format) &&
                         kf_size_equal(get_chroma_aligned_size(image), image->size);
    for (int i = 0; is_compatible && i < kf_format_get_plane_count(image->format); i++)
        is_compatible =
            (uintptr_t)image->planes[i] % ALIGNMENT == 0 && image->strides[i] % ALIGNMENT == 0;
    return is_compatible;
}

/* Returns `image` if zimg can use it directly, else `planar`, allocated to match. */
static const kf_image *get_zimg_image(const kf_image *image, kf_image *planar, kf_error *err)
{
    if (is_zimg_compatible(image))
        return image;
    kf_pixel_format format = image->format;
    format.layout = MAX(format.layout, KF_PLANAR_RGB);
    return kf_image_reserve(planar, get_chroma_aligned_size(image), format, err) ? planar : nullptr;
}

static zimg_image_format get_zimg_format(const kf_image *image)
{
    const kf_pixel_format format = image->format;
    const kf_color_tags tags = format.tags;
    const bool is_wide_gamut =
        tags.primaries >= ZIMG_PRIMARIES_FILM && tags.primaries <= ZIMG_PRIMARIES_ST432_1;
    const bool is_sdr_gamma = !kf_format_is_hdr(format) && tags.transfer != KF_TRANSFER_LINEAR;
    zimg_image_format zimg_format;
    zimg_image_format_default(&zimg_format, ZIMG_API_VERSION);
    zimg_format.width = (unsigned)image->size.width;
    zimg_format.height = (unsigned)image->size.height;
    zimg_format.pixel_type = format.depth == KF_FLOAT_DEPTH ? ZIMG_PIXEL_FLOAT
                             : format.depth > 8             ? ZIMG_PIXEL_WORD
                                                            : ZIMG_PIXEL_BYTE;
    zimg_format.depth = (unsigned)format.depth;
    zimg_format.subsample_w = format.layout >= KF_YUV422;
    zimg_format.subsample_h = format.layout == KF_YUV420;
    zimg_format.color_family = format.layout >= KF_YUV444 ? ZIMG_COLOR_YUV : ZIMG_COLOR_RGB;
    zimg_format.matrix_coefficients = tags.matrix;
    zimg_format.transfer_characteristics = is_sdr_gamma ? KF_TRANSFER_SRGB : tags.transfer;
    zimg_format.color_primaries = is_wide_gamut ? tags.primaries : KF_PRIMARIES_BT709;
    zimg_format.pixel_range = tags.range == KF_FULL_RANGE ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
    zimg_format.chroma_location = tags.chroma_location;
    return zimg_format;
}

static bool fail_conversion(const kf_image *src, kf_error *err)
{
    char cause[256];
    if (zimg_get_last_error(cause, sizeof cause) == ZIMG_ERROR_OUT_OF_MEMORY)
        return kf_fail_memory(err);
    return kf_fail(err, KF_ERR_OUTPUT, "cannot convert %dx%d pixels (%s); try another size",
                   src->size.width, src->size.height, cause);
}

static bool is_full_region(kf_region region, kf_size size)
{
    return region.x == 0 && region.y == 0 && region.width == size.width &&
           region.height == size.height;
}

static bool graph_matches(const kf_converter *converter, const kf_image *src, kf_region region,
                          const kf_image *dst)
{
    const kf_region cached = converter->region;
    return converter->graph && cached.x == region.x && cached.y == region.y &&
           cached.width == region.width && cached.height == region.height &&
           kf_format_equal(converter->formats[SRC], src->format) &&
           kf_format_equal(converter->formats[DST], dst->format) &&
           kf_size_equal(converter->sizes[SRC], src->size) &&
           kf_size_equal(converter->sizes[DST], dst->size);
}

static bool build_graph(kf_converter *converter, const kf_image *src, kf_region region,
                        const kf_image *dst, kf_error *err)
{
    const double reference_white_nits = 203; /* ITU-R BT.2408 */
    if (graph_matches(converter, src, region, dst))
        return true;
    zimg_image_format source = get_zimg_format(src);
    zimg_image_format target = get_zimg_format(dst);
    source.active_region.left = region.x;
    source.active_region.top = region.y;
    source.active_region.width = region.width;
    source.active_region.height = region.height;
    if (dst->format.channel_count == KF_RGBA) {
        /* zimg premultiplies straight alpha. Only scaling needs that, and it would erase the
         * colours that were put under transparent pixels for lossy codecs. */
        const bool is_scaling =
            !is_full_region(region, src->size) || !kf_size_equal(src->size, dst->size);
        target.alpha = is_scaling ? ZIMG_ALPHA_STRAIGHT : ZIMG_ALPHA_PREMULTIPLIED;
        source.alpha = src->format.channel_count == KF_RGBA ? target.alpha : ZIMG_ALPHA_NONE;
    }
    zimg_graph_builder_params params;
    zimg_graph_builder_params_default(&params, ZIMG_API_VERSION);
    params.resample_filter = params.resample_filter_uv = ZIMG_RESIZE_BICUBIC;
    params.filter_param_a = params.filter_param_a_uv = 0; /* Catmull-Rom */
    params.filter_param_b = params.filter_param_b_uv = 0.5;
    params.nominal_peak_luminance = reference_white_nits;
    params.allow_approximate_gamma = true;

    zimg_filter_graph_free(converter->graph);
    converter->graph = zimg_filter_graph_build(&source, &target, &params);
    converter->region = region;
    converter->formats[SRC] = src->format;
    converter->formats[DST] = dst->format;
    converter->sizes[SRC] = src->size;
    converter->sizes[DST] = dst->size;
    return converter->graph || fail_conversion(src, err);
}

static bool run_graph(kf_converter *converter, const kf_image *src, const kf_image *dst,
                      kf_error *err)
{
    size_t scratch_size = 0;
    if (zimg_filter_graph_get_tmp_size(converter->graph, &scratch_size))
        return fail_conversion(src, err);
    if (!kf_buffer_reserve(&converter->scratch, scratch_size, err))
        return false;
    zimg_image_buffer_const source = { .version = ZIMG_API_VERSION };
    zimg_image_buffer target = { .version = ZIMG_API_VERSION };
    for (int i = 0; i < KF_MAX_PLANES; i++) {
        source.plane[i].data = src->planes[i];
        source.plane[i].stride = src->strides[i];
        target.plane[i].data = dst->planes[i];
        target.plane[i].stride = dst->strides[i];
        source.plane[i].mask = target.plane[i].mask = ZIMG_BUFFER_MAX;
    }
    return !zimg_filter_graph_process(converter->graph, &source, &target, converter->scratch.data,
                                      nullptr, nullptr, nullptr, nullptr) ||
           fail_conversion(src, err);
}

void kf_image_replicate_edges(const kf_image *image, kf_size inner)
{
    const kf_image view = kf_image_get_view(image, 0, 0, inner);
    const size_t step = kf_image_get_pixel_step(image);
    for (int i = 0; i < kf_format_get_plane_count(image->format); i++) {
        const kf_size inner_size = kf_image_get_plane_size(&view, i);
        const kf_size outer_size = kf_image_get_plane_size(image, i);
        for (int y = 0; y < inner_size.height && outer_size.width > inner_size.width; y++) {
            uint8_t *end = kf_image_get_row(image, i, y) + (size_t)inner_size.width * step;
            memcpy(end, end - step, step);
        }
        if (outer_size.height > inner_size.height)
            memcpy(kf_image_get_row(image, i, inner_size.height),
                   kf_image_get_row(image, i, inner_size.height - 1),
                   (size_t)outer_size.width * step);
    }
}

bool kf_convert(kf_converter *converter, const kf_image *src, const kf_region *region,
                const kf_image *dst, kf_error *err)
{
    const kf_region src_region =
        region ? *region : (kf_region){ .width = src->size.width, .height = src->size.height };
    if (is_full_region(src_region, src->size) && kf_size_equal(src->size, dst->size) &&
        kf_format_equal(src->format, dst->format)) {
        kf_image_copy_pixels(dst, src);
        return true;
    }
    const kf_image *source = get_zimg_image(src, &converter->planar[SRC], err);
    const kf_image *target = source ? get_zimg_image(dst, &converter->planar[DST], err) : nullptr;
    if (!target || !build_graph(converter, source, src_region, target, err))
        return false;
    if (source != src) {
        shuffle_samples(src, source, true);
        kf_image_replicate_edges(source, src->size);
    }
    if (!run_graph(converter, source, target, err))
        return false;
    if (target != dst)
        shuffle_samples(dst, target, false);
    return true;
}

void kf_converter_release(kf_converter *converter)
{
    zimg_filter_graph_free(converter->graph);
    kf_buffer_release(&converter->scratch);
    kf_image_release(&converter->planar[SRC]);
    kf_image_release(&converter->planar[DST]);
    converter->graph = nullptr;
}

bool kf_convert_once(const kf_image *src, const kf_image *dst, kf_error *err)
{
    kf_converter converter = { 0 };
    const bool ok = kf_convert(&converter, src, nullptr, dst, err);
    kf_converter_release(&converter);
    return ok;
}

/* Fills `image` with the first pixel of `color_sample`, which has the same format. */
static void repeat_pixel(const kf_image *image, const kf_image *color_sample)
{
    const size_t step = kf_image_get_pixel_step(image);
    for (int i = 0; i < kf_format_get_plane_count(image->format); i++) {
        const kf_size plane = kf_image_get_plane_size(image, i);
        for (size_t x = 0; x < (size_t)plane.width; x++)
            memcpy(image->planes[i] + x * step, color_sample->planes[i], step);
        for (int y = 1; y < plane.height; y++)
            memcpy(kf_image_get_row(image, i, y), image->planes[i], (size_t)plane.width * step);
    }
}

bool kf_image_fill(const kf_image *image, const uint8_t rgba[4], kf_error *err)
{
    constexpr int SAMPLE_DIMENSION = 2;
    const kf_pixel_format format = kf_format_rgb(image->format.channel_count, 8);
    uint8_t pixels[SAMPLE_DIMENSION * SAMPLE_DIMENSION * KF_RGBA];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = rgba[i % (size_t)format.channel_count];
    const kf_image color = { .size = { SAMPLE_DIMENSION, SAMPLE_DIMENSION },
                             .format = format,
                             .planes = { pixels },
                             .strides = { SAMPLE_DIMENSION * format.channel_count } };
    kf_image color_sample = { 0 };
    const bool ok = kf_image_reserve(&color_sample, color.size, image->format, err) &&
                    kf_convert_once(&color, &color_sample, err);
    if (ok)
        repeat_pixel(image, &color_sample);
    kf_image_release(&color_sample);
    return ok;
}
