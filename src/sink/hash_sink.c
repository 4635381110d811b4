#include "format/hash/hash_file.h"
#include "sink/sink_caps.h"

typedef struct hash_sink {
    kf_sink_setup setup;
    kf_hash_file file;
    kf_hash last_hashes[]; /* one per worker */
} hash_sink;

static void *open_sink(const kf_sink_setup *setup, kf_error *)
{
    hash_sink *sink = g_malloc0(sizeof *sink + (size_t)setup->worker_count * sizeof(kf_hash));
    sink->setup = *setup;
    sink->file = (kf_hash_file){ setup->size, setup->format.depth, setup->timeline->rate,
                                 g_array_new(FALSE, FALSE, sizeof(kf_frame_hash)) };
    g_array_set_size(sink->file.frames, (guint)kf_range_get_count(setup->range));
    return sink;
}

static bool hash_frames(void *self, const kf_frame *frame, kf_error *)
{
    hash_sink *sink = self;
    kf_hash *hash = &sink->last_hashes[frame->worker_index];
    if (!frame->is_repeat) {
        kf_image image = frame->image;
        kf_image_normalize(&image);
        *hash = kf_hash_pixels(&image);
    }
    for (int64_t index = frame->indices.first; index <= frame->indices.last; index++)
        g_array_index(sink->file.frames, kf_frame_hash, index - sink->setup.range.first) =
            (kf_frame_hash){ index, *hash };
    return true;
}

static bool finish_sink(void *self, kf_error *err)
{
    const hash_sink *sink = self;
    g_autofree char *text = kf_hash_file_format(&sink->file);
    return kf_staging_write(sink->setup.staging, sink->setup.target->name, text, strlen(text), err);
}

static void destroy_sink(void *self)
{
    hash_sink *sink = self;
    g_array_unref(sink->file.frames);
    g_free(sink);
}

bool kf_hash_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    static const kf_sink_ops ops = { .open = open_sink,
                                     .process_frame = hash_frames,
                                     .finish = finish_sink,
                                     .destroy = destroy_sink };
    if (!kf_query_rgb_caps(request, caps, err))
        return false;
    caps->ops = &ops;
    caps->is_staged = caps->is_draw_bound = true;
    return true;
}
