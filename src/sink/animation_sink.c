#include "encode/animation/dirty_region.h"
#include "mux/animation_muxer.h"
#include "sink/sink_caps.h"
#include "util/module.h"

#include <pthread.h>

typedef struct animation_worker {
    kf_image rgba;
    kf_buffer mask;
    void *encoder;
    kf_animation_packet packet; /* empty if the frame is unchanged */
} animation_worker;

typedef struct animation_sink {
    kf_sink_setup setup;
    const kf_animation_codec *codec;
    kf_animation_muxer muxer;

    pthread_mutex_t lock; /* protects the next three fields */
    pthread_cond_t next_index_changed;
    int64_t next_index;
    kf_dirty_tracker dirty_tracker;

    animation_worker workers[];
} animation_sink;

static void destroy_sink(void *self)
{
    animation_sink *sink = self;
    for (animation_worker *state = sink->workers; state < sink->workers + sink->setup.worker_count;
         state++) {
        kf_image_release(&state->rgba);
        kf_buffer_release(&state->mask);
        if (state->encoder)
            sink->codec->release(state->encoder);
        g_free(state->encoder);
        g_clear_pointer(&state->packet.data, g_byte_array_unref);
    }
    kf_dirty_tracker_release(&sink->dirty_tracker);
    kf_animation_muxer_release(&sink->muxer);
    g_free(sink);
}

/* Allocate everything for update_dirty_region now: a worker that failed before reaching it would
 * deadlock the others. */
static bool init_sink(animation_sink *sink, kf_error *err)
{
    const kf_sink_setup *setup = &sink->setup;
    for (animation_worker *state = sink->workers; state < sink->workers + setup->worker_count;
         state++) {
        state->encoder = g_malloc0(sink->codec->encoder_size);
        state->packet.data = g_byte_array_new();
        if (!kf_image_reserve(&state->rgba, setup->size, kf_format_rgb(KF_RGBA, 8), err) ||
            !kf_buffer_reserve(&state->mask, kf_size_get_area(setup->size), err))
            return false;
    }
    g_autofree char *path = kf_staging_add(setup->staging, setup->target->name);
    return kf_dirty_tracker_init(&sink->dirty_tracker, setup->size, sink->codec->block_size,
                                 setup->format.channel_count == KF_RGB, err) &&
           kf_animation_muxer_open(&sink->muxer, path, sink->workers->encoder, err);
}

static void *open_sink(const kf_sink_setup *setup, kf_error *err)
{
    const kf_animation_format *format = kf_find_animation_format(setup->target->path);
    const kf_animation_codec *codec =
        format->codec ? format->codec : kf_module_load(format->extension, err);
    if (!codec)
        return nullptr;
    animation_sink *sink =
        g_malloc0(sizeof *sink + (size_t)setup->worker_count * sizeof(animation_worker));
    *sink = (animation_sink){ .setup = *setup,
                              .codec = codec,
                              .muxer = { .output_path = setup->target->path,
                                         .format = format,
                                         .codec = codec,
                                         .options = setup->settings,
                                         .rate = setup->timeline->rate,
                                         .frames = setup->range,
                                         .header.size = setup->size },
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .next_index_changed = PTHREAD_COND_INITIALIZER,
                              .next_index = setup->range.first };
    if (init_sink(sink, err))
        return sink;
    destroy_sink(sink);
    return nullptr;
}

/* The 32-bit load of the last RGB pixel relies on the image's one sample of padding. */
static void copy_as_rgba(const kf_image *dst, const kf_image *src)
{
    if (src->format.channel_count == KF_RGBA) {
        kf_image_copy_pixels(dst, src);
        return;
    }
    const uint8_t *restrict in = src->planes[0];
    uint32_t *restrict out = kf_get_rgba_row(dst, 0);
    const size_t pixel_count = kf_size_get_area(src->size);
    for (size_t i = 0; i < pixel_count; i++) {
        uint32_t pixel;
        memcpy(&pixel, in + i * KF_RGB, sizeof pixel);
        out[i] = pixel | KF_ALPHA_MASK;
    }
}

