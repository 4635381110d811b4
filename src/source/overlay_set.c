#include "source/overlay_set.h"

#include "image/convert.h"
#include "job/geometry.h"
#include "util/limits.h"

#include <math.h>

static void append_overlays(GArray *all, kf_overlay_list list, int slide_index)
{
    for (int i = 0; i < list.count; i++) {
        kf_overlay_options overlay = list.items[i];
        overlay.slide_index = slide_index;
        g_array_append_val(all, overlay);
    }
}

kf_overlay_set kf_overlay_set_create(const kf_job *job, const kf_input *inputs, int input_count)
{
    GArray *all = g_array_new(false, false, sizeof(kf_overlay_options));
    for (int i = 0; i < input_count; i++) {
        kf_overlay_options caption = kf_get_overlay_defaults(KF_OVERLAY_CAPTION);
        caption.content = inputs[i].slide.caption;
        append_overlays(all, (kf_overlay_list){ &caption, caption.content != nullptr }, i);
        append_overlays(all, inputs[i].slide.overlays, i);
    }
    append_overlays(all, job->overlays, KF_UNSET);
    const guint count = all->len;
    return (kf_overlay_set){ .job = job,
                             .inputs = inputs,
                             .input_count = input_count,
                             .list = { (void *)g_array_free(all, false), (int)count },
                             .pictures = g_new0(kf_picture, count) };
}

void kf_overlay_set_release(kf_overlay_set *set)
{
    for (int i = 0; i < set->list.count; i++)
        kf_picture_release(&set->pictures[i]);
    g_free(set->pictures);
    g_free(set->list.items);
}

kf_text_block kf_overlay_set_create_text(const kf_overlay_set *set, int index)
{
    const kf_overlay_options *overlay = &set->list.items[index];
    int slide_index = MAX(overlay->slide_index, 0);
    while (overlay->slide_index == KF_UNSET && slide_index + 1 < set->input_count &&
           !set->inputs[slide_index].slide.path)
        slide_index++;
    return kf_text_block_create(set->job, &set->inputs[slide_index], overlay);
}

/* An image of the frame's size was designed to cover it. */
static kf_size get_default_size(kf_size size, kf_size frame)
{
    const int margin = kf_get_overlay_margin(frame);
    const kf_size bounds = { frame.width - 2 * margin, frame.height - 2 * margin };
    const bool fits = size.width <= bounds.width && size.height <= bounds.height;
    return fits || kf_size_equal(size, frame) ? size : kf_fit_size(size, bounds, KF_FIT_CONTAIN);
}

static bool place_image(const kf_overlay_set *set, int index, kf_size frame, kf_rect *rect,
                        kf_error *err)
{
    const kf_overlay_options *overlay = &set->list.items[index];
    const kf_size size = set->pictures[index].size;
    const double height = fmax(round(kf_get_overlay_height(overlay, frame)), 1);
    const kf_size aspect =
        set->pictures[index].exact_aspect.width ? set->pictures[index].exact_aspect : size;
    const double width = fmax(round(height * aspect.width / aspect.height), 1);
    if (fmax(width, height) > KF_MAX_DIMENSION || width * height > KF_MAX_FRAME_PIXELS)
        return kf_fail(
            err, KF_ERR_USAGE,
            "--overlay %s: %.0fx%.0f exceeds the maximum frame size; reduce --overlay-height",
            overlay->content, width, height);
    rect->size = overlay->height.amount ? (kf_size){ (int)width, (int)height }
                                        : get_default_size(size, frame);
    return kf_place_overlay(overlay, rect->size, frame, &rect->x, &rect->y, err);
}

static bool probe_text(const kf_overlay_set *set, int index, kf_size frame, kf_error *err)
{
    g_auto(kf_text_block) text = kf_overlay_set_create_text(set, index);
    return kf_text_block_check(&text, frame, err);
}

static bool probe_image(const kf_overlay_set *set, int index, kf_size frame, GPtrArray *notes,
                        kf_error *err)
{
    kf_picture *picture = &set->pictures[index];
    if (!kf_picture_probe(picture, set->list.items[index].content, err))
        return false;
    kf_picture_add_notes(picture, "--overlay ", notes);
    return place_image(set, index, frame, &(kf_rect){}, err);
}

bool kf_overlay_set_probe(const kf_overlay_set *set, const kf_canvas *canvas, GPtrArray *notes,
                          kf_error *err)
{
    bool ok = true;
    for (int i = 0; ok && i < set->list.count; i++)
        ok = set->list.items[i].kind == KF_OVERLAY_IMAGE
                 ? probe_image(set, i, canvas->size, notes, err)
                 : probe_text(set, i, canvas->size, err);
    return ok;
}

/* Copies the part of `image` that is in the frame. Transparent pixels become zeros. */
static bool paste_image(kf_image *image, kf_rect rect, const kf_canvas *canvas, kf_rect window,
                        kf_image *rgba, kf_error *err)
{
    kf_image_normalize(image);
    if (!kf_image_reserve(rgba, window.size, kf_format_rgb(KF_RGBA, image->format.depth), err))
        return false;
    memset(rgba->planes[0], 0, kf_image_get_data_size(rgba));
    const int x = MAX(rect.x, 0);
    const int y = MAX(rect.y, 0);
    const kf_size size = { MIN(rect.x + rect.size.width, canvas->size.width) - x,
                           MIN(rect.y + rect.size.height, canvas->size.height) - y };
    const kf_image source = kf_image_get_view(image, x - rect.x, y - rect.y, size);
    const kf_image target = kf_image_get_view(rgba, x - window.x, y - window.y, size);
    if (!kf_convert_once(&source, &target, err))
        return false;
    kf_image_replicate_edges(rgba,
                             (kf_size){ MIN(window.size.width, canvas->size.width - window.x),
                                        MIN(window.size.height, canvas->size.height - window.y) });
    return true;
}

bool kf_overlay_set_draw(const kf_overlay_set *set, int index, const kf_canvas *canvas,
                         int thread_count, kf_image *rgba, kf_rect *window, kf_error *err)
{
    /* Overlays are laid out in square pixels. */
    const kf_size frame = canvas->keeps_pixel_aspect ? set->inputs[0].size : canvas->size;
    if (set->list.items[index].kind != KF_OVERLAY_IMAGE) {
        g_auto(kf_text_block) text = kf_overlay_set_create_text(set, index);
        return kf_text_block_draw(&text, frame, canvas, rgba, window, err);
    }
    kf_rect rect = {};
    if (!place_image(set, index, frame, &rect, err))
        return false;
    rect = kf_canvas_map_rect(canvas, frame, rect);
    *window = kf_canvas_get_overlay_window(canvas, rect);
    kf_image image = {};
    const bool ok = kf_picture_load_stretched(&set->pictures[index], rect.size,
                                              canvas->format.depth, thread_count, &image, err) &&
                    paste_image(&image, rect, canvas, *window, rgba, err);
    kf_image_release(&image);
    return ok;
}
