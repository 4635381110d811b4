#include "mux/copied_track.h"

#include "mux/bitmap_cues.h"
#include "mux/cue_merger.h"
#include "mux/data_track.h"
#include "util/string_utils.h"

typedef struct copied_track {
    kf_track base;
    kf_muxer *muxer;
    const kf_track_plan *plan;
    const AVStream *stream;
    AVRational time_base; /* of every time below, and of the packets once they are read */
    AVCodecContext *subtitle_encoder;
    AVPacket *packet;                           /* being written; media->packet is the next */
    int64_t next_sample;                        /* the state of av_rescale_delta */
    int64_t read_order_offset, next_read_order; /* of ASS events */

    /* The state of the current segment. */
    guint segment_index;
    kf_media *media; /* has a decoder for text subtitles; null until the segment is due */
    bool has_pending_packet, has_ended;
    int64_t start_time, duration, delay;
    int64_t last_start; /* relative to start_time */
    kf_cue_merger merger;
    GByteArray *clearing_packet; /* empty unless a PGS cue is displayed */
    int malformed_count, excess_cue_count;

    /* The source's AVPackets while consecutive segments share it, so that it is demuxed once. */
    GPtrArray *cached_packets;
    guint cache_index; /* of the next packet */
} copied_track;

static const kf_track_segment *get_segment(const copied_track *track)
{
    return &g_array_index(track->plan->segments, kf_track_segment, track->segment_index);
}

static bool is_source_reused(const copied_track *track)
{
    const kf_track_segment *segment = get_segment(track);
    return track->segment_index + 1 < track->plan->segments->len &&
           segment[1].track_number == segment->track_number &&
           strcmp(segment[1].path, segment->path) == 0;
}

/* Matroska rounds timestamps to 1 ms, so the exact ones are restored from the packet lengths. */
static bool write_audio_packet(copied_track *track, AVPacket *packet, kf_error *err)
{
    AVCodecParameters *codec = track->media->stream->codecpar;
    const AVRational source_base = track->media->stream->time_base;
    const AVRational sample_base = { 1, codec->sample_rate };
    int sample_count = av_get_audio_frame_duration2(codec, packet->size);
    if (sample_count <= 0)
        sample_count = MAX(codec->frame_size, 0);
    packet->dts = packet->pts = av_rescale_delta(source_base, packet->pts, sample_base,
                                                 sample_count, &track->next_sample, sample_base);
    packet->duration = av_rescale_q(packet->duration, source_base, sample_base);
    return kf_muxer_write_packet(track->muxer, track->stream, sample_base, packet, err);
}

/* In mov_text, a sample with a text length of 0 fills each gap. The muxer writes its own. */
static bool is_empty_cue(const AVStream *stream, const AVPacket *packet)
{
    return packet->size == 0 || (stream->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT &&
                                 packet->size >= 2 && !packet->data[0] && !packet->data[1]);
}

/* `code` is the libav result of preparing the packet. */
static bool write_prepared_packet(copied_track *track, AVPacket *packet, int code, kf_error *err)
{
    if (code == AVERROR(ENOMEM))
        return kf_fail_memory(err);
    track->malformed_count += code < 0;
    if (code < 0 || is_empty_cue(track->stream, packet))
        return true;
    packet->dts = packet->pts += track->delay;
    return kf_muxer_write_packet(track->muxer, track->stream, track->time_base, packet, err);
}

/* An ASS event starts with its ReadOrder. Players discard an event whose ReadOrder they have seen,
 * so each segment's follow those of the previous one. Returns a libav result. */
static int offset_read_order(copied_track *track, AVPacket *packet)
{
    g_autofree char *event = g_strndup((const char *)packet->data, (size_t)packet->size);
    char *fields = nullptr;
    const int64_t source_order = g_ascii_strtoll(event, &fields, 10);
    const int64_t order = track->read_order_offset + CLAMP(source_order, 0, INT32_MAX);
    track->next_read_order = MAX(track->next_read_order, order + 1);
    if (!track->read_order_offset)
        return 0;
    char *text = g_strdup_printf("%" PRId64 "%s", order, fields);
    g_autoptr(GByteArray) data = g_byte_array_new_take((guint8 *)text, strlen(text));
    return kf_set_packet_data(packet, data);
}

/* Replaces the data of `packet`. Returns a libav result. */
static int encode_cue(const copied_track *track, const AVSubtitle *cue, AVPacket *packet)
{
    constexpr guint MAX_MARKUP_SIZE = 1 << 16;
    g_autoptr(GByteArray) data = g_byte_array_new();
    g_byte_array_set_size(data, (guint)packet->size + MAX_MARKUP_SIZE);
    const int code = cue->num_rects ? avcodec_encode_subtitle(track->subtitle_encoder, data->data,
                                                              (int)data->len, cue)
                                    : 0;
    av_packet_free_side_data(packet);
    return code < 0 ? code : kf_set_packet_data(packet, g_byte_array_set_size(data, (guint)code));
}

