/* The image is loaded and converted once, so that each frame needs only an integer resize. */
#include "source/motion_source.h"

#include "decode/image/picture.h"
#include "decode/image/scaler.h"
#include "image/composite.h"
#include "job/geometry.h"
#include "source/still_source.h"
#include "timeline/camera.h"
#include "util/limits.h"

#include <math.h>

typedef struct motion_worker {
    kf_scaler scaler;
    kf_converter converter;
    kf_image premultiplied;
} motion_worker;

typedef struct motion_source {
    const kf_source_setup *setup;
    kf_camera camera;
    kf_image picture; /* planar; premultiplied RGBA if it has alpha */
    kf_size size;     /* of `picture`, before padding to even dimensions */
    kf_image background;
    motion_worker workers[];
} motion_source;

static kf_camera choose_camera(const kf_input *input, kf_size frame)
{
    return kf_camera_choose(&input->slide, input->index, input->size, frame);
}

kf_motion kf_get_effective_motion(const kf_input *input, kf_size frame)
{
    return input->ops == &kf_motion_source ? choose_camera(input, frame).motion : KF_MOTION_NONE;
}

/* Near 1:1 scale, frames are sharp at integer offsets and soft between them, which flickers. So the
 * cache oversamples the most zoomed view, unless the native scale stays far from 1:1 throughout. A
 * 2x upscale has no detail fine enough to flicker. */
static int choose_cached_length(int native, int fitted, double zoom)
{
    const double oversampling = 1.25;
    const int target = (int)ceil(MIN(oversampling * zoom * fitted, 2.0 * native));
    return native > 0.9 * fitted && native < 1.1 * zoom * fitted ? target : MIN(native, target);
}

static kf_size choose_vector_size(kf_size fitted, double zoom)
{
    const kf_size max_size = { KF_MAX_DIMENSION, KF_MAX_FRAME_PIXELS / KF_MAX_DIMENSION };
    return kf_size_limit_to_bounds((kf_size){ choose_cached_length(INT_MAX, fitted.width, zoom),
                                              choose_cached_length(INT_MAX, fitted.height, zoom) },
                                   max_size);
}

static bool has_padding(const kf_camera *camera)
{
    return camera->padding.width || camera->padding.height;
}

static bool load_image(motion_source *self, kf_image *loaded, kf_error *err)
{
    const kf_source_setup *setup = self->setup;
    const kf_picture *picture = setup->input->private_data;
    const kf_size fitted = self->camera.placement.scaled;
    const kf_size padded = kf_camera_get_padded_size(&self->camera, picture->size);
    self->size = (kf_size){ choose_cached_length(padded.width, fitted.width, self->camera.zoom),
                            choose_cached_length(padded.height, fitted.height, self->camera.zoom) };
    /* Do not upscale in libvips, which would shift the image. */
    kf_size size = { MIN(self->size.width, picture->size.width),
                     MIN(self->size.height, picture->size.height) };
    if (picture->is_vector && !has_padding(&self->camera))
        size = self->size = choose_vector_size(fitted, self->camera.zoom);
    kf_focus focus = setup->canvas.focus;
    if (!kf_picture_load_stretched(picture, size, setup->canvas.format.depth, setup->thread_count,
                                   loaded, err) ||
        (focus.kind == KF_FOCUS_AUTO && !kf_picture_find_focus(loaded, &focus, err)))
        return false;
    kf_image_normalize(loaded);
    kf_camera_set_path(&self->camera, focus,
                       kf_decimal_to_double(kf_frames_to_seconds(setup->frame_count, setup->rate)));
    kf_camera_round_steps(&self->camera, setup->frame_count);
    return true;
}

/* Only --fit none has padding, and it loads the image at its native size. */
static bool add_padding(const motion_source *self, kf_image *loaded, kf_error *err)
{
    const kf_size size = self->camera.placement.scaled;
    const kf_canvas transparent = { .size = size,
                                    .padded_size = size,
                                    .format = kf_format_rgb(KF_RGBA, loaded->format.depth),
                                    .background = { .kind = KF_BACKGROUND_COLOR } };
    return !has_padding(&self->camera) || kf_canvas_place(&transparent, loaded, err);
}

/* A solid colour is invariant under motion, so it can be composited once. */
static bool can_flatten(const kf_canvas *canvas)
{
    return canvas->background.kind != KF_BACKGROUND_BLUR &&
           !kf_color_is_transparent(canvas->background.color);
}

static bool flatten_if_possible(const kf_canvas *canvas, kf_image *loaded, kf_error *err)
{
    if (loaded->format.channel_count != KF_RGBA || !can_flatten(canvas))
        return true;
    kf_image flattened = { 0 };
    const bool ok = kf_flatten(&flattened, loaded, canvas->background.color.rgba, err);
    kf_image_release(loaded);
    *loaded = flattened;
    return ok;
}

static bool draw_background(motion_source *self, const kf_image *loaded, kf_error *err)
{
    const kf_canvas *canvas = &self->setup->canvas;
    const bool has_alpha =
        (loaded->format.channel_count == KF_RGBA || has_padding(&self->camera)) &&
        !can_flatten(canvas);
    if (!has_alpha && kf_size_equal(self->camera.placement.window.size, canvas->size))
        return true;
    kf_background_renderer background_renderer = { 0 };
    const bool ok =
        kf_image_reserve(&self->background, canvas->padded_size,
                         has_alpha ? kf_canvas_get_interleaved_format(canvas) : canvas->format,
                         err) &&
        kf_background_draw(&background_renderer, canvas->background, loaded,
                           self->setup->input->size, &self->background, err);
    kf_background_renderer_release(&background_renderer);
    return ok;
}

