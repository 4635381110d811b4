#include "decode/media/media.h"

#include "decode/media/stream_tail.h"
#include "format/container/container.h"
#include "format/container/mpeg_systems.h"
#include "format/image/foreign_format.h"
#include "util/byte_reader.h"
#include "util/file.h"
#include "util/path.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *get_type_name(const kf_media *media)
{
    return media->type == AVMEDIA_TYPE_AUDIO ? "audio" : "video";
}

bool kf_media_fail(const kf_media *media, const char *cause, kf_error *err)
{
    return kf_fail(err, KF_ERR_INPUT,
                   "%s: corrupt, or not a valid %s file (%s); copy or export it again", media->path,
                   get_type_name(media), cause);
}

static int open_demuxer(kf_media *media)
{
    g_autofree char *url = g_strconcat("file:", media->path, nullptr);
    const int code = avio_open(&media->file, url, AVIO_FLAG_READ);
    if (code < 0)
        return code;
    media->demuxer = avformat_alloc_context();
    if (!media->demuxer)
        return AVERROR(ENOMEM);
    media->demuxer->pb = media->file;
    media->demuxer->opaque = media;
    /* An empty whitelist stops playlists from opening files or URLs. The demuxer gets only the
     * extension, so that it cannot interpret the name as a pattern. */
    media->demuxer->protocol_whitelist = av_strdup("none");
    g_autofree char *hint = g_strconcat("input.", kf_path_get_extension(media->path), nullptr);
    g_strcanon(hint, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    /* A streamed RF64 file has a data size of 0 in its ds64 chunk. */
    AVDictionary *options = nullptr;
    if (MATCHES_LITERAL(media->contents, 0, "RF64") && !read_be64(media->contents, 28))
        av_dict_set(&options, "ignore_length", "1", 0);
    const int result = avformat_open_input(&media->demuxer, hint, nullptr, &options);
    av_dict_free(&options);
    return result;
}

/* Checks the dimensions that the container declares, before any decoding. */
static bool check_sizes(const kf_media *media, kf_error *err)
{
    for (unsigned i = 0; media->type == AVMEDIA_TYPE_VIDEO && i < media->demuxer->nb_streams; i++) {
        const AVCodecParameters *codec = media->demuxer->streams[i]->codecpar;
        if (codec->width > 0 && codec->height > 0 &&
            !kf_check_input_size(media->path, codec->width, codec->height, err))
            return false;
    }
    return true;
}

/* VP8 has no colour description, though its decoder reports one. Without a description, a
 * decoder's limited range is only its default. */
static void restore_color_tags(AVCodecParameters *probed, const AVCodecParameters *container)
{
    const bool has_matrix =
        probed->codec_id != AV_CODEC_ID_VP8 && probed->color_space != AVCOL_SPC_UNSPECIFIED;
    if (!has_matrix && container->color_space != AVCOL_SPC_UNSPECIFIED)
        probed->color_space = container->color_space;
    if (!has_matrix && container->color_range == AVCOL_RANGE_JPEG)
        probed->color_range = AVCOL_RANGE_JPEG;
    if (probed->color_primaries == AVCOL_PRI_UNSPECIFIED)
        probed->color_primaries = container->color_primaries;
    if (probed->color_trc == AVCOL_TRC_UNSPECIFIED)
        probed->color_trc = container->color_trc;
    if (probed->chroma_location == AVCHROMA_LOC_UNSPECIFIED)
        probed->chroma_location = container->chroma_location;
}

/* avformat_find_stream_info replaces the container's colour tags with the decoder's. */
static int probe_streams(AVFormatContext *demuxer)
{
    const unsigned stream_count = demuxer->nb_streams;
    /* Shallow copies, of which only the colour tags are read. */
    g_autofree AVCodecParameters *declared = g_new(AVCodecParameters, stream_count);
    for (unsigned i = 0; i < stream_count; i++)
        declared[i] = *demuxer->streams[i]->codecpar;
    const int code = avformat_find_stream_info(demuxer, nullptr);
    for (unsigned i = 0; i < stream_count; i++)
        restore_color_tags(demuxer->streams[i]->codecpar, &declared[i]);
    return code;
}

bool kf_media_shares_program(const kf_media *media, int index, int related_index)
{
    const AVProgram *program = av_find_program_from_stream(media->demuxer, nullptr, related_index);
    for (unsigned i = 0; program && i < program->nb_stream_indexes; i++) {
        if ((int)program->stream_index[i] == index)
            return true;
    }
    return !program;
}

/* Audio comes from the video's program, if that has any. */
static int find_stream_index(const kf_media *media)
{
    if (media->track_number) {
        for (int i = 0, count = 0; i < (int)media->demuxer->nb_streams; i++) {
            if (media->demuxer->streams[i]->codecpar->codec_type == media->type &&
                ++count == media->track_number)
                return i;
        }
        return AVERROR_STREAM_NOT_FOUND;
    }
    const int video = av_find_best_stream(media->demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    return media->type == AVMEDIA_TYPE_VIDEO
               ? video
               : av_find_best_stream(media->demuxer, media->type, -1, MAX(video, -1), nullptr, 0);
}

static bool open_stream(kf_media *media, kf_error *err)
{
    struct stat file_stat;
    if (stat(media->path, &file_stat) != 0 || access(media->path, R_OK) != 0)
        return kf_fail_reading(err, media->path, errno);
    if (!S_ISREG(file_stat.st_mode))
        return kf_fail(err, KF_ERR_INPUT, "%s: is not a regular file; save the %s to a file first",
                       media->path, get_type_name(media));
    media->contents = kf_file_read(media->path, err);
    if (!media->contents)
        return false;
    int code = open_demuxer(media);
    if (code >= 0 && !check_sizes(media, err))
        return false;
    if (code >= 0)
        code = probe_streams(media->demuxer);
    if (code < 0)
        return kf_media_fail(media, av_err2str(code), err);
    AVFormatContext *demuxer = media->demuxer;
    const int index = find_stream_index(media);
    if (index < 0 && media->type == AVMEDIA_TYPE_VIDEO &&
        av_find_best_stream(demuxer, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0) >= 0)
        return kf_fail(err, KF_ERR_INPUT, "%s: has no video stream; " KF_AUDIO_INPUT_REMEDY,
                       media->path);
    if (index < 0)
        return kf_fail(err, KF_ERR_INPUT, "%s: has no %s stream; name a file that has one",
                       media->path, get_type_name(media));
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        demuxer->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    media->stream = demuxer->streams[index];
    media->tail = kf_stream_tail_create(media);
    return true;
}

/* libavcodec's own VP8 and VP9 decoders drop alpha. */
static const AVCodec *find_decoder(const AVStream *stream)
{
    const enum AVCodecID id = stream->codecpar->codec_id;
    if ((id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) &&
        av_dict_get(stream->metadata, "alpha_mode", nullptr, 0))
        return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return avcodec_find_decoder(id);
}

bool kf_media_open_decoder(kf_media *media, int thread_count, kf_error *err)
{
    const AVCodecParameters *parameters = media->stream->codecpar;
    const AVCodec *codec = find_decoder(media->stream);
    if (!codec)
        return kf_fail(err, KF_ERR_INPUT, "%s: this libavcodec cannot decode %s; convert the file",
                       media->path, avcodec_get_name(parameters->codec_id));
    media->decoder = avcodec_alloc_context3(codec);
    if (!media->decoder)
        return kf_fail_memory(err);
    int code = avcodec_parameters_to_context(media->decoder, parameters);
    /* libav's default for three unlabelled channels is 2.1, and a downmix drops the LFE. */
    if (parameters->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC &&
        parameters->ch_layout.nb_channels == 3)
        av_channel_layout_from_mask(&media->decoder->ch_layout, AV_CH_LAYOUT_SURROUND);
    media->decoder->pkt_timebase = media->stream->time_base;
    media->decoder->thread_count = thread_count;
    media->decoder->err_recognition |= media->is_strict ? AV_EF_EXPLODE : 0;
    if (code >= 0)
        code = avcodec_open2(media->decoder, codec, nullptr);
    return code >= 0 || kf_media_fail(media, av_err2str(code), err);
}

kf_media *kf_media_open_packets(const char *path, enum AVMediaType type, kf_error *err)
{
    return kf_media_open_track(path, type, 0, err);
}

kf_media *kf_media_open_track(const char *path, enum AVMediaType type, int track_number,
                              kf_error *err)
{
    kf_media *media = g_new(kf_media, 1);
    *media = (kf_media){
        .path = path, .type = type, .track_number = track_number, .packet = av_packet_alloc()
    };
    if ((media->packet || kf_fail_memory(err)) && open_stream(media, err))
        return media;
    kf_media_close(media);
    return nullptr;
}

static void close_demuxer(kf_media *media)
{
    g_clear_pointer(&media->tail, kf_stream_tail_destroy);
    g_clear_pointer(&media->contents, g_bytes_unref);
    avformat_close_input(&media->demuxer);
    avio_closep(&media->file);
}

bool kf_media_rewind(kf_media *media, kf_error *err)
{
    close_demuxer(media);
    media->has_lost_data = false;
    media->packet_offset = 0;
    return open_stream(media, err);
}

int kf_media_seek(kf_media *media, int64_t target, int flags)
{
    if (media->tail)
        kf_stream_tail_flush(media->tail);
    return av_seek_frame(media->demuxer, media->stream->index, target, flags);
}

bool kf_media_has_format(const kf_media *media, const char *names)
{
    const char *demuxer_names = media->demuxer->iformat->name;
    return av_match_name(names, demuxer_names) || av_match_name(demuxer_names, names);
}

kf_decimal kf_media_ticks_to_seconds(const kf_media *media, int64_t ticks)
{
    /* About 70 years, so that sums of untrusted timestamps cannot overflow. */
    const kf_decimal limit = INT64_MAX / 4;
    const kf_decimal seconds =
        av_rescale_q(ticks, media->stream->time_base, (AVRational){ 1, KF_ONE });
    return CLAMP(seconds, -limit, limit);
}

void kf_media_close(kf_media *media)
{
    if (!media)
        return;
    av_packet_free(&media->packet);
    avcodec_free_context(&media->decoder);
    close_demuxer(media);
    g_free(media);
}

/* The MPEG demuxers also set AV_PKT_FLAG_CORRUPT on intact frames: those before a restart of the
 * continuity counter, and those that share the last, incomplete PES packet. */
static bool is_corruption_confirmed(const kf_media *media)
{
    if (kf_media_has_format(media, "mpegts"))
        return kf_ts_has_packet_loss(media->contents, media->stream->id,
                                     (size_t)media->packet_offset, (size_t)avio_tell(media->file));
    return !media->tail;
}

static int read_packet(kf_media *media)
{
    AVPacket *packet = media->packet;
    int code = 0;
    do {
        av_packet_unref(packet);
        code = av_read_frame(media->demuxer, packet);
    } while (code >= 0 && packet->stream_index != media->stream->index);
    if (packet->pos >= 0)
        media->packet_offset = packet->pos;
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) && !is_corruption_confirmed(media))
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    return code;
}

