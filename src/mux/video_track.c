#include "mux/video_track.h"

#include "decode/media/libav_compat.h"
#include "decode/media/packet_seek.h"
#include "format/h264/nal.h"
#include "mux/display_side_data.h"

/* The rest may be personal, or untrue of new frames, unless kf_add_display_metadata adds it. */
static int copy_side_data(AVStream *stream, const AVStream *source)
{
    static const enum AVPacketSideDataType types[] = { AV_PKT_DATA_DISPLAYMATRIX,
                                                       AV_PKT_DATA_ICC_PROFILE };
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    /* avcodec_parameters_copy has copied all of it. */
    av_packet_side_data_free(&stream->codecpar->coded_side_data,
                             &stream->codecpar->nb_coded_side_data);
#endif
    int code = 0;
    for (size_t i = 0; code >= 0 && i < G_N_ELEMENTS(types); i++)
        code =
            kf_stream_set_side_data(stream, types[i], kf_stream_find_side_data(source, types[i]));
    return code;
}

static bool is_nal_splice(const kf_video_track *track)
{
    return track->source->header_count && kf_codec_has_nal_units(track->settings->codec->id);
}

static bool open_clip(kf_video_track *track, const char *path, kf_error *err)
{
    if (track->media && strcmp(track->media->path, path) == 0)
        return true;
    kf_media_close(track->media);
    track->media = kf_media_open_packets(path, AVMEDIA_TYPE_VIDEO, err);
    return track->media;
}

/* Leaves the first clip open. */
static bool read_clip_headers(kf_video_track *track, kf_error *err)
{
    const kf_copy_source *source = track->source;
    for (int i = 0; is_nal_splice(track) && i < source->header_count; i++) {
        if (!open_clip(track, source->header_paths[i], err))
            return false;
        const AVCodecParameters *parameters = track->media->stream->codecpar;
        const kf_span record = { .data = parameters->extradata,
                                 .size = (size_t)parameters->extradata_size };
        const char *obstacle = kf_nal_track_add_clip(&track->nal, record, &track->clips[i]);
        if (obstacle)
            return kf_media_fail(track->media, obstacle, err);
        track->clips[i].keeps_all_sei = source->keeps_all_sei;
    }
    return !source->header_count || open_clip(track, source->header_paths[0], err);
}

static int merge_parameter_sets(kf_video_track *track, const AVCodecContext *encoder,
                                AVCodecParameters *parameters)
{
    const AVRational aspect = parameters->sample_aspect_ratio;
    if (encoder &&
        !kf_nal_track_add_header(&track->nal, (kf_span){ .data = encoder->extradata,
                                                         .size = (size_t)encoder->extradata_size }))
        return AVERROR_BUG;
    g_autoptr(GByteArray) record =
        kf_nal_track_write_record(&track->nal, (uint16_t)aspect.num, (uint16_t)aspect.den);
    return kf_set_extradata(&parameters->extradata, &parameters->extradata_size, record);
}

static int describe_as_source(kf_video_track *track, const AVCodecContext *encoder,
                              AVStream *stream)
{
    AVCodecParameters *parameters = stream->codecpar;
    int code = avcodec_parameters_copy(parameters, track->media->stream->codecpar);
    if (code >= 0)
        code = copy_side_data(stream, track->media->stream);
    /* The ProRes tag is its profile. Other tags belong to the container. */
    if (parameters->codec_id != AV_CODEC_ID_PRORES)
        parameters->codec_tag = track->settings->codec->tag;
    parameters->bit_rate = 0;
    stream->time_base = track->media->stream->time_base;
    /* The container may have overridden the bitstream. An SPS has 16 bits for each term. */
    const kf_ratio aspect = track->source->pixel_aspect;
    av_reduce(&stream->sample_aspect_ratio.num, &stream->sample_aspect_ratio.den, aspect.num,
              aspect.den, UINT16_MAX);
    parameters->sample_aspect_ratio = stream->sample_aspect_ratio;
    return code >= 0 && is_nal_splice(track) ? merge_parameter_sets(track, encoder, parameters)
                                             : code;
}

static AVRational get_frame_duration(const kf_video_track *track)
{
    return (AVRational){ track->muxer->rate.den, track->muxer->rate.num };
}

/* `offset` is in frames from the output's first. */
static int64_t frames_to_ticks(const kf_video_track *track, int64_t offset)
{
    return av_rescale_q(offset, get_frame_duration(track), track->time_base);
}

/* Encoded key frames repeat what the clip's first one states about its display. */
static void read_key_frame_sei(kf_video_track *track)
{
    const AVPacket *packet = track->media->packet;
    g_clear_pointer(&track->key_frame_sei, g_byte_array_unref);
    while (kf_media_next_packet(track->media) >= 0 && !(packet->flags & AV_PKT_FLAG_KEY)) {
    }
    track->key_frame_sei =
        kf_nal_track_get_static_sei(&track->nal, kf_get_packet_data(packet), track->clips);
}

bool kf_video_track_open(kf_video_track *track, const kf_encoder *encoder, kf_error *err)
{
    const AVCodecContext *context = encoder ? encoder->context : nullptr;
    track->packet_sizes = g_array_new(false, false, sizeof(int));
    track->frame_sei.settings = track->settings;
    track->nal.is_hevc = track->settings->codec->id == KF_CODEC_HEVC;
    if (!read_clip_headers(track, err))
        return false;
    AVStream *stream = kf_muxer_add_stream(track->muxer, track->media ? nullptr : context, err);
    if (!stream || (track->media &&
                    !kf_muxer_check(track->muxer, describe_as_source(track, context, stream), err)))
        return false;
    if (!kf_add_display_metadata(track->muxer, stream, track->settings, &track->key_frame_sei, err))
        return false;
    if (is_nal_splice(track))
        read_key_frame_sei(track);
    stream->avg_frame_rate = av_inv_q(get_frame_duration(track));
    track->stream = stream;
    track->time_base = stream->time_base;
    track->reorder_depth = MAX(track->source->reorder_depth, encoder ? encoder->reorder_depth : 0);
    for (int i = 1; i <= track->reorder_depth; i++)
        kf_pts_window_add(&track->pts_window, frames_to_ticks(track, -i));
    return true;
}

