#include "compare/input/decoded_frame.h"

#include "format/png/chunks.h"
#include "util/file.h"

static bool has_frame(const kf_decoded_frame *decoded)
{
    return decoded->frame.image.planes[0];
}

static void invalidate_pixels(kf_decoded_frame *decoded)
{
    decoded->has_image = decoded->is_normalised = decoded->has_hash = false;
}

static bool load_file(kf_decoded_frame *decoded, const kf_frame_source *source, int index,
                      kf_error *err)
{
    g_free(decoded->path);
    decoded->path =
        kf_frame_source_get_path(source, kf_frame_source_get_entry(source, index)->name);
    g_autoptr(GBytes) previous = decoded->file;
    decoded->file = kf_file_read(decoded->path, err);
    if (decoded->file && decoded->has_image && !decoded->module &&
        g_bytes_equal(previous, decoded->file))
        return true;
    if (decoded->module)
        decoded->module->release_frame(&decoded->frame);
    decoded->module = nullptr;
    decoded->has_header = false;
    invalidate_pixels(decoded);
    return decoded->file;
}

bool kf_decoded_frame_load_from_clip(kf_decoded_frame *decoded, kf_clip_reader *clip, int index,
                                     kf_error *err)
{
    /* The previous buffer is still referenced during the read, so a new frame has a different
     * address. */
    const void *previous = decoded->frame.buffer;
    decoded->module = clip->module;
    decoded->orientation = clip->info.orientation;
    if (!kf_clip_reader_read(clip, index, &decoded->frame, err))
        return false;
    if (!previous || decoded->frame.buffer != previous)
        invalidate_pixels(decoded);
    decoded->is_present = decoded->frame.buffer;
    return true;
}

bool kf_decoded_frame_load(kf_decoded_frame *decoded, kf_frame_source *source, int index,
                           kf_error *err)
{
    decoded->is_present = index >= 0;
    if (index < 0 || source->kind == KF_FRAMES_RENDER)
        return true;
    if (kf_frame_source_is_clip(source))
        return kf_decoded_frame_load_from_clip(decoded, &source->clip, index, err);
    if (kf_frame_source_has_files(source))
        return load_file(decoded, source, index, err);
    decoded->image =
        (kf_image){ .size = source->hashes.size, .format.depth = source->hashes.depth };
    decoded->hash = g_array_index(source->hashes.frames, kf_frame_hash, index).hash;
    decoded->has_hash = true;
    return true;
}

void kf_decoded_frame_set_rendered(kf_decoded_frame *decoded, const kf_image *rendered)
{
    invalidate_pixels(decoded);
    decoded->has_image = !kf_format_is_planar(rendered->format);
    *(decoded->has_image ? &decoded->image : &decoded->frame.image) = *rendered;
}

bool kf_decoded_frame_read_header(kf_decoded_frame *decoded, kf_error *err)
{
    if (!decoded->is_present || !decoded->file || decoded->has_header)
        return true;
    kf_picture_header_release(&decoded->header);
    decoded->has_header =
        kf_picture_read_header(decoded->file, decoded->path, &decoded->header, err);
    return decoded->has_header;
}

static bool convert_frame(kf_decoded_frame *decoded, kf_error *err)
{
    const kf_image *stored = &decoded->frame.image;
    kf_pixel_format format =
        kf_format_rgb(stored->format.channel_count, stored->format.depth > 8 ? 16 : 8);
    if (decoded->rendition == KF_DECODE_RAW) {
        format.tags.primaries = stored->format.tags.primaries;
        format.tags.transfer = stored->format.tags.transfer;
    }
    const bool is_upright = kf_orientation_is_upright(decoded->orientation);
    kf_image *converted = is_upright ? &decoded->owned : &decoded->unrotated;
    if (!kf_image_reserve(converted, stored->size, format, err) ||
        !kf_convert(&decoded->converter, stored, nullptr, converted, err))
        return false;
    if (is_upright)
        return true;
    if (!kf_image_reserve(&decoded->owned, kf_orient_size(decoded->orientation, stored->size),
                          format, err))
        return false;
    kf_orient_image(converted, decoded->orientation, &decoded->owned);
    return true;
}

