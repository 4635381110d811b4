/* The video sink. It encodes chunks in parallel, and writes them and the copied ones in order. */
#include "encode/codecs/codecs.h"
#include "encode/h264/h264_encoders.h"
#include "mux/h264_level_patch.h"
#include "mux/planned_tracks.h"
#include "sink/sink.h"
#include "sink/video_plan.h"
#include "util/module.h"

#include <pthread.h>

typedef struct video_worker {
    kf_encoder_frame frame;
    kf_encoder intra_encoder; /* with an intra-only codec, each worker encodes its own frames */
} video_worker;

/* Owned by its chunk renderer until is_encoded, and then by the holder of write_lock. */
typedef struct video_chunk_state {
    kf_encoder encoder;
    GQueue packets;
    bool is_encoded;
} video_chunk_state;

typedef struct video_sink {
    kf_sink_setup setup;
    const kf_video_plan *plan;
    const kf_chunk *chunks;
    int chunk_count;
    video_chunk_state *states;
    GBytes *parameter_sets; /* of the first encoder */
    char *staged_path;

    /* A chunk renderer waits for this at the end of each chunk, so packets cannot accumulate behind
     * a slow disk. */
    pthread_mutex_t write_lock;
    int next_chunk; /* the first that is not completely written */
    kf_muxer muxer;
    kf_video_track track;

    video_worker workers[];
} video_sink;

static const kf_codec_ops *choose_codec_ops(const kf_encoder_settings *settings, kf_content content)
{
    static const kf_codec_ops *const ops[] = { [KF_CODEC_H264] = &kf_x264_ops,
                                               [KF_CODEC_HEVC] = &kf_x265_ops,
                                               [KF_CODEC_AV1] = &kf_av1_ops,
                                               [KF_CODEC_VP9] = &kf_vp9_ops,
                                               [KF_CODEC_PRORES] = &kf_prores_ops };
    if (settings->codec->id == KF_CODEC_H264 && settings->is_splice)
        return &kf_x264_splice_ops;
    if (settings->codec->id == KF_CODEC_HEVC && settings->is_splice)
        return &kf_x265_splice_ops;
    if (!settings->interpolates || content != KF_CONTENT_STILLS)
        return ops[settings->codec->id];
    return settings->codec->id == KF_CODEC_HEVC ? &kf_hevc_interpolation_ops
                                                : &kf_h264_interpolation_ops;
}

/* The file stores only the first encoder's parameter sets, so different ones would corrupt it. */
static bool open_encoder(video_sink *sink, const kf_chunk *chunk, kf_encoder *encoder,
                         kf_error *err)
{
    const kf_encoder_settings *settings = &sink->plan->encoder;
    *encoder =
        (kf_encoder){ .ops = choose_codec_ops(settings, chunk->content),
                      .settings = settings,
                      .frames = chunk->frames,
                      .content = chunk->content,
                      .thread_count =
                          settings->codec->is_intra_only ? 1 : sink->setup.chunk_thread_count };
    if (!kf_encoder_open(encoder, err))
        return false;
    g_autoptr(GBytes) sets =
        g_bytes_new(encoder->context->extradata, (size_t)encoder->context->extradata_size);
    if (!sink->parameter_sets)
        sink->parameter_sets = g_bytes_ref(sets);
    return g_bytes_equal(sets, sink->parameter_sets) ||
           kf_check_av_result(settings->output_path, AVERROR_BUG, err);
}

static bool open_video_track(video_sink *sink, kf_error *err)
{
    int index = 0;
    while (index < sink->chunk_count && kf_chunk_is_copied(&sink->chunks[index]))
        index++;
    kf_encoder *encoder = index < sink->chunk_count ? &sink->states[index].encoder : nullptr;
    return (!encoder || open_encoder(sink, &sink->chunks[index], encoder, err)) &&
           kf_video_track_open(&sink->track, encoder, err);
}

static void destroy_sink(void *self)
{
    video_sink *sink = self;
    for (int i = 0; i < sink->chunk_count; i++) {
        kf_encoder_release(&sink->states[i].encoder);
        g_queue_clear_full(&sink->states[i].packets, kf_free_packet);
    }
    for (int i = 0; i < sink->setup.worker_count; i++) {
        kf_encoder_release(&sink->workers[i].intra_encoder);
        kf_encoder_frame_release(&sink->workers[i].frame);
    }
    kf_video_track_release(&sink->track);
    kf_muxer_release(&sink->muxer);
    g_bytes_unref(sink->parameter_sets);
    g_free(sink->staged_path);
    g_free(sink->states);
    g_free(sink);
}

static void *open_sink(const kf_sink_setup *setup, kf_error *err)
{
    const kf_video_plan *plan = setup->settings;
    video_sink *sink = g_malloc0(sizeof *sink + (size_t)setup->worker_count * sizeof(video_worker));
    *sink = (video_sink){
        .setup = *setup,
        .plan = plan,
        .chunks = (const void *)plan->chunks->data,
        .chunk_count = (int)plan->chunks->len,
        .states = g_new0(video_chunk_state, plan->chunks->len),
        .staged_path = kf_staging_add(setup->staging, setup->target->name),
        .write_lock = PTHREAD_MUTEX_INITIALIZER,
        .muxer = { .container = plan->container,
                   .output_path = setup->target->path,
                   .rate = setup->timeline->rate,
                   .frames = setup->range,
                   .notes = setup->result->notes },
        .track = { .muxer = &sink->muxer,
                   .settings = &plan->encoder,
                   .source = &plan->copy_source },
    };
    bool ok = kf_muxer_open(&sink->muxer, sink->staged_path, err) && open_video_track(sink, err);
    ok = ok && kf_add_planned_tracks(&sink->muxer, &plan->contents, setup->thread_count > 1, err);
    if (ok && kf_muxer_write_header(&sink->muxer, err))
        return sink;
    destroy_sink(sink);
    return nullptr;
}

