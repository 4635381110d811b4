#include "mux/attachment.h"

#include "format/image/private_metadata.h"

GBytes *kf_get_attached_file(const AVStream *stream)
{
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC
               ? g_bytes_new_static(stream->attached_pic.data, (size_t)stream->attached_pic.size)
               : g_bytes_new_static(stream->codecpar->extradata,
                                    (size_t)stream->codecpar->extradata_size);
}

/* MP4's muxer takes cover art as the only packet of a stream. */
typedef struct cover_track {
    kf_track base;
    kf_muxer *muxer;
    const AVStream *stream;
    AVPacket *packet; /* blank once it is written */
} cover_track;

static bool write_cover(kf_track *base, int64_t, kf_error *err)
{
    const cover_track *track = (cover_track *)base;
    return !track->packet->size ||
           kf_muxer_write_packet(track->muxer, track->stream, track->stream->time_base,
                                 track->packet, err);
}

static void destroy_cover(kf_track *base)
{
    av_packet_free(&((cover_track *)base)->packet);
    g_free(base);
}

static int add_cover_track(kf_muxer *muxer, AVStream *stream, const GByteArray *image)
{
    cover_track *track = g_new(cover_track, 1);
    *track = (cover_track){ .base = { .advance = write_cover, .destroy = destroy_cover },
                            .muxer = muxer,
                            .stream = stream,
                            .packet = av_packet_alloc() };
    muxer->tracks = g_slist_append(muxer->tracks, track);
    stream->disposition = AV_DISPOSITION_ATTACHED_PIC;
    if (!track->packet)
        return AVERROR(ENOMEM);
    track->packet->pts = track->packet->dts = 0;
    return kf_set_packet_data(track->packet, image);
}

/* Matroska requires a file name and a media type. */
static int describe_attachment(AVStream *stream, const AVStream *source, const GByteArray *contents)
{
    AVCodecParameters *parameters = stream->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(parameters->codec_id);
    const char *media_type =
        codec && codec->mime_types ? codec->mime_types[0] : "application/octet-stream";
    g_autofree char *cover_name = g_strconcat(
        "cover.",
        parameters->codec_id == AV_CODEC_ID_MJPEG ? "jpg" : avcodec_get_name(parameters->codec_id),
        nullptr);
    const AVDictionaryEntry *name = av_dict_get(source->metadata, "filename", nullptr, 0);
    const AVDictionaryEntry *type = av_dict_get(source->metadata, "mimetype", nullptr, 0);
    parameters->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    parameters->codec_id = AV_CODEC_ID_NONE;
    int code = av_dict_set(&stream->metadata, "filename", name ? name->value : cover_name, 0);
    if (code >= 0)
        code = av_dict_set(&stream->metadata, "mimetype", type ? type->value : media_type, 0);
    return code < 0
               ? code
               : kf_set_extradata(&parameters->extradata, &parameters->extradata_size, contents);
}

bool kf_add_attachment(kf_muxer *muxer, const kf_media *clip, const kf_track_plan *plan,
                       kf_error *err)
{
    if (plan->stream_index >= (int)clip->demuxer->nb_streams)
        return kf_media_fail(clip, "it changed while it was being read", err);
    const AVStream *source = clip->demuxer->streams[plan->stream_index];
    g_autoptr(GBytes) file = kf_get_attached_file(source);
    g_autoptr(GByteArray) contents = plan->strips_metadata
                                         ? kf_strip_private_metadata(file)
                                         : g_bytes_unref_to_array(g_bytes_ref(file));
    AVStream *stream = kf_muxer_add_stream_like(muxer, source, err);
    return stream && kf_muxer_check(muxer,
                                    muxer->container->is_matroska
                                        ? describe_attachment(stream, source, contents)
                                        : add_cover_track(muxer, stream, contents),
                                    err);
}
