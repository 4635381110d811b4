#include "decode/image/picture.h"

#include "decode/image/bitmap_module.h"
#include "decode/image/bmp.h"
#include "decode/image/heif_module.h"
#include "decode/image/scaler.h"
#include "decode/image/vector.h"
#include "decode/image/vips_module.h"
#include "decode/media/filter.h"
#include "format/png/decode.h"
#include "util/file.h"
#include "util/module.h"

#include <string.h>

/* Many programs write 32 bits per pixel with the fourth byte 0. Treat that as opaque. */
static void ignore_unused_alpha(const kf_image *image)
{
    const size_t size = image->format.channel_count == KF_RGBA ? kf_image_get_data_size(image) : 0;
    for (size_t i = KF_RGB; i < size; i += KF_RGBA) {
        if (image->planes[0][i])
            return;
    }
    for (size_t i = KF_RGB; i < size; i += KF_RGBA)
        image->planes[0][i] = UINT8_MAX;
}

static bool decode_bitmap(GBytes *file, const char *name, const kf_picture_header *header,
                          int max_depth, kf_image *image, kf_error *err)
{
    bool ok = false;
    if (header->image_format == KF_IMAGE_FORMAT_BMP && kf_bmp_needs_unpacking(file)) {
        ok = kf_bmp_unpack(file, name, header->stored_size, image, err);
    } else {
        const kf_bitmap_module *bitmap = kf_module_load("bitmap", err);
        ok = bitmap && bitmap->decode(file, header->image_format, name, max_depth, image, err);
    }
    if (ok && (header->image_format == KF_IMAGE_FORMAT_BMP ||
               header->image_format == KF_IMAGE_FORMAT_TGA))
        ignore_unused_alpha(image);
    return ok;
}

/* For these formats, the libvips loader is untrusted or exposes too little information. */
static bool has_dedicated_decoder(kf_image_format image_format)
{
    return image_format == KF_IMAGE_FORMAT_PNG || image_format == KF_IMAGE_FORMAT_HEIF ||
           image_format == KF_IMAGE_FORMAT_BMP || image_format == KF_IMAGE_FORMAT_TGA ||
           image_format == KF_IMAGE_FORMAT_EXR || image_format == KF_IMAGE_FORMAT_DPX;
}

static bool run_dedicated_decoder(GBytes *file, const char *name, const kf_picture_header *header,
                                  const kf_vips_request *request, kf_image *image, kf_error *err)
{
    if (header->image_format == KF_IMAGE_FORMAT_PNG)
        return kf_png_decode(file, name, header->color.icc ? 16 : request->max_depth, image, err);
    if (header->image_format != KF_IMAGE_FORMAT_HEIF)
        return decode_bitmap(file, name, header, header->color.icc ? 16 : request->max_depth, image,
                             err);
    const kf_heif_module *heif = kf_module_load("heif", err);
    return heif &&
           heif->decode(file, name, header, request->max_depth, request->thread_count, image, err);
}

static bool matches_request(const kf_image *image, const kf_picture_header *header,
                            const kf_vips_request *request)
{
    return !header->color.icc && header->orientation == 1 &&
           image->format.depth <= request->max_depth &&
           kf_size_equal(request->scaled, image->size) &&
           kf_size_equal(request->crop.size, image->size);
}

/* If has_dedicated_decoder is true, *image holds the decoded pixels on entry and is replaced. */
static bool transform_with_vips(GBytes *file, const char *name, const kf_picture_header *header,
                                const kf_vips_request *request, kf_image *image, kf_error *err)
{
    const bool is_decoded = has_dedicated_decoder(header->image_format);
    if (is_decoded && matches_request(image, header, request))
        return true;
    const kf_vips_module *vips = kf_module_load("vips", err);
    kf_image decoded = { 0 };
    if (is_decoded) {
        decoded = *image;
        *image = (kf_image){ 0 };
    }
    const kf_vips_input input = {
        .name = name, .file = file, .header = header, .decoded = is_decoded ? &decoded : nullptr
    };
    const bool ok = vips && vips->load(&input, request, image, err);
    kf_image_release(&decoded);
    return ok;
}

static bool tone_map(const kf_picture_header *header, int depth, kf_image *image, kf_error *err)
{
    kf_image hdr = *image;
    *image = (kf_image){ 0 };
    hdr.format.tags.primaries = header->color.hdr.primaries;
    hdr.format.tags.transfer = header->color.hdr.transfer;
    const bool ok =
        kf_image_reserve(image, hdr.size, kf_format_rgb(hdr.format.channel_count, depth), err) &&
        kf_tone_map_once(&hdr, header->light_levels, image, err);
    kf_image_release(&hdr);
    return ok;
}

static bool read_pixels(GBytes *file, const char *name, const kf_picture_header *header,
                        kf_vips_request request, kf_image *image, kf_error *err)
{
    if (kf_image_format_is_vector(header->image_format))
        return kf_vector_draw((kf_vector_file){ name, file, false },
                              &(kf_vector_request){ 0, request.scaled, request.crop }, image, err);
    const bool is_hdr = kf_color_space_is_hdr(&header->color);
    const int max_depth = request.max_depth;
    if (is_hdr)
        request.max_depth = 16;
    return (!has_dedicated_decoder(header->image_format) ||
            run_dedicated_decoder(file, name, header, &request, image, err)) &&
           transform_with_vips(file, name, header, &request, image, err) &&
           (!is_hdr || tone_map(header, MIN(max_depth, header->depth), image, err));
}

