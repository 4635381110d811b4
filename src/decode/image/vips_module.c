/* Orients, scales and converts an image to sRGB. vips_thumbnail is unsuitable: it skips
 * premultiplication when only one axis is scaled and otherwise premultiplies in 8 bits, and both
 * cause fringes around transparent areas. */
#include "decode/image/decoder_resources.h"
#include "decode/image/vips_open.h"
#include "util/module.h"

/* Each operation replaces *image with its result, and returns false if libvips failed. */
static bool replace_image(VipsImage **image, VipsImage **result, int failed)
{
    if (failed)
        return false;
    g_object_unref(*image);
    *image = *result;
    return true;
}
#define APPLY(operation, image, ...)                                                               \
    replace_image(image, &result, vips_##operation(*(image), &result, __VA_ARGS__))

static bool is_high_bit_depth(const VipsImage *image)
{
    return image->BandFmt == VIPS_FORMAT_USHORT;
}

/* TIFF Lab has a D50 white point, but the libvips conversion assumes D65. */
static bool lab_to_srgb(VipsImage **image, int depth)
{
    static const double bradford[] = { 0.9555766, -0.0230393, 0.0631636,  -0.0282895, 1.0099416,
                                       0.0210077, 0.0122982,  -0.0204830, 1.3299098 };
    AUTO_UNREF VipsImage *to_d65 =
        vips_image_new_matrix_from_array(3, 3, bradford, G_N_ELEMENTS(bradford));
    /* libvips reads 8-bit lightness as the high bits of a 10-bit value. */
    const double gains[] = { (*image)->Coding == VIPS_CODING_LABQ ? 1023 / 1020.0 : 1, 1, 1 };
    const double offsets[KF_RGB] = { 0 };
    VipsArrayDouble *d50 = vips_array_double_newv(3, VIPS_D50_X0, VIPS_D50_Y0, VIPS_D50_Z0);
    VipsImage *result = nullptr;
    const bool ok = to_d65 && APPLY(colourspace, image, VIPS_INTERPRETATION_LAB, nullptr) &&
                    APPLY(extract_band, image, 0, "n", KF_RGB, nullptr) &&
                    APPLY(linear, image, gains, offsets, KF_RGB, nullptr) &&
                    APPLY(Lab2XYZ, image, "temp", d50, nullptr) &&
                    APPLY(recomb, image, to_d65, nullptr) && APPLY(XYZ2scRGB, image, nullptr) &&
                    APPLY(scRGB2sRGB, image, "depth", depth, nullptr);
    vips_area_unref(VIPS_AREA(d50));
    return ok;
}

/* libvips stores Lab's 16-bit alpha as signed samples. */
static bool convert_lab(VipsImage **image, int depth)
{
    if ((*image)->Coding != VIPS_CODING_NONE || (*image)->Bands == KF_RGB)
        return lab_to_srgb(image, depth);
    VipsImage *result = nullptr;
    AUTO_UNREF VipsImage *alpha = g_object_ref(*image);
    return lab_to_srgb(image, depth) && APPLY(extract_band, &alpha, KF_RGB, nullptr) &&
           APPLY(copy, &alpha, "format", VIPS_FORMAT_USHORT, nullptr) &&
           APPLY(cast, &alpha, (*image)->BandFmt, "shift", TRUE, nullptr) &&
           replace_image(image, &result, vips_bandjoin2(*image, alpha, &result, nullptr));
}

/* Converts to grey, RGB or CMYK, with at most one extra band. */
static bool normalize_bands(VipsImage **image, int depth)
{
    VipsImage *result = nullptr;
    const VipsInterpretation space = (*image)->Type;
    if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
        space == VIPS_INTERPRETATION_LABS)
        return convert_lab(image, depth);
    const int max_bands = space == VIPS_INTERPRETATION_CMYK ? 5 : KF_RGBA;
    return (*image)->Bands <= max_bands || APPLY(extract_band, image, 0, "n", max_bands, nullptr);
}