/* Writes what the merged cues show before `limit`. It overwrites track->packet. */
static bool write_merged_cues(copied_track *track, int64_t limit, kf_error *err)
{
    AVPacket *packet = track->packet;
    for (;;) {
        av_packet_unref(packet);
        g_autofree char *event = kf_cue_merger_pop(&track->merger, limit, &packet->pts);
        if (!event)
            return true;
        packet->duration = track->merger.time - packet->pts;
        AVSubtitleRect *rect = &(AVSubtitleRect){ .type = SUBTITLE_ASS, .ass = event };
        const int code = encode_cue(track, &(AVSubtitle){ .num_rects = 1, .rects = &rect }, packet);
        if (!write_prepared_packet(track, packet, code, err))
            return false;
    }
}

static bool merge_cue(copied_track *track, const AVSubtitle *cue, int64_t start, int64_t end,
                      kf_error *err)
{
    const bool ok = write_merged_cues(track, start, err);
    for (unsigned i = 0; ok && i < cue->num_rects; i++)
        track->excess_cue_count +=
            cue->rects[i]->ass && !kf_cue_merger_add(&track->merger, cue->rects[i]->ass, end);
    return ok;
}

/* Adapts a packet that is copied to its position in the output. Returns a libav result. */
static int adapt_copied_cue(copied_track *track, AVPacket *packet)
{
    switch (track->stream->codecpar->codec_id) {
    case AV_CODEC_ID_ASS:
        return offset_read_order(track, packet);
    case AV_CODEC_ID_HDMV_PGS_SUBTITLE:
        kf_update_pgs_clearing_packet(track->clearing_packet, packet->data, (size_t)packet->size);
        return 0;
    case AV_CODEC_ID_DVD_SUBTITLE:
        const int code = av_packet_make_writable(packet);
        if (code >= 0)
            kf_limit_dvd_cue(packet->data, (size_t)packet->size,
                             av_rescale_q(track->duration - packet->pts, track->time_base,
                                          (AVRational){ 1, 1000 }));
        return code;
    default:
        return 0;
    }
}

/* Clears a PGS cue at the end of the segment. It overwrites track->packet. */
static bool write_clearing_packet(copied_track *track, kf_error *err)
{
    if (!track->clearing_packet->len)
        return true;
    av_packet_unref(track->packet);
    track->packet->pts = track->duration;
    const int code = kf_set_packet_data(track->packet, track->clearing_packet);
    g_byte_array_set_size(track->clearing_packet, 0);
    return write_prepared_packet(track, track->packet, code, err);
}

/* Clips track->packet, a subtitle or telemetry packet, to the part of the clip that is used. */
static bool write_timed_packet(copied_track *track, AVPacket *packet, kf_error *err)
{
    const int64_t end = MIN(av_sat_add64(packet->pts, MAX(packet->duration, 0)), track->duration);
    if ((packet->pts < 0 && end <= 0) || packet->pts >= track->duration ||
        is_empty_cue(track->media->stream, packet))
        return true;
    packet->dts = packet->pts = MAX(packet->pts, 0);
    packet->duration = end - packet->pts;
    AVSubtitle cue = {};
    int code = packet->pts < track->last_start ? AVERROR_INVALIDDATA
               : track->media->decoder
                   ? avcodec_decode_subtitle2(track->media->decoder, &cue, &(int){ 0 }, packet)
                   : 0;
    if (code >= 0)
        track->last_start = packet->pts;
    const AVCodecContext *encoder = code >= 0 ? track->subtitle_encoder : nullptr;
    const bool merges = encoder && encoder->codec_id == AV_CODEC_ID_MOV_TEXT;
    if (encoder && !merges)
        code = encode_cue(track, &cue, packet);
    else if (code >= 0)
        code = adapt_copied_cue(track, packet);
    const bool ok = merges ? merge_cue(track, &cue, packet->pts, end, err)
                           : write_prepared_packet(track, packet, code, err);
    avsubtitle_free(&cue);
    return ok;
}

static void warn_about_packets(const copied_track *track, int count, const char *outcome)
{
    if (count)
        g_ptr_array_add(track->muxer->notes,
                        g_strdup_printf("%s: %s track %d: %d packet%s %s", track->media->path,
                                        kf_get_stream_kind_name(track->plan->kind),
                                        track->media->track_number, count,
                                        kf_get_plural_suffix(count), outcome));
}

