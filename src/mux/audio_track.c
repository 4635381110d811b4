#include "mux/audio_track.h"

#include "audio/envelope.h"
#include "audio/mixer.h"
#include "mux/aac_tuning.h"

#include <math.h>
#include <pthread.h>

constexpr int BIT_RATE_PER_CHANNEL = 96000;
constexpr guint MAX_QUEUED_PACKETS = 4096; /* about 90 s */
constexpr guint MAX_QUEUED_LOSSLESS_PACKETS = 512;

typedef enum track_state { ENCODING, ENDED, FAILED, CLOSED } track_state;

typedef struct audio_track {
    kf_track base;
    kf_muxer *muxer;
    const kf_track_plan *plan;
    const AVStream *stream;
    guint max_queued_packets;
    int64_t written_sample_count;
    int64_t end_sample; /* later samples are postroll */
    bool has_thread;
    pthread_t thread;

    /* Owned by that thread. */
    kf_mixer *mixer;
    AVCodecContext *encoder;
    AVFrame *frame;
    int64_t encoded_sample_count;
    kf_error error;

    pthread_mutex_t lock; /* protects the rest */
    pthread_cond_t changed;
    GQueue packets;
    track_state state;
} audio_track;

/* Rounds to `depth` bits, which are the high bits of the result. */
static int32_t quantize_sample(double sample, int depth)
{
    const double scale = (double)(INT64_C(1) << (depth - 1));
    return (int32_t)(llrint(CLAMP(sample * scale, -scale, scale - 1)) *
                     (INT64_C(1) << (32 - depth)));
}

/* `data` has the encoder's sample format, and `stride` is in samples. */
static void store_channel(void *data, int stride, const AVCodecContext *encoder,
                          const double *samples, int count)
{
    const enum AVSampleFormat format = av_get_packed_sample_fmt(encoder->sample_fmt);
    for (ptrdiff_t i = 0; i < count; i++) {
        if (format == AV_SAMPLE_FMT_FLT)
            ((float *)data)[i * stride] = (float)samples[i];
        else if (format == AV_SAMPLE_FMT_DBL)
            ((double *)data)[i * stride] = samples[i];
        else if (format == AV_SAMPLE_FMT_S16)
            ((int16_t *)data)[i * stride] = (int16_t)(quantize_sample(samples[i], 16) >> 16);
        else
            ((int32_t *)data)[i * stride] =
                quantize_sample(samples[i], encoder->bits_per_raw_sample);
    }
}

static int fill_frame(AVFrame *frame, const AVCodecContext *encoder, const kf_audio_block *block)
{
    av_frame_unref(frame);
    frame->format = encoder->sample_fmt;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = block->count;
    int code = av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout);
    if (code >= 0)
        code = av_frame_get_buffer(frame, 0);
    const int channel_count = encoder->ch_layout.nb_channels;
    const bool is_planar = av_sample_fmt_is_planar(encoder->sample_fmt);
    const ptrdiff_t sample_size = av_get_bytes_per_sample(encoder->sample_fmt);
    for (int c = 0; code >= 0 && c < channel_count; c++)
        store_channel(is_planar ? frame->extended_data[c] : frame->data[0] + c * sample_size,
                      is_planar ? 1 : channel_count, encoder, block->samples[c], block->count);
    return code;
}

static track_state encode_block(audio_track *track, GQueue *packets)
{
    const kf_audio_block *block = kf_mixer_read(track->mixer, &track->error);
    if (!block)
        return FAILED;
    int code = block->count ? fill_frame(track->frame, track->encoder, block) : 0;
    track->frame->pts = track->encoded_sample_count;
    track->encoded_sample_count += block->count;
    if (code >= 0 && block->count && kf_needs_noise_floor(track->encoder))
        kf_add_noise_floor(track->frame);
    if (code >= 0)
        code = kf_encode_av_frame(track->encoder, block->count ? track->frame : nullptr, packets);
    return !kf_muxer_check(track->muxer, code, &track->error) ? FAILED
           : block->count                                     ? ENCODING
                                                              : ENDED;
}

/* The caller holds the lock, which is released during encoding. */
static void queue_next_block(audio_track *track)
{
    pthread_mutex_unlock(&track->lock);
    GQueue packets = {};
    const track_state state = encode_block(track, &packets);
    pthread_mutex_lock(&track->lock);
    kf_move_packets(&track->packets, &packets);
    if (track->state == ENCODING)
        track->state = state;
    pthread_cond_broadcast(&track->changed);
}