void kf_video_track_release(kf_video_track *track)
{
    g_clear_pointer(&track->packet_sizes, g_array_unref);
    g_clear_pointer(&track->key_frame_sei, g_byte_array_unref);
    kf_frame_sei_reader_release(&track->frame_sei);
    kf_nal_track_release(&track->nal);
    kf_media_close(track->media);
}

/* Regenerates DTS, because encoder delays differ: DTS is the sorted PTS sequence delayed by
 * `reorder_depth` packets. `clip` is null for an encoded packet. */
static bool write_packet(kf_video_track *track, AVPacket *packet, const kf_nal_clip *clip,
                         bool starts_run, kf_error *err)
{
    kf_muxer *muxer = track->muxer;
    if (is_nal_splice(track)) {
        g_autoptr(GByteArray) sample =
            kf_nal_track_convert_packet(&track->nal, kf_get_packet_data(packet), clip, starts_run);
        if (!kf_muxer_check(muxer, kf_set_packet_data(packet, sample), err))
            return false;
    }
    g_array_append_val(track->packet_sizes, packet->size);
    kf_pts_window_add(&track->pts_window, packet->pts);
    packet->dts = track->pts_window.times[track->reorder_depth];
    const int64_t frame_index = muxer->frames.first + av_rescale_q(packet->dts, track->time_base,
                                                                   get_frame_duration(track));
    return kf_muxer_write_packet(muxer, track->stream, track->time_base, packet, err) &&
           kf_muxer_advance_tracks(muxer, MIN(frame_index, muxer->frames.last - 1), err);
}

static int prepend_sei(const GByteArray *sei, AVPacket *packet)
{
    if (!sei)
        return 0;
    g_autoptr(GByteArray) data = g_byte_array_new();
    kf_nal_append(data, KF_NAL_ANNEX_B, kf_span_from_array(sei));
    return kf_set_packet_data(packet, g_byte_array_append(data, packet->data, (guint)packet->size));
}

bool kf_video_track_write(kf_video_track *track, const AVPacket *packet, int64_t frame_index,
                          kf_error *err)
{
    AVPacket *copy = av_packet_clone(packet);
    if (!copy)
        return kf_fail_memory(err);
    const int64_t offset = frame_index - track->muxer->frames.first;
    /* At a variable rate, the last copied frame keeps its duration. */
    copy->pts =
        frame_index == track->resume_frame ? track->resume_time : frames_to_ticks(track, offset);
    /* Without a duration, the edit list would cut the last frame. */
    copy->duration = frames_to_ticks(track, offset + 1) - copy->pts;
    const int64_t run_start = MAX(track->resume_frame, track->muxer->frames.first);
    const GByteArray *static_sei = copy->flags & AV_PKT_FLAG_KEY ? track->key_frame_sei : nullptr;
    g_autoptr(GByteArray) frame_sei = nullptr;
    const bool ok = kf_read_frame_sei(&track->frame_sei, run_start, frame_index, &frame_sei, err) &&
                    kf_muxer_check(track->muxer, prepend_sei(frame_sei, copy), err) &&
                    kf_muxer_check(track->muxer, prepend_sei(static_sei, copy), err) &&
                    write_packet(track, copy, nullptr, false, err);
    av_packet_free(&copy);
    return ok;
}

static bool read_packet(kf_media *media, kf_error *err)
{
    const int code = kf_media_next_packet(media);
    return code >= 0 || kf_media_fail(media, av_err2str(code), err);
}

static bool read_first_packet(kf_media *media, const kf_packet_run *run, kf_error *err)
{
    const AVPacket *packet = media->packet;
    bool ok = kf_media_seek_before(media, run->first_pts, err);
    do
        ok = ok && read_packet(media, err);
    while (ok && (packet->pts != run->first_pts || packet->size != run->first_size ||
                  (packet->flags & AV_PKT_FLAG_DISCARD)));
    return ok;
}

bool kf_video_track_copy(kf_video_track *track, const kf_packet_run *run, kf_range frames,
                         kf_error *err)
{
    track->resume_frame = frames.last + 1;
    track->resume_time = run->end_time;
    if (!open_clip(track, run->path, err))
        return false;
    kf_media *media = track->media;
    for (int64_t index = 0; index < run->packet_count; index++) {
        for (int i = 0; index == 1 && i < run->leading_count; i++) {
            if (!read_packet(media, err))
                return false;
        }
        if (!(index ? read_packet(media, err) : read_first_packet(media, run, err)))
            return false;
        AVPacket *packet = media->packet;
        av_packet_free_side_data(packet);
        packet->pts =
            kf_packet_run_get_time(run, packet->pts, media->stream->time_base, track->time_base);
        /* Muxers use only the last packet's duration, so no other may extend past it. */
        packet->duration = packet->pts == run->last_time
                               ? run->end_time - packet->pts
                               : MIN(frames_to_ticks(track, 1), run->last_time - packet->pts);
        if (index == 0)
            packet->flags |= AV_PKT_FLAG_KEY;
        if (!write_packet(track, packet, &track->clips[run->header_index], index == 0, err))
            return false;
    }
    return true;
}