/* Fills media->packet. Returns a libav result. */
static int read_source_packet(copied_track *track)
{
    AVPacket *packet = track->media->packet;
    if (track->cache_index < track->cached_packets->len) {
        av_packet_unref(packet);
        return av_packet_ref(packet, track->cached_packets->pdata[track->cache_index++]);
    }
    const int code = kf_media_next_packet(track->media);
    if (code < 0 || !is_source_reused(track))
        return code;
    AVPacket *copy = av_packet_clone(packet);
    if (!copy)
        return AVERROR(ENOMEM);
    g_ptr_array_add(track->cached_packets, copy);
    track->cache_index++;
    return code;
}

/* Reads the next packet that has a timestamp, unless one is pending. */
static bool read_packet(copied_track *track, kf_error *err)
{
    /* Subtitles are stored in order, but less strictly than other packets. */
    const int64_t end =
        av_sat_add64(track->duration, av_rescale_q(1, (AVRational){ 1, 1 }, track->time_base));
    AVPacket *packet = track->media->packet;
    while (!track->has_pending_packet && !track->has_ended) {
        const int code = read_source_packet(track);
        if (code == AVERROR(ENOMEM))
            return kf_fail_memory(err);
        if (code < 0 && code != AVERROR_EOF && track->plan->kind == KF_STREAM_AUDIO)
            return kf_media_fail(track->media, av_err2str(code), err);
        if (code < 0 || packet->pts == AV_NOPTS_VALUE) {
            track->malformed_count += code != AVERROR_EOF;
            track->has_ended = code < 0;
            continue;
        }
        av_packet_rescale_ts(packet, track->media->stream->time_base, track->time_base);
        packet->pts = av_sat_sub64(packet->pts, track->start_time);
        /* A sparse track is read to its end, so that one wild timestamp loses nothing else. */
        track->has_pending_packet = packet->pts < end;
    }
    return true;
}

static int64_t seconds_to_ticks(const copied_track *track, kf_decimal seconds)
{
    return av_rescale_q(seconds, (AVRational){ 1, KF_ONE }, track->time_base);
}

static bool open_source(copied_track *track, kf_error *err)
{
    const kf_track_plan *plan = track->plan;
    const kf_track_segment *segment = get_segment(track);
    const enum AVMediaType type = plan->kind == KF_STREAM_AUDIO      ? AVMEDIA_TYPE_AUDIO
                                  : plan->kind == KF_STREAM_SUBTITLE ? AVMEDIA_TYPE_SUBTITLE
                                                                     : AVMEDIA_TYPE_DATA;
    kf_media *media = track->media =
        kf_media_open_track(segment->path, type, segment->track_number, err);
    if (!media || (kf_is_text_subtitle(media->stream) && !kf_media_open_decoder(media, 1, err)))
        return false;
    /* An encoder has its source's styles. Those of mov_text are in the header, and cannot change.
     */
    if (plan->action == KF_STREAM_COPY ||
        (track->subtitle_encoder && track->subtitle_encoder->codec_id == AV_CODEC_ID_MOV_TEXT))
        return true;
    if (!media->decoder)
        return kf_media_fail(media, "it changed while it was being read", err);
    avcodec_free_context(&track->subtitle_encoder);
    track->subtitle_encoder = kf_open_subtitle_encoder(track->muxer->container, media->decoder,
                                                       track->muxer->output_path, err);
    return track->subtitle_encoder;
}

static void begin_segment(copied_track *track)
{
    const kf_track_segment *segment = get_segment(track);
    track->start_time = seconds_to_ticks(track, segment->start_time);
    track->delay = seconds_to_ticks(track, segment->delay);
    track->duration = seconds_to_ticks(track, segment->delay + segment->seconds) - track->delay;
    track->has_pending_packet = track->has_ended = false;
    track->last_start = track->merger.time = 0;
    track->malformed_count = track->excess_cue_count = 0;
    track->read_order_offset = track->next_read_order;
    track->cache_index = 0;
}

static bool end_segment(copied_track *track, kf_error *err)
{
    if (!write_merged_cues(track, INT64_MAX, err) || !write_clearing_packet(track, err))
        return false;
    warn_about_packets(track, track->malformed_count, "dropped as malformed");
    warn_about_packets(track, track->excess_cue_count,
                       "dropped, because too many cues overlap; write .mkv");
    /* patch_data_track reads the source. */
    if (!is_source_reused(track) && !track->base.patch) {
        g_ptr_array_set_size(track->cached_packets, 0);
        g_clear_pointer(&track->media, kf_media_close);
    }
    if (++track->segment_index < track->plan->segments->len)
        begin_segment(track);
    return true;
}