static bool write_chunk(video_sink *sink, int index, kf_error *err)
{
    const kf_chunk *chunk = &sink->chunks[index];
    if (kf_chunk_is_copied(chunk))
        return kf_video_track_copy(&sink->track, &chunk->copy, chunk->frames, err);
    GQueue *packets = &sink->states[index].packets;
    for (int64_t repeat = 0; repeat <= chunk->repeat_count; repeat++) {
        for (const GList *link = packets->head; link; link = link->next) {
            const AVPacket *packet = link->data;
            if (!kf_video_track_write(&sink->track, packet,
                                      packet->pts + repeat * kf_range_get_count(chunk->frames),
                                      err))
                return false;
        }
    }
    g_queue_clear_full(packets, kf_free_packet);
    return true;
}

/* Writes the complete chunks that are next, and what exists of the caller's own. */
static bool write_ready_chunks(video_sink *sink, int own_index, kf_error *err)
{
    for (; sink->next_chunk < sink->chunk_count; sink->next_chunk++) {
        const int index = sink->next_chunk;
        const bool is_complete =
            kf_chunk_is_copied(&sink->chunks[index]) || sink->states[index].is_encoded;
        if ((is_complete || (index == own_index && !sink->chunks[index].repeat_count)) &&
            !write_chunk(sink, index, err)) {
            sink->next_chunk = sink->chunk_count; /* so that nothing is written after a failure */
            return false;
        }
        if (!is_complete)
            break;
    }
    return true;
}

static bool process_frame(void *self, const kf_frame *frame, kf_error *err)
{
    video_sink *sink = self;
    video_worker *worker = &sink->workers[frame->worker_index];
    if (frame->is_repeat)
        return true;
    if (!kf_encoder_frame_prepare(&worker->frame, &sink->plan->encoder, frame->storage, err))
        return false;
    if (!sink->plan->encoder.codec->is_intra_only)
        return true;
    kf_encoder *encoder = &worker->intra_encoder;
    g_queue_clear_full(&encoder->packets, kf_free_packet);
    const kf_range first = { .first = frame->indices.first, .last = frame->indices.first };
    return (encoder->ops || open_encoder(sink, &sink->chunks[frame->chunk_index], encoder, err)) &&
           kf_encoder_write(encoder, worker->frame.image, first, err);
}

static bool queue_packets(video_sink *sink, const kf_frame *frame, kf_error *err)
{
    video_worker *worker = &sink->workers[frame->worker_index];
    video_chunk_state *state = &sink->states[frame->chunk_index];
    if (sink->plan->encoder.codec->is_intra_only) {
        for (int64_t index = frame->indices.first; index <= frame->indices.last; index++) {
            AVPacket *packet = av_packet_clone(g_queue_peek_head(&worker->intra_encoder.packets));
            if (!packet)
                return kf_fail_memory(err);
            packet->pts = index;
            g_queue_push_tail(&state->packets, packet);
        }
        return true;
    }
    kf_encoder *encoder = &state->encoder;
    if ((!encoder->ops && !open_encoder(sink, &sink->chunks[frame->chunk_index], encoder, err)) ||
        !kf_encoder_write(encoder, worker->frame.image, frame->indices, err))
        return false;
    kf_move_packets(&state->packets, &encoder->packets);
    return true;
}

static bool write_frame(void *self, const kf_frame *frame, kf_error *err)
{
    video_sink *sink = self;
    video_chunk_state *state = &sink->states[frame->chunk_index];
    if (!queue_packets(sink, frame, err))
        return false;
    const bool is_last = frame->indices.last == sink->chunks[frame->chunk_index].frames.last;
    if (is_last) {
        kf_encoder_release(&state->encoder);
        pthread_mutex_lock(&sink->write_lock);
    } else if (pthread_mutex_trylock(&sink->write_lock) != 0) {
        return true;
    }
    state->is_encoded = is_last;
    const bool ok = write_ready_chunks(sink, frame->chunk_index, err);
    pthread_mutex_unlock(&sink->write_lock);
    return ok;
}

static bool finish_sink(void *self, kf_error *err)
{
    video_sink *sink = self;
    return write_ready_chunks(sink, -1, err) && kf_muxer_finish(&sink->muxer, err) &&
           (sink->plan->encoder.codec->id != KF_CODEC_H264 ||
            kf_patch_h264_level(&sink->track, sink->staged_path, err));
}

KF_MODULE_EXPORT const kf_sink_ops kf_module_video = { .open = open_sink,
                                                       .process_frame = process_frame,
                                                       .write_frame = write_frame,
                                                       .finish = finish_sink,
                                                       .destroy = destroy_sink };