int kf_media_next_packet(kf_media *media)
{
    int code = 0;
    do
        code =
            media->tail ? kf_stream_tail_read(media->tail, media, read_packet) : read_packet(media);
    while (code >= 0 && media->skips_to_key_frame && !(media->packet->flags & AV_PKT_FLAG_KEY));
    media->skips_to_key_frame = false;
    if (code == AVERROR_EOF && kf_check_container(media->contents) != KF_CONTAINER_COMPLETE)
        media->has_lost_data = true;
    return code;
}

/* An empty packet marks a dropped or repeated frame. The decoder would reject it, or drain. */
int kf_media_send_packet(const kf_media *media)
{
    return media->packet->size ? avcodec_send_packet(media->decoder, media->packet) : 0;
}

int kf_media_decode(kf_media *media, AVFrame *frame)
{
    int code = 0;
    while ((code = avcodec_receive_frame(media->decoder, frame)) == AVERROR(EAGAIN)) {
        code = kf_media_next_packet(media);
        if (code >= 0 || code == AVERROR_EOF)
            code = code >= 0 ? kf_media_send_packet(media)
                             : avcodec_send_packet(media->decoder, nullptr);
        if (code < 0)
            break;
    }
    return code;
}

/* Discards libav's log. The Matroska demuxer reports some data loss only by logging an error. */
static void handle_log_message(void *source, int level, const char *, va_list)
{
    if (level > AV_LOG_ERROR || !source || *(const AVClass **)source != avformat_get_class())
        return;
    const AVFormatContext *context = source;
    kf_media *media = context->opaque;
    if (media && context->iformat && av_match_name("matroska", context->iformat->name))
        media->has_lost_data = true;
}

__attribute__((constructor)) static void silence_libav(void)
{
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(handle_log_message);
}
