#include "compare/report/failure_images.h"

#include "compare/report/preview.h"

enum {
    CROP_SIZE = 48,
    MAX_REGIONS = 200,
    MAX_CROPPED_REGIONS = 16,
    MIN_MIPMAP_SIZE = 64,
};

kf_failed_frame kf_get_failed_frame(kf_compare_worker *worker)
{
    kf_failed_frame frame = { .pair = worker->pair,
                              .exclusions =
                                  worker->has_exclusions ? &worker->exclusions : nullptr };
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        kf_decoded_frame *decoded = &worker->decoded_frames[role];
        if (!decoded->is_present || !decoded->has_image || worker->pair->result == KF_UNREADABLE)
            continue;
        frame.images[role] = kf_decoded_frame_normalise(decoded);
        if (decoded->has_header && decoded->header.image_format == KF_IMAGE_FORMAT_PNG &&
            !decoded->header.is_animated && decoded->header.orientation == 1)
            frame.pngs[role] = decoded->file;
    }
    return frame;
}

typedef struct draw_context {
    kf_failure_images *encoded_images;
    const kf_failed_frame *frame;
    int downscale;
    kf_png_compression compression;
    kf_png_encoder *encoder;
    kf_image preview;
} draw_context;

/* Adds `image`, with d->preview as its pixels. */
static bool encode_preview(draw_context *d, kf_report_image image, kf_error *err)
{
    if (!kf_png_encode(d->encoder, &d->preview, d->compression, err))
        return false;
    image.png = g_bytes_new(d->encoder->file.data, d->encoder->file_size);
    g_array_append_val(d->encoded_images->images, image);
    return true;
}

static kf_pixel_box get_full_region(kf_size size)
{
    return (kf_pixel_box){ 0, 0, size.width, size.height };
}

static bool draw_source_image(draw_context *d, kf_compare_role role, kf_error *err)
{
    const kf_image *image = d->frame->images[role];
    if (!image)
        return true;
    kf_report_image encoded = { .role = (int)role,
                                .box = get_full_region(image->size),
                                .downscale = d->downscale };
    if (d->downscale == 1 && d->frame->pngs[role]) {
        encoded.png = g_bytes_ref(d->frame->pngs[role]);
        g_array_append_val(d->encoded_images->images, encoded);
        return true;
    }
    return kf_preview_draw_image(image, encoded.box, d->downscale, &d->preview, err) &&
           encode_preview(d, encoded, err);
}

static bool draw_crops(draw_context *d, const kf_difference_preview *difference,
                       const kf_changed_region *region, kf_error *err)
{
    const kf_size size = difference->common;
    kf_pixel_box box = { .width = MIN(CROP_SIZE, size.width),
                         .height = MIN(CROP_SIZE, size.height) };
    box.x = CLAMP(region->peak_x - box.width / 2, 0, size.width - box.width);
    box.y = CLAMP(region->peak_y - box.height / 2, 0, size.height - box.height);
    bool ok = true;
    for (int role = 0; ok && role <= KF_DIFFERENCE_IMAGE; role++)
        ok = (role == KF_DIFFERENCE_IMAGE
                  ? kf_preview_draw_difference(difference, box, 1, &d->preview, err)
                  : kf_preview_draw_image(d->frame->images[role], box, 1, &d->preview, err)) &&
             encode_preview(
                 d, (kf_report_image){ .role = role, .is_crop = true, .box = box, .downscale = 1 },
                 err);
    return ok;
}

/* A browser averages or drops pixels when it downscales, so the page needs smaller copies of the
 * difference in d->preview that keep each block's maximum. It does not use the half-size level. */
static bool draw_mipmaps(draw_context *d, kf_report_image level, kf_error *err)
{
    bool ok = true;
    for (int factor = 4; ok && MAX(d->preview.size.width, d->preview.size.height) > MIN_MIPMAP_SIZE;
         factor = 2) {
        kf_image source = d->preview;
        d->preview = (kf_image){ 0 };
        level.downscale *= factor;
        ok = kf_preview_downscale_difference(&source, factor, &d->preview, err) &&
             encode_preview(d, level, err);
        kf_image_release(&source);
    }
    return ok;
}

static bool draw_difference(draw_context *d, kf_size union_size, int tolerance, kf_error *err)
{
    const kf_pair *pair = d->frame->pair;
    const kf_image *a = d->frame->images[KF_EXPECTED];
    const kf_image *b = d->frame->images[KF_ACTUAL];
    if (!a || !b)
        return true;
    const kf_size common = { MIN(a->size.width, b->size.width),
                             MIN(a->size.height, b->size.height) };
    kf_difference_preview difference = { .a = a,
                                         .b = b,
                                         .common = common,
                                         .exclusions = d->frame->exclusions,
                                         .tolerance = tolerance * KF_LEVEL_16BIT,
                                         .largest_delta =
                                             pair->is_measured
                                                 ? kf_difference_get_delta_16bit(&pair->difference)
                                                 : UINT16_MAX };
    const kf_size size = pair->is_measured ? common : union_size;
    const kf_report_image encoded = { .role = KF_DIFFERENCE_IMAGE,
                                      .box = get_full_region(size),
                                      .downscale = d->downscale };
    kf_failure_images *out = d->encoded_images;
    kf_region_grid grid = kf_region_grid_create(size);
    difference.region_grid = &grid;
    bool ok = kf_preview_draw_difference(&difference, encoded.box, d->downscale, &d->preview, err);
    difference.region_grid = nullptr;
    out->regions =
        kf_region_grid_finish(&grid, d->downscale > 1 ? MAX_CROPPED_REGIONS : MAX_REGIONS);
    if (!ok || !encode_preview(d, encoded, err))
        return false;
    out->difference = g_array_index(out->images, kf_report_image, out->images->len - 1).png;
    ok = draw_mipmaps(d, encoded, err);
    for (guint i = 0; ok && d->downscale > 1 && i < out->regions->len; i++)
        ok = draw_crops(d, &difference, &g_array_index(out->regions, kf_changed_region, i), err);
    return ok;
}

static void clear_image(void *image)
{
    g_bytes_unref(((kf_report_image *)image)->png);
}

bool kf_failure_images_draw(kf_failure_images *encoded_images, const kf_comparison *comparison,
                            const kf_failed_frame *frame, kf_png_encoder *encoder, kf_error *err)
{
    *encoded_images =
        (kf_failure_images){ .images = g_array_new(FALSE, FALSE, sizeof(kf_report_image)) };
    g_array_set_clear_func(encoded_images->images, clear_image);
    kf_size union_size = { 0 };
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        const kf_size size = frame->images[role] ? frame->images[role]->size : union_size;
        union_size =
            (kf_size){ MAX(union_size.width, size.width), MAX(union_size.height, size.height) };
    }
    draw_context d = { .encoded_images = encoded_images,
                       .frame = frame,
                       .downscale = comparison->is_named ? 1 : kf_preview_get_downscale(union_size),
                       .compression =
                           comparison->is_named ? KF_COMPRESSION_FAST : KF_COMPRESSION_SMALL,
                       .encoder = encoder };
    const bool ok = draw_source_image(&d, KF_EXPECTED, err) &&
                    draw_source_image(&d, KF_ACTUAL, err) &&
                    draw_difference(&d, union_size, comparison->check->tolerance, err);
    kf_image_release(&d.preview);
    return ok;
}

void kf_failure_images_release(kf_failure_images *encoded_images)
{
    g_clear_pointer(&encoded_images->images, g_array_unref);
    g_clear_pointer(&encoded_images->regions, g_array_unref);
}