/* Writes the segment's packets that start before `end_time`, which is relative to its start. */
static bool write_packets(copied_track *track, int64_t end_time, kf_error *err)
{
    AVPacket *packet = track->packet;
    if (!read_packet(track, err))
        return false;
    while (!track->has_ended && track->media->packet->pts < end_time) {
        av_packet_unref(packet);
        av_packet_move_ref(packet, track->media->packet);
        track->has_pending_packet = false;
        if (!read_packet(track, err) ||
            !(track->plan->kind == KF_STREAM_AUDIO ? write_audio_packet
                                                   : write_timed_packet)(track, packet, err))
            return false;
    }
    return true;
}

static bool advance_track(kf_track *base, int64_t frame_index, kf_error *err)
{
    copied_track *track = (copied_track *)base;
    const kf_muxer *muxer = track->muxer;
    const int64_t end_time =
        frame_index == muxer->frames.last
            ? INT64_MAX
            : av_rescale_q(frame_index + 1 - muxer->frames.first,
                           (AVRational){ muxer->rate.den, muxer->rate.num }, track->time_base);
    while (track->segment_index < track->plan->segments->len &&
           (track->media || track->delay < end_time)) {
        if (!(track->media || open_source(track, err)) ||
            !write_packets(track, end_time - track->delay, err))
            return false;
        if (!track->has_ended)
            break;
        if (!end_segment(track, err))
            return false;
    }
    return true;
}

static int patch_data_track(const kf_track *base, GBytes *file)
{
    const copied_track *track = (const copied_track *)base;
    return kf_patch_data_track(track->muxer->context->pb, file, track->media);
}

static void destroy_track(kf_track *base)
{
    copied_track *track = (copied_track *)base;
    kf_cue_merger_release(&track->merger);
    g_byte_array_unref(track->clearing_packet);
    avcodec_free_context(&track->subtitle_encoder);
    av_packet_free(&track->packet);
    g_ptr_array_unref(track->cached_packets);
    kf_media_close(track->media);
    g_free(track);
}

static bool add_track_stream(copied_track *track, kf_error *err)
{
    kf_muxer *muxer = track->muxer;
    if (track->subtitle_encoder) {
        track->stream = kf_muxer_add_stream(muxer, track->subtitle_encoder, err);
        return track->stream;
    }
    AVStream *stream = kf_muxer_add_stream_like(muxer, track->media->stream, err);
    if (!stream)
        return false;
    stream->time_base = track->time_base;
    track->stream = stream;
    return track->plan->kind != KF_STREAM_DATA ||
           kf_muxer_check(muxer, kf_reserve_data_track(stream, track->media), err);
}

bool kf_add_copied_track(kf_muxer *muxer, const kf_track_plan *plan, kf_error *err)
{
    copied_track *track = g_new(copied_track, 1);
    *track = (copied_track){
        .base = { .advance = advance_track,
                  .patch = plan->kind == KF_STREAM_DATA ? patch_data_track : nullptr,
                  .destroy = destroy_track },
        .muxer = muxer,
        .plan = plan,
        .packet = av_packet_alloc(),
        .next_sample = AV_NOPTS_VALUE,
        .clearing_packet = g_byte_array_new(),
        .cached_packets = g_ptr_array_new_with_free_func(kf_free_packet),
    };
    muxer->tracks = g_slist_append(muxer->tracks, track);
    if (!(track->packet || kf_fail_memory(err)) || !open_source(track, err))
        return false;
    /* Segments share a time base, so that rounding cannot make them overlap. */
    track->time_base =
        plan->segments->len > 1 ? (AVRational){ 1, 1000 } : track->media->stream->time_base;
    begin_segment(track);
    if (!add_track_stream(track, err))
        return false;
    if (track->delay > 0 && plan->kind == KF_STREAM_SUBTITLE)
        g_clear_pointer(&track->media, kf_media_close);
    return true;
}

AVCodecContext *kf_open_subtitle_encoder(const kf_container_format *container,
                                         const AVCodecContext *decoder, const char *output_path,
                                         kf_error *err)
{
    AVCodecContext *encoder =
        kf_create_av_encoder(output_path, container->subtitle_encoder_name, err);
    if (!encoder)
        return nullptr;
    encoder->time_base = (AVRational){ 1, 1000 };
    /* Decoded cues are ASS events, which refer to the styles in this header. */
    encoder->subtitle_header = (uint8_t *)av_strndup(
        decoder->subtitle_header ? (const char *)decoder->subtitle_header : "",
        (size_t)decoder->subtitle_header_size);
    encoder->subtitle_header_size =
        encoder->subtitle_header ? (int)strlen((const char *)encoder->subtitle_header) : 0;
    if (!kf_open_av_encoder(output_path, encoder, "", err))
        avcodec_free_context(&encoder);
    return encoder;
}