static void *encode_ahead(void *self)
{
    audio_track *track = self;
    pthread_mutex_lock(&track->lock);
    while (track->state == ENCODING) {
        if (track->packets.length < track->max_queued_packets)
            queue_next_block(track);
        else
            pthread_cond_wait(&track->changed, &track->lock);
    }
    pthread_mutex_unlock(&track->lock);
    return nullptr;
}

/* *packet is null at the end. */
static bool dequeue_packet(audio_track *track, AVPacket **packet, kf_error *err)
{
    pthread_mutex_lock(&track->lock);
    while (track->state == ENCODING && track->packets.length == 0) {
        if (track->has_thread)
            pthread_cond_wait(&track->changed, &track->lock);
        else
            queue_next_block(track);
    }
    const bool ok = track->state != FAILED;
    *packet = ok ? g_queue_pop_head(&track->packets) : nullptr;
    if (track->packets.length == track->max_queued_packets / 2)
        pthread_cond_broadcast(&track->changed);
    pthread_mutex_unlock(&track->lock);
    if (!ok)
        *err = track->error;
    return ok;
}

/* Every track mixes the same --audio files, so each warning is reported once. */
static bool finish_mixer(const audio_track *track, kf_error *err)
{
    GPtrArray *notes = track->muxer->notes;
    g_autoptr(GPtrArray) new_notes = g_ptr_array_new_with_free_func(g_free);
    if (!kf_mixer_finish(track->mixer, new_notes, err))
        return false;
    for (guint i = 0; i < new_notes->len; i++) {
        if (!g_ptr_array_find_with_equal_func(notes, new_notes->pdata[i], g_str_equal, nullptr))
            g_ptr_array_add(notes, g_strdup(new_notes->pdata[i]));
    }
    return true;
}

static bool advance_track(kf_track *base, int64_t frame_index, kf_error *err)
{
    audio_track *track = (audio_track *)base;
    kf_muxer *muxer = track->muxer;
    const bool is_last = frame_index == muxer->frames.last;
    const int64_t end_sample =
        is_last ? INT64_MAX
                : kf_frame_to_sample(muxer->rate, frame_index + 1 - muxer->frames.first,
                                     track->encoder->sample_rate);
    bool ok = true;
    for (AVPacket *packet = nullptr; ok && track->written_sample_count < end_sample;
         av_packet_free(&packet)) {
        if (!dequeue_packet(track, &packet, err))
            return false;
        if (!packet)
            return !is_last || finish_mixer(track, err);
        /* Of the preroll, only the packet that primes the decoder is stored. */
        if (packet->pts < -track->encoder->initial_padding || packet->pts >= track->end_sample)
            continue;
        packet->duration = MIN(packet->pts + packet->duration, track->end_sample) - packet->pts;
        track->written_sample_count = packet->pts + packet->duration;
        ok = kf_muxer_write_packet(muxer, track->stream, track->encoder->time_base, packet, err);
    }
    return ok;
}

static void destroy_track(kf_track *base)
{
    audio_track *track = (audio_track *)base;
    pthread_mutex_lock(&track->lock);
    track->state = CLOSED;
    pthread_cond_broadcast(&track->changed);
    pthread_mutex_unlock(&track->lock);
    if (track->has_thread)
        pthread_join(track->thread, nullptr);
    g_queue_clear_full(&track->packets, kf_free_packet);
    av_frame_free(&track->frame);
    avcodec_free_context(&track->encoder);
    kf_mixer_destroy(track->mixer);
    g_free(track);
}

static enum AVSampleFormat get_sample_format(kf_lossless_format format)
{
    if (format.is_float)
        return format.depth == 64 ? AV_SAMPLE_FMT_DBL : AV_SAMPLE_FMT_FLT;
    return format.depth == 16 ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_S32;
}