bool kf_decoded_frame_decode(kf_decoded_frame *decoded, kf_decode_mode rendition, kf_error *err)
{
    if (!decoded->is_present || (!decoded->file && !has_frame(decoded)))
        return true;
    if (rendition == KF_DECODE_SRGB && !has_frame(decoded) && decoded->has_header &&
        !kf_decoded_frame_is_tagged(decoded))
        rendition = KF_DECODE_RAW;
    if (decoded->has_image && decoded->rendition == rendition)
        return true;
    invalidate_pixels(decoded);
    decoded->rendition = rendition;
    decoded->has_image =
        has_frame(decoded)
            ? convert_frame(decoded, err)
            : kf_picture_decode(decoded->file, decoded->path, rendition, 16, &decoded->owned, err);
    decoded->image = decoded->owned;
    return decoded->has_image;
}

static bool frames_identical(const kf_image *a, const kf_image *b)
{
    if (!kf_format_equal(a->format, b->format) || !kf_size_equal(a->size, b->size))
        return false;
    for (int plane = 0; plane < kf_format_get_plane_count(a->format); plane++) {
        const kf_size size = kf_image_get_plane_size(a, plane);
        for (int y = 0; y < size.height; y++) {
            if (memcmp(kf_image_get_row(a, plane, y), kf_image_get_row(b, plane, y),
                       (size_t)size.width * kf_image_get_pixel_step(a)) != 0)
                return false;
        }
    }
    return true;
}

bool kf_decoded_frames_identical(const kf_decoded_frame *a, const kf_decoded_frame *b)
{
    if (!a->is_present || !b->is_present)
        return false;
    if (has_frame(a) && has_frame(b))
        return memcmp(&a->orientation, &b->orientation, sizeof a->orientation) == 0 &&
               frames_identical(&a->frame.image, &b->frame.image);
    /* Identical corrupt files must not pass. */
    return a->file && b->file && g_bytes_equal(a->file, b->file) &&
           kf_png_has_valid_structure(a->file);
}

bool kf_decoded_frame_tags_match(const kf_decoded_frame *a, const kf_decoded_frame *b)
{
    const kf_color_tags *first = &a->frame.image.format.tags;
    const kf_color_tags *second = &b->frame.image.format.tags;
    if (has_frame(a) || has_frame(b))
        return has_frame(a) && has_frame(b) && first->primaries == second->primaries &&
               first->transfer == second->transfer;
    if (!a->file || !b->file)
        return !kf_decoded_frame_is_tagged(a) && !kf_decoded_frame_is_tagged(b);
    /* Ignore pixel density: programs write arbitrary values, and browsers ignore it. */
    kf_picture_header other = b->header;
    other.pixel_aspect = a->header.pixel_aspect;
    return kf_picture_display_tags_equal(&a->header, &other);
}

const kf_image *kf_decoded_frame_normalise(kf_decoded_frame *decoded)
{
    if (!decoded->is_normalised)
        kf_image_normalize(&decoded->image);
    decoded->is_normalised = true;
    return &decoded->image;
}

const kf_hash *kf_decoded_frame_get_hash(kf_decoded_frame *decoded)
{
    if (!decoded->has_hash)
        decoded->hash = kf_hash_pixels(kf_decoded_frame_normalise(decoded));
    decoded->has_hash = true;
    return &decoded->hash;
}

void kf_decoded_frame_release(kf_decoded_frame *decoded)
{
    g_free(decoded->path);
    g_bytes_unref(decoded->file);
    kf_picture_header_release(&decoded->header);
    if (decoded->module)
        decoded->module->release_frame(&decoded->frame);
    kf_converter_release(&decoded->converter);
    kf_image_release(&decoded->unrotated);
    kf_image_release(&decoded->owned);
    *decoded = (kf_decoded_frame){ 0 };
}
