#include "mux/muxer.h"

#include "format/container/part_box.h"
#include "format/png/chunks.h"
#include "mux/mov_language.h"
#include "mux/mov_spherical.h"
#include "util/file.h"

#include <libavutil/opt.h>

bool kf_muxer_open(kf_muxer *muxer, const char *path, kf_error *err)
{
    /* libavformat treats names as URLs, and faststart reopens the file by this one. */
    g_autofree char *url = g_strconcat("file:", path, nullptr);
    int code =
        avformat_alloc_output_context2(&muxer->context, nullptr, muxer->container->muxer_name, url);
    if (code >= 0) {
        muxer->context->flags |= AVFMT_FLAG_BITEXACT;
        /* Older libavformat calls FLAC in MP4 experimental, and st3d and sv3d unofficial. */
        muxer->context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
        code = av_set_options_string(muxer->context->priv_data, muxer->container->muxer_options,
                                     "=", " ");
    }
    /* kf_is_own_output looks for this marker. */
    if (code >= 0 && muxer->container->is_matroska)
        code = av_dict_set(&muxer->context->metadata, "MUXING_SOFTWARE", KF_PNG_SOFTWARE, 0);
    if (code >= 0 && muxer->container->is_matroska && muxer->frames.first > 0)
        code = av_dict_set_int(&muxer->context->metadata, KF_PART_TAG, muxer->frames.first, 0);
    if (code >= 0)
        code = avio_open(&muxer->context->pb, url, AVIO_FLAG_WRITE);
    return kf_muxer_check(muxer, code, err);
}

static void destroy_track(void *data)
{
    kf_track *track = data;
    track->destroy(track);
}

void kf_muxer_release(kf_muxer *muxer)
{
    g_slist_free_full(muxer->tracks, destroy_track);
    if (muxer->context)
        avio_closep(&muxer->context->pb);
    avformat_free_context(muxer->context);
}

AVStream *kf_muxer_add_stream(kf_muxer *muxer, const AVCodecContext *encoder, kf_error *err)
{
    AVStream *stream = avformat_new_stream(muxer->context, nullptr);
    int code = stream ? 0 : AVERROR(ENOMEM);
    if (stream && encoder) {
        stream->time_base = encoder->time_base;
        stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
        code = avcodec_parameters_from_context(stream->codecpar, encoder);
    }
    return kf_muxer_check(muxer, code, err) ? stream : nullptr;
}

bool kf_muxer_write_header(kf_muxer *muxer, kf_error *err)
{
    /* MP4 and MOV round the duration to milliseconds, unless the movie's time scale is a multiple
     * of the frame rate. Other muxers lack this option. */
    constexpr int MIN_TIME_SCALE = 10000;
    int64_t time_scale = muxer->rate.num;
    while (time_scale < MIN_TIME_SCALE)
        time_scale *= 2;
    av_opt_set_int(muxer->context->priv_data, "movie_timescale", time_scale, 0);
    /* Matroska has no sample entry types. The ProRes tag is its profile. */
    AVCodecParameters *video = muxer->context->streams[0]->codecpar;
    if (muxer->container->is_matroska && video->codec_id != AV_CODEC_ID_PRORES)
        video->codec_tag = 0;
    return kf_muxer_check(muxer, avformat_write_header(muxer->context, nullptr), err);
}

bool kf_muxer_write_packet(kf_muxer *muxer, const AVStream *stream, AVRational time_base,
                           AVPacket *packet, kf_error *err)
{
#if LIBAVFORMAT_VERSION_MAJOR < 60
    /* Players subtract Opus's delay from Matroska's timestamps, but this muxer does not add it. */
    const AVCodecParameters *codec = stream->codecpar;
    if (muxer->container->is_matroska && codec->codec_id == AV_CODEC_ID_OPUS)
        packet->dts = packet->pts +=
            av_rescale_q(codec->initial_padding, (AVRational){ 1, codec->sample_rate }, time_base);
#endif
    av_packet_rescale_ts(packet, time_base, stream->time_base);
    packet->stream_index = stream->index;
    return kf_muxer_check(muxer, av_interleaved_write_frame(muxer->context, packet), err);
}

bool kf_muxer_advance_tracks(kf_muxer *muxer, int64_t frame_index, kf_error *err)
{
    for (GSList *link = muxer->tracks; link; link = link->next) {
        kf_track *track = link->data;
        if (!track->advance(track, frame_index, err))
            return false;
    }
    return true;
}

static int patch_tracks(const kf_muxer *muxer, const char *path)
{
    int code = 0;
    for (const GSList *link = muxer->tracks; code >= 0 && link; link = link->next) {
        const kf_track *track = link->data;
        if (!track->patch)
            continue;
        g_autoptr(GBytes) file = kf_file_try_read(path);
        code = file ? track->patch(track, file) : AVERROR(EIO);
    }
    return code;
}

/* Appends the `free` box that kf_is_own_output looks for. Remuxing discards it, unlike a tag. */
static int finish_boxes(const kf_muxer *muxer)
{
    static const char box[] = "free" KF_PNG_SOFTWARE;
    const AVFormatContext *context = muxer->context;
    const char *path = context->url + strlen("file:");
    const bool is_mov = strcmp(muxer->container->muxer_name, "mov") == 0;
    int64_t result = is_mov ? kf_patch_mov_languages(context, path) : 0;
    avio_flush(context->pb);
    if (result >= 0)
        result = patch_tracks(muxer, path);
    if (result >= 0 && is_mov)
        result = kf_patch_mov_spherical(context, path);
    if (result >= 0)
        result = avio_size(context->pb);
    if (result >= 0)
        result = avio_seek(context->pb, result, SEEK_SET);
    if (result < 0)
        return (int)result;
    if (muxer->frames.first > 0) {
        avio_wb32(context->pb, KF_PART_BOX_SIZE);
        avio_write(context->pb, (const uint8_t *)KF_PART_BOX_PREFIX, sizeof KF_PART_BOX_PREFIX - 1);
        avio_wb32(context->pb, (unsigned)muxer->frames.first);
    }
    avio_wb32(context->pb, sizeof(uint32_t) + sizeof box - 1);
    avio_write(context->pb, (const uint8_t *)box, sizeof box - 1);
    avio_flush(context->pb);
    return context->pb->error;
}

bool kf_muxer_finish(kf_muxer *muxer, kf_error *err)
{
    return kf_muxer_advance_tracks(muxer, muxer->frames.last, err) &&
           kf_muxer_check(muxer, av_write_trailer(muxer->context), err) &&
           (muxer->container->is_matroska || kf_muxer_check(muxer, finish_boxes(muxer), err)) &&
           kf_muxer_check(muxer, avio_closep(&muxer->context->pb), err);
}

AVStream *kf_muxer_add_stream_like(kf_muxer *muxer, const AVStream *source, kf_error *err)
{
    AVStream *stream = kf_muxer_add_stream(muxer, nullptr, err);
    if (!stream ||
        !kf_muxer_check(muxer, avcodec_parameters_copy(stream->codecpar, source->codecpar), err))
        return nullptr;
    stream->codecpar->codec_tag = 0; /* it belongs to the container */
    stream->time_base = source->time_base;
    return stream;
}