/* Returns an RGB view of a planar RGBA image: its colour, or its alpha as grey. */
static kf_image get_opaque_view(const kf_image *image, bool selects_alpha)
{
    kf_image view = kf_image_get_view(image, 0, 0, image->size);
    view.format.channel_count = KF_RGB;
    for (int i = 0; selects_alpha && i < KF_RGB; i++)
        view.planes[i] = image->planes[KF_RGB];
    return view;
}

/* zimg premultiplies in floating point, which is not bit-exact across CPUs. */
static bool resize_premultiplied(kf_converter *converter, const kf_image *src, kf_region region,
                                 const kf_image *dst, kf_error *err)
{
    const kf_image sources[] = { get_opaque_view(src, false), get_opaque_view(src, true) };
    const kf_image targets[] = { get_opaque_view(dst, false), get_opaque_view(dst, true) };
    return kf_convert(converter, &sources[0], &region, &targets[0], err) &&
           kf_convert(converter, &sources[1], &region, &targets[1], err);
}

static bool cache_planes(motion_source *self, const kf_image *loaded, kf_error *err)
{
    const bool has_alpha = loaded->format.channel_count == KF_RGBA;
    kf_pixel_format format = has_alpha ? kf_format_rgb(KF_RGBA, 16) : self->setup->canvas.format;
    format.layout = MAX(format.layout, KF_PLANAR_RGB);
    format.channel_count = loaded->format.channel_count;
    const kf_size even = kf_size_round_up_to_even(self->size);
    const kf_region region = { 0, 0, (double)loaded->size.width * even.width / self->size.width,
                               (double)loaded->size.height * even.height / self->size.height };
    kf_converter converter = { 0 };
    kf_image premultiplied = { 0 };
    bool ok = kf_image_reserve(&self->picture, even, format, err) &&
              (!has_alpha || kf_image_reserve(&premultiplied, loaded->size, format, err));
    if (ok && has_alpha) {
        kf_premultiply(&premultiplied, loaded);
        ok = resize_premultiplied(&converter, &premultiplied, region, &self->picture, err);
    } else if (ok) {
        ok = kf_convert(&converter, loaded, &region, &self->picture, err);
    }
    kf_image_release(&premultiplied);
    kf_converter_release(&converter);
    return ok;
}

static void close_motion(void *data)
{
    motion_source *self = data;
    for (int i = 0; i < self->setup->worker_count; i++) {
        motion_worker *worker = &self->workers[i];
        kf_scaler_release(&worker->scaler);
        kf_converter_release(&worker->converter);
        kf_image_release(&worker->premultiplied);
    }
    kf_image_release(&self->picture);
    kf_image_release(&self->background);
    g_free(self);
}

static void *open_motion(const kf_source_setup *setup, kf_error *err)
{
    motion_source *self =
        g_malloc0(sizeof *self + (size_t)setup->worker_count * sizeof(motion_worker));
    self->setup = setup;
    self->camera = choose_camera(setup->input, setup->canvas.size);
    kf_image loaded = { 0 };
    const bool ok = load_image(self, &loaded, err) && draw_background(self, &loaded, err) &&
                    add_padding(self, &loaded, err) &&
                    flatten_if_possible(&setup->canvas, &loaded, err) &&
                    cache_planes(self, &loaded, err);
    kf_image_release(&loaded);
    if (ok)
        return self;
    close_motion(self);
    return nullptr;
}

static bool render_layer(const motion_source *self, motion_worker *worker, kf_region region,
                         kf_error *err)
{
    const kf_size size = self->camera.placement.window.size;
    kf_image *premultiplied = &worker->premultiplied;
    if (!kf_image_reserve(premultiplied, size, self->picture.format, err) ||
        !resize_premultiplied(&worker->converter, &self->picture, region, premultiplied, err) ||
        !kf_image_reserve(&worker->scaler.layer, size,
                          kf_format_rgb(KF_RGBA, self->setup->canvas.format.depth), err))
        return false;
    kf_unpremultiply(&worker->scaler.layer, premultiplied);
    return true;
}

static bool convert_frame(void *data, int worker_index, int64_t index, const kf_image *frame,
                          kf_error *err)
{
    motion_source *self = data;
    motion_worker *worker = &self->workers[worker_index];
    const kf_canvas *canvas = &self->setup->canvas;
    const double progress = (double)index / (double)MAX(self->setup->frame_count - 1, 1);
    const kf_region region = kf_camera_get_region(&self->camera, progress, self->size);
    if (self->picture.format.channel_count == KF_RGBA)
        return render_layer(self, worker, region, err) &&
               kf_scaler_draw_layer(&worker->scaler, canvas, &self->background, frame, err);
    return kf_scaler_draw_region(&worker->scaler, canvas, &self->picture, region,
                                 self->camera.placement.window, &self->background, frame, err);
}

const kf_source_ops kf_motion_source = { .probe = kf_still_probe,
                                         .free_private_data = kf_still_free_private_data,
                                         .open = open_motion,
                                         .convert_frame = convert_frame,
                                         .close = close_motion };
