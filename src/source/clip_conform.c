#include "source/clip_conform.h"

#include "source/clip_probe.h"

static bool has_same_size_and_format(const kf_image *a, const kf_image *b)
{
    return kf_size_equal(a->size, b->size) && kf_format_equal(a->format, b->format);
}

/* Each step returns its output, which may be its input, or nullptr on failure. */

static const kf_image *deinterlace(kf_conformer *conformer,
                                   const kf_video_frame frames[KF_WINDOW_FRAME_COUNT],
                                   bool uses_second_field, kf_error *err)
{
    const kf_image *current = &frames[KF_CURRENT].image;
    if (!frames[KF_CURRENT].is_interlaced)
        return current;
    /* The second field is the first if time is reversed. */
    const kf_image *previous = &frames[uses_second_field ? KF_NEXT : KF_PREVIOUS].image;
    const kf_image *next = &frames[uses_second_field ? KF_PREVIOUS : KF_NEXT].image;
    const kf_field_frames fields = {
        .previous = has_same_size_and_format(previous, current) ? previous : current,
        .current = current,
        .next = has_same_size_and_format(next, current) ? next : current,
        .is_top_field_first = frames[KF_CURRENT].is_top_field_first != uses_second_field
    };
    return kf_deinterlace(&conformer->deinterlacer, fields, &conformer->progressive, err)
               ? &conformer->progressive
               : nullptr;
}

/* Tone mapping is slow, so the image is first downscaled to `visible_size`. */
static const kf_image *tone_map(kf_conformer *conformer, const kf_image *src,
                                kf_light_levels levels, kf_size visible_size, kf_error *err)
{
    const kf_size size = { MIN(src->size.width, visible_size.width),
                           MIN(src->size.height, visible_size.height) };
    kf_pixel_format format = kf_format_rgb(src->format.channel_count, 16);
    format.layout = KF_PLANAR_RGB;
    return kf_image_reserve(&conformer->tone_mapped, size, format, err) &&
                   kf_tone_map(&conformer->tone_mapper, src, levels, &conformer->tone_mapped, err)
               ? &conformer->tone_mapped
               : nullptr;
}

bool kf_conform(kf_conformer *conformer, const kf_source_setup *setup,
                const kf_video_frame frames[KF_WINDOW_FRAME_COUNT], bool uses_second_field,
                const kf_image *dst, kf_error *err)
{
    const kf_video_info *info = kf_clip_get_info(setup->input);
    const kf_orientation orientation = info->orientation;
    const kf_size display_size = setup->canvas.keeps_pixel_aspect
                                     ? setup->canvas.size
                                     : kf_clip_get_display_size(info, frames[KF_CURRENT].image.size,
                                                                frames[KF_CURRENT].pixel_aspect);
    const kf_size scaled = kf_canvas_get_placement(&setup->canvas, display_size).scaled;
    const kf_image *image = deinterlace(conformer, frames, uses_second_field, err);
    if (image && kf_format_is_hdr(image->format) && !kf_format_is_hdr(dst->format))
        image = tone_map(conformer, image, info->light_levels, kf_orient_size(orientation, scaled),
                         err);
    if (image)
        image = kf_rotate_frame(&conformer->rotator, image, orientation,
                                setup->canvas.keeps_chroma_siting, err);
    return image &&
           kf_scaler_fit(&conformer->scaler, &setup->canvas, image, display_size, dst, err);
}

void kf_conformer_release(kf_conformer *conformer)
{
    kf_filter_release(&conformer->deinterlacer);
    kf_filter_release(&conformer->tone_mapper);
    kf_rotator_release(&conformer->rotator);
    kf_scaler_release(&conformer->scaler);
    kf_image_release(&conformer->progressive);
    kf_image_release(&conformer->tone_mapped);
}
