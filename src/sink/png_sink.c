#include "encode/core/image_encoder_options.h"
#include "format/png/encode.h"
#include "fs/sequence_files.h"
#include "sink/sink_caps.h"

typedef struct png_sink {
    kf_sink_setup setup;
    kf_png_encoder *encoders; /* one per worker */
    GBytes *sequence_chunk;   /* a tEXt chunk to insert, or nullptr */
} png_sink;

static void *open_sink(const kf_sink_setup *setup, kf_error *)
{
    png_sink *sink = g_new(png_sink, 1);
    *sink = (png_sink){ .setup = *setup,
                        .encoders = g_new0(kf_png_encoder, (size_t)setup->worker_count),
                        .sequence_chunk = kf_sequence_make_text_chunk(setup->target) };
    return sink;
}

static GBytes *insert_sequence_chunk(const png_sink *sink, const kf_png_encoder *encoder)
{
    constexpr gssize header_size = 33; /* the signature and IHDR */
    const guint8 *file = encoder->file.data;
    if (!sink->sequence_chunk)
        return g_bytes_new_static(file, encoder->file_size);
    GString *output = g_string_new_len((const char *)file, (gssize)encoder->file_size);
    g_string_insert_len(output, header_size, g_bytes_get_data(sink->sequence_chunk, nullptr),
                        (gssize)g_bytes_get_size(sink->sequence_chunk));
    return g_string_free_to_bytes(output);
}

static bool write_frames(void *self, const kf_frame *frame, kf_error *err)
{
    const png_sink *sink = self;
    const kf_sink_setup *setup = &sink->setup;
    const kf_image_encoder_options *options = setup->settings;
    kf_png_encoder *encoder = &sink->encoders[frame->worker_index];

    if (!frame->is_repeat && !kf_png_encode(encoder, &frame->image, options->compression, err))
        return false;
    g_autoptr(GBytes) file = insert_sequence_chunk(sink, encoder);
    for (int64_t index = frame->indices.first; index <= frame->indices.last; index++) {
        g_autofree char *name = kf_target_get_frame_name(setup->target, index);
        if (!kf_staging_write(setup->staging, name, g_bytes_get_data(file, nullptr),
                              g_bytes_get_size(file), err))
            return false;
    }
    return true;
}

static void destroy_sink(void *self)
{
    png_sink *sink = self;
    for (int i = 0; i < sink->setup.worker_count; i++)
        kf_png_encoder_release(&sink->encoders[i]);
    g_free(sink->encoders);
    g_bytes_unref(sink->sequence_chunk);
    g_free(sink);
}

bool kf_png_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    static const kf_sink_ops ops = { .open = open_sink,
                                     .process_frame = write_frames,
                                     .destroy = destroy_sink };
    if (!kf_query_rgb_caps(request, caps, err))
        return false;
    caps->ops = &ops;
    caps->is_staged = true;
    caps->holds_one_frame = !kf_target_is_sequence(request->target);
    return true;
}