static bool is_static_frame(const kf_timeline *timeline, int64_t frame_index)
{
    const kf_scene scene = kf_timeline_get_scene(timeline, frame_index);
    /* The last frame of an overlay's fade is the first of the hold that follows it. */
    const kf_scene next =
        kf_timeline_get_scene(timeline, MIN(frame_index + 1, timeline->frame_count - 1));
    const bool is_hold =
        kf_timeline_get_segment(timeline, frame_index).is_hold || kf_scene_equal(scene, next);
    return kf_timeline_is_covered(timeline, scene) ||
           (scene.level == 0 && (!scene.overlay_count || is_hold) &&
            timeline->items[scene.from.item_index].playback == KF_PLAYBACK_STILL);
}

/* Blocks until the previous frame has been processed. */
static kf_subframe_rect update_dirty_region(animation_sink *sink, const kf_frame *frame,
                                            bool is_lossless)
{
    const animation_worker *state = &sink->workers[frame->worker_index];
    pthread_mutex_lock(&sink->lock);
    while (sink->next_index != frame->indices.first)
        pthread_cond_wait(&sink->next_index_changed, &sink->lock);
    const kf_subframe_rect rect =
        kf_dirty_tracker_update(&sink->dirty_tracker, &state->rgba, is_lossless, state->mask.data);
    sink->next_index = frame->indices.last + 1;
    pthread_cond_broadcast(&sink->next_index_changed);
    pthread_mutex_unlock(&sink->lock);
    return rect;
}

static bool encode_frame(void *self, const kf_frame *frame, kf_error *err)
{
    animation_sink *sink = self;
    const kf_image_encoder_options *options = sink->setup.settings;
    animation_worker *state = &sink->workers[frame->worker_index];
    copy_as_rgba(&state->rgba, &frame->image);
    kf_subframe subframe = { .is_static =
                                 is_static_frame(sink->setup.timeline, frame->indices.first) };
    subframe.is_lossless = sink->codec->is_lossless(options, &state->rgba, subframe.is_static);
    subframe.rect = state->packet.rect = update_dirty_region(sink, frame, subframe.is_lossless);
    g_byte_array_set_size(state->packet.data, 0);
    if (!subframe.rect.size.width)
        return true;
    subframe.image = kf_crop_to_dirty_region(&state->rgba, state->mask.data, subframe.rect);
    return sink->codec->encode(state->encoder, options, &subframe, state->packet.data, err);
}

static bool write_frame(void *self, const kf_frame *frame, kf_error *err)
{
    animation_sink *sink = self;
    kf_animation_packet *packet = &sink->workers[frame->worker_index].packet;
    return !packet->data->len ||
           kf_animation_muxer_add_packet(&sink->muxer, packet, frame->indices.first, err);
}

static bool finish_sink(void *self, kf_error *err)
{
    animation_sink *sink = self;
    return kf_animation_muxer_finish(&sink->muxer, err);
}

static const kf_sink_ops animation_ops = { .open = open_sink,
                                           .process_frame = encode_frame,
                                           .write_frame = write_frame,
                                           .finish = finish_sink,
                                           .destroy = destroy_sink };

static bool check_options(const kf_animation_format *format, const kf_job *job, const char *path,
                          kf_error *err)
{
    const kf_rate rate = job->timing.rate;
    if (kf_job_has_alpha(job) && !format->supports_alpha)
        return kf_fail(err, KF_ERR_USAGE,
                       "transparent: GIF has no partial transparency; write WebP (.webp) or APNG "
                       "(.apng)");
    if (job->depth > 8)
        return kf_fail(err, KF_ERR_USAGE,
                       "--bit-depth %d: %s has 8 bits; drop it, or write a video or PNG frames",
                       job->depth, path);
    if (rate.num > (int64_t)format->max_fps * rate.den)
        return kf_fail(err, KF_ERR_USAGE,
                       "--fps: browsers would slow %s down; give at most %d, or write a video",
                       path, format->max_fps);
    return true;
}

bool kf_animation_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    constexpr int MAX_DEFAULT_DIMENSION = 1280;
    const char *path = request->target->path;
    const kf_animation_format *format = kf_find_animation_format(path);
    if (!check_options(format, request->job, path, err) || !kf_query_rgb_caps(request, caps, err))
        return false;
    caps->ops = &animation_ops;
    caps->is_staged = true;
    caps->max_side = format->max_side;
    caps->max_fps = format->max_fps;
    caps->max_run_length = 0;
    caps->default_rate = format->default_rate;
    caps->max_default_size = (kf_size){ MAX_DEFAULT_DIMENSION, MAX_DEFAULT_DIMENSION };
    caps->size_reason = "large for an animation";
    return true;
}