/* Replaces the tags that libvips read with those in `header`. */
static bool set_tags(VipsImage **image, const kf_picture_header *header, int thread_count)
{
    VipsImage *result = nullptr;
    GBytes *icc = header->color.icc;
    if (!APPLY(copy, image, nullptr)) /* metadata may only be modified on a copy */
        return false;
    vips_image_set_int(*image, VIPS_META_CONCURRENCY, MIN(thread_count, vips_concurrency_get()));
    vips_image_set_int(*image, VIPS_META_ORIENTATION, header->orientation);
    vips_image_remove(*image, VIPS_META_ICC_NAME);
    if (icc)
        vips_image_set_blob_copy(*image, VIPS_META_ICC_NAME, g_bytes_get_data(icc, nullptr),
                                 g_bytes_get_size(icc));
    return true;
}

static bool resize_image(VipsImage **image, kf_size size)
{
    VipsImage *result = nullptr;
    const double x_scale = (double)size.width / (*image)->Xsize;
    const double y_scale = (double)size.height / (*image)->Ysize;
    const VipsBandFormat format = (*image)->BandFmt;
    if (size.width == (*image)->Xsize && size.height == (*image)->Ysize)
        return true;
    if (!vips_image_hasalpha(*image))
        return APPLY(resize, image, x_scale, "vscale", y_scale, nullptr);
    const double max_alpha = format == VIPS_FORMAT_USHORT ? UINT16_MAX : UINT8_MAX;
    return APPLY(premultiply, image, "max_alpha", max_alpha, nullptr) &&
           APPLY(resize, image, x_scale, "vscale", y_scale, nullptr) &&
           APPLY(unpremultiply, image, "max_alpha", max_alpha, nullptr) &&
           APPLY(linear1, image, 1, 0.5, nullptr) && APPLY(cast, image, format, nullptr);
}

/* Crops the stored image to `rect`, which is in oriented coordinates. */
static bool crop_image(VipsImage **image, kf_rect rect, int orientation)
{
    const kf_size oriented_size =
        kf_size_apply_orientation((kf_size){ (*image)->Xsize, (*image)->Ysize }, orientation);
    const int flips = (orientation - 1) % 4; /* none, horizontal, both, vertical */
    if (flips == 1 || flips == 2)
        rect.x = oriented_size.width - rect.size.width - rect.x;
    if (flips >= 2)
        rect.y = oriented_size.height - rect.size.height - rect.y;
    const kf_size origin = kf_size_apply_orientation((kf_size){ rect.x, rect.y }, orientation);
    const kf_size size = kf_size_apply_orientation(rect.size, orientation);
    VipsImage *result = nullptr;
    return APPLY(crop, image, origin.width, origin.height, size.width, size.height, nullptr);
}

static bool convert_to_srgb(VipsImage **image, int max_depth)
{
    VipsImage *result = nullptr;
    const bool is_16_bit = is_high_bit_depth(*image);
    const bool is_cmyk = (*image)->Type == VIPS_INTERPRETATION_CMYK;
    if ((*image)->Bands < KF_RGB &&
        !APPLY(colourspace, image, is_16_bit ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB,
               "source_space", is_16_bit ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W,
               nullptr))
        return false;
    if ((is_cmyk || vips_image_get_typeof(*image, VIPS_META_ICC_NAME)) &&
        !APPLY(icc_transform, image, "srgb", "embedded", TRUE, "input_profile",
               is_cmyk ? "cmyk" : "srgb", "intent", VIPS_INTENT_PERCEPTUAL, "depth",
               is_16_bit ? 16 : 8, nullptr))
        return false;
    return !is_16_bit || max_depth > 8 ||
           APPLY(linear1, image, (double)UINT8_MAX / UINT16_MAX, 0.5, "uchar", TRUE, nullptr);
}

static bool apply_orientation(VipsImage **image)
{
    if (vips_image_get_orientation(*image) == 1)
        return true;
    /* Decoders are sequential, and rotation needs random access. */
    AUTO_UNREF VipsImage *buffered = vips_image_copy_memory(*image);
    VipsImage *result = nullptr;
    return buffered && replace_image(image, &result, vips_autorot(buffered, &result, nullptr));
}