static void clear_display_tags(kf_picture_header *header)
{
    kf_picture_header_release(header);
    header->color = (kf_color_space){ 0 };
    header->orientation = 1;
    header->pixel_aspect = 0;
}

static bool read_wide_gamut(GBytes *file, const char *name, kf_picture_header *header,
                            kf_vips_request request, kf_image *image, kf_error *err)
{
    g_autoptr(GBytes) icc =
        kf_profile_is_cmyk(header->color.icc) ? nullptr : g_steal_pointer(&header->color.icc);
    kf_image oriented = { 0 };
    request.max_depth = 16;
    const bool ok = read_pixels(file, name, header, request, &oriented, err) &&
                    kf_image_reserve(image, oriented.size,
                                     kf_format_rgb(oriented.format.channel_count, 16), err) &&
                    kf_profile_convert_to_wide_gamut(icc, &oriented, image, err);
    kf_image_release(&oriented);
    return ok;
}

bool kf_picture_decode(GBytes *file, const char *name, kf_decode_mode mode, int max_depth,
                       kf_image *image, kf_error *err)
{
    if (mode == KF_DECODE_RAW && kf_detect_image_format(file) == KF_IMAGE_FORMAT_PNG)
        return kf_png_decode(file, name, max_depth, image, err);
    g_auto(kf_picture_header) header = { 0 };
    if (!kf_picture_read_header(file, name, &header, err))
        return false;
    if (mode == KF_DECODE_RAW)
        clear_display_tags(&header);
    const kf_size size = kf_picture_get_display_size(&header);
    const kf_vips_request request = {
        .scaled = size, .crop = { .size = size }, .max_depth = max_depth, .thread_count = 1
    };
    return mode == KF_DECODE_WIDE_GAMUT ? read_wide_gamut(file, name, &header, request, image, err)
                                        : read_pixels(file, name, &header, request, image, err);
}

bool kf_picture_probe(kf_picture *picture, const char *path, kf_error *err)
{
    *picture = (kf_picture){ .path = path };
    g_autoptr(GBytes) file = kf_file_read(path, err);
    g_auto(kf_picture_header) header = { 0 };
    if (!file || !kf_picture_read_header(file, kf_get_input_name(path), &header, err))
        return false;
    if (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        picture->cached_contents = g_bytes_ref(file);
    picture->size = kf_picture_get_display_size(&header);
    picture->exact_aspect = header.exact_aspect;
    picture->depth = header.depth;
    picture->is_animated = header.is_animated;
    picture->has_web_fonts = header.has_web_fonts;
    picture->is_vector = kf_image_format_is_vector(header.image_format);
    return true;
}

void kf_picture_add_notes(const kf_picture *picture, const char *prefix, GPtrArray *notes)
{
    const char *name = kf_get_input_name(picture->path);
    if (notes && picture->is_animated)
        g_ptr_array_add(
            notes, g_strdup_printf("%s%s: has several frames; the first is used", prefix, name));
    if (notes && picture->has_web_fonts)
        g_ptr_array_add(
            notes, g_strdup_printf("%s%s: its web fonts are not loaded; installed fonts are used",
                                   prefix, name));
}

void kf_picture_release(kf_picture *picture)
{
    g_clear_pointer(&picture->cached_contents, g_bytes_unref);
}

static bool load_picture(const kf_picture *picture, const kf_vips_request *request, kf_image *image,
                         kf_error *err)
{
    const char *name = kf_get_input_name(picture->path);
    g_autoptr(GBytes) file = picture->cached_contents ? g_bytes_ref(picture->cached_contents)
                                                      : kf_file_read(picture->path, err);
    if (file && picture->is_vector)
        return kf_vector_draw(
            (kf_vector_file){ name, file, !picture->cached_contents },
            &(kf_vector_request){ picture->page_index, request->scaled, request->crop }, image,
            err);
    g_auto(kf_picture_header) header = { 0 };
    return file && kf_picture_read_header(file, name, &header, err) &&
           read_pixels(file, name, &header, *request, image, err);
}

bool kf_picture_load_stretched(const kf_picture *picture, kf_size size, int max_depth,
                               int thread_count, kf_image *image, kf_error *err)
{
    return load_picture(picture,
                        &(kf_vips_request){ .scaled = size,
                                            .crop = { .size = size },
                                            .max_depth = max_depth,
                                            .thread_count = thread_count },
                        image, err);
}

bool kf_picture_find_focus(const kf_image *image, kf_focus *focus, kf_error *err)
{
    const kf_vips_module *vips = kf_module_load("vips", err);
    return vips && vips->find_focus(image, focus, err);
}

bool kf_picture_load(const kf_picture *picture, const kf_canvas *canvas, int thread_count,
                     kf_image *image, kf_error *err)
{
    const kf_size thumbnail_size = { 256, 256 };
    kf_canvas focused = *canvas;
    kf_placement placement = kf_canvas_get_placement(canvas, picture->size);
    if (canvas->focus.kind == KF_FOCUS_AUTO &&
        !kf_size_equal(placement.crop.size, placement.scaled)) {
        if (!kf_picture_load_stretched(picture, thumbnail_size, 8, thread_count, image, err) ||
            !kf_picture_find_focus(image, &focused.focus, err))
            return false;
        placement = kf_canvas_get_placement(&focused, picture->size);
    }
    return load_picture(picture,
                        &(kf_vips_request){ .scaled = placement.scaled,
                                            .crop = placement.crop,
                                            .max_depth = canvas->format.depth,
                                            .thread_count = thread_count },
                        image, err) &&
           kf_canvas_place(canvas, image, err);
}