static bool open_encoder(audio_track *track, AVChannelLayout layout, kf_error *err)
{
    const kf_container_format *container = track->muxer->container;
    const char *lossless_name = track->plan->lossless_encoder_name;
    const char *path = track->muxer->output_path;
    avcodec_free_context(&track->encoder);
    AVCodecContext *encoder = track->encoder = kf_create_av_encoder(
        path, lossless_name ? lossless_name : container->audio_encoder_name, err);
    if (!encoder)
        return false;
    encoder->ch_layout = layout;
    encoder->sample_fmt = container->audio_sample_format;
    encoder->sample_rate = track->plan->mix.sample_rate;
    encoder->time_base = (AVRational){ 1, track->plan->mix.sample_rate };
    if (lossless_name) {
        encoder->sample_fmt = get_sample_format(track->plan->lossless);
        encoder->bits_per_raw_sample = track->plan->lossless.depth;
        encoder->frame_size = KF_MAX_BLOCK_SAMPLES;
        return kf_open_av_encoder(path, encoder, "", err);
    }
    encoder->bit_rate = (int64_t)BIT_RATE_PER_CHANNEL * layout.nb_channels;
    return kf_open_av_encoder(
        path, encoder, encoder->codec_id == AV_CODEC_ID_AAC ? kf_get_aac_options(encoder) : "",
        err);
}

/* Each encoder supports only some surround layouts. */
static bool open_encoder_or_stereo(audio_track *track, AVChannelLayout layout, kf_error *err)
{
    const kf_track_plan *plan = track->plan;
    /* The mixer relabels some channels to suit the lossy codecs. */
    if (plan->lossless_encoder_name && layout.nb_channels > 2 && plan->lossless.channel_mask)
        av_channel_layout_from_mask(&layout, plan->lossless.channel_mask);
    if (layout.nb_channels > 2) {
        if (open_encoder(track, layout, &(kf_error){}))
            return true;
        g_ptr_array_add(
            track->muxer->notes,
            g_strdup_printf("%s: cannot hold this layout of %d channels, so it is stereo",
                            track->muxer->output_path, layout.nb_channels));
        av_channel_layout_default(&layout, 2);
    }
    return open_encoder(track, layout, err);
}

/* An abrupt start or end causes coding noise, which would be heard where --frames parts are joined.
 * The encoder therefore also gets the adjacent audio, in whole frames. */
static void add_margins(audio_track *track, kf_mixer_setup *mix)
{
    const int frame_size = track->encoder->frame_size;
    const kf_rate rate = mix->timeline->rate;
    const int64_t start = kf_frame_to_sample(rate, mix->range.first, mix->sample_rate);
    mix->preroll_samples = (int)MIN(start / frame_size, 2) * frame_size;
    mix->postroll_samples = 3 * frame_size;
    track->encoded_sample_count = -mix->preroll_samples;
    track->end_sample = kf_frame_to_sample(rate, mix->range.last + 1, mix->sample_rate) - start;
}

bool kf_add_audio_track(kf_muxer *muxer, const kf_track_plan *plan, bool uses_thread, kf_error *err)
{
    audio_track *track = g_new(audio_track, 1);
    *track = (audio_track){ .base = { .advance = advance_track, .destroy = destroy_track },
                            .muxer = muxer,
                            .plan = plan,
                            .end_sample = INT64_MAX,
                            .max_queued_packets = plan->lossless_encoder_name
                                                      ? MAX_QUEUED_LOSSLESS_PACKETS
                                                      : MAX_QUEUED_PACKETS,
                            .frame = av_frame_alloc(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER };
    muxer->tracks = g_slist_append(muxer->tracks, track);
    AVChannelLayout layout;
    if ((track->frame || kf_fail_memory(err)) && kf_mixer_probe(&plan->mix, &layout, err) &&
        open_encoder_or_stereo(track, layout, err))
        track->stream = kf_muxer_add_stream(muxer, track->encoder, err);
    if (!track->stream)
        return false;
    kf_mixer_setup mix = plan->mix;
    mix.is_quantized = plan->lossless_encoder_name && !plan->lossless.is_float;
    if (track->encoder->codec_id == AV_CODEC_ID_AAC)
        add_margins(track, &mix);
    track->mixer = kf_mixer_create(&mix, track->encoder->ch_layout,
                                   plan->lossless_encoder_name ? KF_MAX_BLOCK_SAMPLES
                                                               : track->encoder->frame_size);
    track->has_thread =
        uses_thread && pthread_create(&track->thread, nullptr, encode_ahead, track) == 0;
    return true;
}