static bool write_to_memory(VipsImage *image, const kf_image *out)
{
    AUTO_UNREF VipsImage *memory =
        vips_image_new_from_memory(out->planes[0], kf_image_get_data_size(out), image->Xsize,
                                   image->Ysize, image->Bands, image->BandFmt);
    return memory && vips_image_write(image, memory) == 0;
}

static bool load_image(const kf_vips_input *input, const kf_vips_request *request, kf_image *out,
                       kf_error *err)
{
    const kf_picture_header *header = input->header;
    const kf_size scaled = kf_size_apply_orientation(request->scaled, header->orientation);
    const double shrink = MIN((double)header->stored_size.width / scaled.width,
                              (double)header->stored_size.height / scaled.height);
    kf_vips_decode_context decoding = { .name = input->name,
                                        .file = input->file,
                                        .image_format = header->image_format,
                                        .size = header->stored_size,
                                        .err = err };
    AUTO_UNREF VipsImage *image =
        input->decoded ? kf_vips_wrap(input->decoded) : kf_vips_open(&decoding, shrink);
    if (!image || !normalize_bands(&image, header->depth) ||
        !set_tags(&image, header, request->thread_count) || !resize_image(&image, scaled) ||
        !crop_image(&image, request->crop, header->orientation) ||
        !convert_to_srgb(&image, request->max_depth))
        return kf_vips_fail(&decoding, "its size or colours cannot be converted");
    if (!kf_image_reserve(out, request->crop.size,
                          kf_format_rgb(image->Bands, is_high_bit_depth(image) ? 16 : 8), err))
        return false;
    const bool is_computed = apply_orientation(&image) && write_to_memory(image, out);
    /* After decoding, an operation can fail only for lack of resources. */
    return !decoding.has_failed && (is_computed || kf_fail_decoder_resources(err, input->name));
}

/* The attention strategy often picks a bright corner, but subjects are typically near the centre.
 */
static bool apply_vignette(VipsImage **image)
{
    const int side = (*image)->Xsize;
    AUTO_UNREF VipsImage *weights = vips_image_new_matrix(side, side);
    double *weight = (double *)weights->data;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            const double x = (2.0 * column + 1) / side - 1;
            const double y = (2.0 * row + 1) / side - 1;
            *weight++ = 1 / (1 + x * x + y * y);
        }
    }
    VipsImage *result = nullptr;
    return (!vips_image_hasalpha(*image) || APPLY(flatten, image, nullptr)) &&
           replace_image(image, &result, vips_multiply(*image, weights, &result, nullptr));
}

static bool find_focus(const kf_image *picture, kf_focus *focus, kf_error *err)
{
    constexpr int ANALYSIS_SIZE = 128;
    constexpr int SUBJECT_SIZE = 64;
    AUTO_UNREF VipsImage *image = kf_vips_wrap(picture);
    AUTO_UNREF VipsImage *subject = nullptr;
    int x = 0;
    int y = 0;
    /* With several threads, ties would be broken nondeterministically. */
    if (image)
        vips_image_set_int(image, VIPS_META_CONCURRENCY, 1);
    if (!image || !resize_image(&image, (kf_size){ ANALYSIS_SIZE, ANALYSIS_SIZE }) ||
        !convert_to_srgb(&image, 8) || !apply_vignette(&image) ||
        vips_smartcrop(image, &subject, SUBJECT_SIZE, SUBJECT_SIZE, "interesting",
                       VIPS_INTERESTING_ATTENTION, "attention_x", &x, "attention_y", &y, nullptr))
        return kf_fail_decoder_resources(err, "--focus auto");
    /* (x, y) is the corner of a cell in a 32x32 grid. */
    const kf_decimal half_cell = KF_ONE / 64;
    *focus = (kf_focus){ .kind = KF_FOCUS_POINT,
                         .x = x * KF_ONE / ANALYSIS_SIZE + half_cell,
                         .y = y * KF_ONE / ANALYSIS_SIZE + half_cell };
    return true;
}

KF_MODULE_EXPORT const kf_vips_module kf_module_vips = { .probe = kf_vips_probe,
                                                         .load = load_image,
                                                         .find_focus = find_focus };
