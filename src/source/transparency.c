#include "source/transparency.h"

#include "decode/image/picture.h"
#include "format/png/chunks.h"
#include "source/clip_source.h"
#include "util/file.h"

static bool has_transparent_pixel(const kf_image *image)
{
    if (image->format.channel_count != KF_RGBA)
        return false;
    const bool is_planar = kf_format_is_planar(image->format);
    const size_t step = is_planar ? 1 : KF_RGBA;
    /* Lossy codecs leave an opaque plane slightly below its maximum. */
    const unsigned max_alpha = (1U << image->format.depth) - 1;
    const unsigned min_opaque = max_alpha - (is_planar ? max_alpha / 64 : 0);
    for (int y = 0; y < image->size.height; y++) {
        const void *row = kf_image_get_row(image, is_planar ? KF_RGBA - 1 : 0, y);
        for (size_t i = step - 1; i < (size_t)image->size.width * step; i += step) {
            if ((image->format.depth > 8 ? ((const uint16_t *)row)[i] : ((const uint8_t *)row)[i]) <
                min_opaque)
                return true;
        }
    }
    return false;
}

static bool scan_clip(const kf_input *input, int64_t max_frame_count, bool *is_transparent,
                      kf_error *err)
{
    const kf_trim trim = input->slide.trim;
    const kf_video_module *module = kf_video_module_load(err);
    kf_video_reader *reader =
        module ? module->open(input->slide.path, kf_clip_get_info(input), 1, err) : nullptr;
    if (!reader)
        return false;
    kf_video_frame frame = {};
    /* Rendering reports a corrupt frame, with a remedy. */
    kf_error ignored;
    for (bool has_frame = module->seek(reader, trim.start, &ignored);
         has_frame && !*is_transparent && max_frame_count-- > 0;) {
        has_frame = module->read(reader, &frame, &ignored) && frame.buffer &&
                    (trim.end == KF_UNSET || frame.time < trim.end);
        *is_transparent = has_frame && has_transparent_pixel(&frame.image);
    }
    module->release_frame(&frame);
    module->close(reader);
    return true;
}

/* Avoids decoding the most common opaque files. */
static bool may_have_alpha(GBytes *file)
{
    enum { COLOR_TYPE_OFFSET = 8, ALPHA_FLAG = 4 << 16 }; /* IHDR's depth and next 3 bytes */
    const kf_image_format format = kf_detect_image_format(file);
    if (format != KF_IMAGE_FORMAT_PNG)
        return format != KF_IMAGE_FORMAT_JPEG;
    kf_png_chunk_iterator chunks = kf_png_iterate_chunks(file);
    for (kf_png_chunk chunk;
         kf_png_next_chunk(&chunks, &chunk) && !kf_png_chunk_has_type(&chunk, "IDAT");) {
        if (kf_png_chunk_has_type(&chunk, "tRNS") ||
            (kf_png_chunk_has_type(&chunk, "IHDR") && chunk.bytes >= COLOR_TYPE_OFFSET + 4 &&
             (kf_png_chunk_read_u32(&chunk, COLOR_TYPE_OFFSET) & ALPHA_FLAG)))
            return true;
    }
    return false;
}

static bool scan_sequence(const kf_input *input, int64_t max_frame_count)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    input->ops->list_files(input, paths);
    kf_image image = {};
    kf_error ignored; /* rendering reports it, if the frame is used */
    bool is_transparent = false;
    for (guint i = 0; !is_transparent && i < MIN(paths->len, max_frame_count); i++) {
        g_autoptr(GBytes) file = kf_file_try_read(paths->pdata[i]);
        is_transparent =
            file && may_have_alpha(file) &&
            kf_picture_decode(file, paths->pdata[i], KF_DECODE_RAW, 8, &image, &ignored) &&
            has_transparent_pixel(&image);
    }
    kf_image_release(&image);
    return is_transparent;
}

bool kf_find_transparency(const kf_input *input, int64_t max_frame_count, bool *is_transparent,
                          kf_error *err)
{
    const bool is_sequence = !kf_clip_get_info(input);
    *is_transparent = is_sequence && scan_sequence(input, max_frame_count);
    return is_sequence || input->format.channel_count != KF_RGBA ||
           scan_clip(input, max_frame_count, is_transparent, err);
}
