#include "decode/media/decoder_backend.h"
#include "decode/media/display_metadata.h"
#include "decode/media/libav_compat.h"
#include "decode/media/trim_scan.h"
#include "format/container/part_box.h"
#include "format/image/foreign_format.h"

#include <glib.h>
#include <libavutil/dovi_meta.h>

typedef struct libav_decoder {
    kf_media *media;
    bool has_spurious_errors;
    bool is_bt709;
} libav_decoder;

/* Y4M has no standard colour space tag, so kfade's Y4M sink writes this extension. */
static bool has_y4m_bt709_tag(const kf_media *media)
{
    char header[128] = "";
    FILE *file = kf_media_has_format(media, "yuv4mpegpipe") ? fopen(media->path, "rbe") : nullptr;
    const bool has_tag =
        file && fgets(header, sizeof header, file) && strstr(header, " XCOLORSPACE=BT709");
    if (file)
        (void)fclose(file);
    return has_tag;
}

static void close_libav(void *self)
{
    kf_media_close(((libav_decoder *)self)->media);
    g_free(self);
}

/* The HEVC decoder reports corruption only with AV_EF_EXPLODE. The H.264 decoder flags corrupt
 * frames, but loses the flags when threaded, and with AV_EF_EXPLODE also reports harmless
 * errors. */
static void *open_libav(const char *path, int thread_count, bool is_single_threaded, kf_error *err)
{
    libav_decoder *decoder = g_new0(libav_decoder, 1);
    decoder->media = kf_media_open_packets(path, AVMEDIA_TYPE_VIDEO, err);
    if (decoder->media) {
        const enum AVCodecID codec = decoder->media->stream->codecpar->codec_id;
        decoder->has_spurious_errors =
            codec == AV_CODEC_ID_H264 && thread_count > 1 && !is_single_threaded;
        decoder->is_bt709 = has_y4m_bt709_tag(decoder->media);
        decoder->media->is_strict = decoder->has_spurious_errors || codec == AV_CODEC_ID_HEVC;
        decoder->media->skips_to_key_frame = true;
        if (kf_media_open_decoder(decoder->media, is_single_threaded ? 1 : thread_count, err))
            return decoder;
    }
    close_libav(decoder);
    return nullptr;
}

/* Some decoders overwrite the container's colour tags with "unspecified". */
static void fill_missing_tags(const libav_decoder *decoder, AVFrame *frame)
{
    const AVCodecParameters *declared = decoder->media->stream->codecpar;
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED || declared->codec_id == AV_CODEC_ID_VP8) {
        frame->colorspace = decoder->is_bt709 ? AVCOL_SPC_BT709 : declared->color_space;
        if (declared->color_range == AVCOL_RANGE_JPEG)
            frame->color_range = AVCOL_RANGE_JPEG;
    }
    if (frame->chroma_location == AVCHROMA_LOC_UNSPECIFIED)
        frame->chroma_location = declared->chroma_location;
    if (frame->color_primaries == AVCOL_PRI_UNSPECIFIED)
        frame->color_primaries = declared->color_primaries;
    if (frame->color_trc == AVCOL_TRC_UNSPECIFIED)
        frame->color_trc = decoder->is_bt709 ? AVCOL_TRC_IEC61966_2_1 : declared->color_trc;
}

static kf_decode_result decode_frame(void *self, AVFrame *frame)
{
    const libav_decoder *decoder = self;
    const int code = kf_media_decode(decoder->media, frame);
    if (code == AVERROR_EOF)
        return KF_DECODE_END;
    if (code < 0)
        return decoder->has_spurious_errors ? KF_DECODE_RETRY : KF_DECODE_CORRUPT;
    fill_missing_tags(decoder, frame);
    AVFormatContext *demuxer = decoder->media->demuxer;
    frame->sample_aspect_ratio = av_guess_sample_aspect_ratio(
        demuxer, demuxer->streams[decoder->media->stream->index], frame);
    frame->pts = frame->best_effort_timestamp == AV_NOPTS_VALUE
                     ? KF_NO_TIME
                     : kf_media_ticks_to_seconds(decoder->media, frame->best_effort_timestamp);
    KF_FRAME_DURATION(frame) = kf_media_ticks_to_seconds(decoder->media, KF_FRAME_DURATION(frame));
    return KF_DECODE_FRAME;
}

/* A seek in MPEG-PS lands inside a frame, whose remainder takes the next frame's timestamp. Later
 * timestamps are extrapolated from it until the next explicit one, at most 0.7 s later. */
static void skip_guessed_timestamps(kf_media *media)
{
    const AVPacket *packet = media->packet;
    int64_t first = AV_NOPTS_VALUE;
    while (kf_media_next_packet(media) >= 0) {
        if (first == AV_NOPTS_VALUE)
            first = packet->dts;
        else if (packet->dts != AV_NOPTS_VALUE &&
                 kf_media_ticks_to_seconds(media, packet->dts - first) > KF_ONE)
            return;
    }
}

static bool seek_key_frame(void *self, kf_decimal time)
{
    kf_media *media = ((libav_decoder *)self)->media;
    /* GIF and APNG frames depend on earlier frames, even if flagged as key frames. */
    if ((media->demuxer->iformat->flags & AVFMT_NOTIMESTAMPS) ||
        kf_media_has_format(media, "gif,apng"))
        return false;
    const int64_t timestamp =
        av_rescale_q_rnd(time, (AVRational){ 1, KF_ONE }, media->stream->time_base, AV_ROUND_DOWN);
    if (kf_media_seek(media, timestamp, AVSEEK_FLAG_BACKWARD) < 0)
        return false;
    if (kf_media_has_format(media, "mpeg"))
        skip_guessed_timestamps(media);
    avcodec_flush_buffers(media->decoder);
    media->skips_to_key_frame = true;
    return true;
}

/* Rounds the rotation to a multiple of 90 degrees. */
static kf_orientation get_orientation(const AVStream *stream, const AVFrame *first)
{
    enum { A = 0, B = 1, C = 3, D = 4 }; /* (x, y) goes to (Ax + Cy, Bx + Dy) */
    const AVFrameSideData *side_data = av_frame_get_side_data(first, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix = kf_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX);
    if (!matrix && side_data)
        matrix = (const void *)side_data->data;
    if (!matrix)
        return (kf_orientation){ 0 };
    const bool transposes = llabs(matrix[B]) > llabs(matrix[A]);
    return (kf_orientation){ transposes, matrix[transposes ? C : A] < 0,
                             matrix[transposes ? B : D] < 0 };
}

static kf_codec map_codec_id(enum AVCodecID id)
{
    static const enum AVCodecID ids[] = {
        [KF_CODEC_H264] = AV_CODEC_ID_H264,     [KF_CODEC_HEVC] = AV_CODEC_ID_HEVC,
        [KF_CODEC_AV1] = AV_CODEC_ID_AV1,       [KF_CODEC_VP9] = AV_CODEC_ID_VP9,
        [KF_CODEC_PRORES] = AV_CODEC_ID_PRORES,
    };
    kf_codec codec = 0;
    while (codec < KF_CODEC_OTHER && ids[codec] != id)
        codec++;
    return codec;
}

static void count_streams(const kf_media *media, kf_video_info *info)
{
    bool has_program_audio = false;
    for (unsigned i = 0; i < media->demuxer->nb_streams; i++) {
        const AVStream *stream = media->demuxer->streams[i];
        const enum AVMediaType type = stream->codecpar->codec_type;
        has_program_audio |= type == AVMEDIA_TYPE_AUDIO &&
                             kf_media_shares_program(media, stream->index, media->stream->index);
        if (type == AVMEDIA_TYPE_AUDIO)
            info->audio_stream_count++;
        else if (type == AVMEDIA_TYPE_SUBTITLE)
            info->subtitle_stream_count++;
        else if (type != AVMEDIA_TYPE_VIDEO)
            info->data_stream_count++;
        else if (stream != media->stream)
            info->other_video_stream_count++;
    }
    /* Another program's audio never accompanies the video. */
    if (!has_program_audio)
        info->audio_stream_count = 0;
}

static int64_t read_part_start(const kf_media *media)
{
    if (kf_media_has_format(media, "mov"))
        return kf_read_part_start(media->contents);
    const AVDictionaryEntry *tag = av_dict_get(media->demuxer->metadata, KF_PART_TAG, nullptr, 0);
    guint64 start = 0;
    return tag && g_ascii_string_to_unsigned(tag->value, 10, 0, UINT32_MAX, &start, nullptr)
               ? (int64_t)start
               : 0;
}

static bool check_stream(const kf_media *media, kf_error *err)
{
    if (media->stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return kf_fail(err, KF_ERR_INPUT, "%s: has no video stream; " KF_AUDIO_INPUT_REMEDY,
                       media->path);
    const AVDOVIDecoderConfigurationRecord *dolby =
        kf_stream_get_side_data(media->stream, AV_PKT_DATA_DOVI_CONF);
    return !dolby || dolby->dv_profile != 5 ||
           kf_fail(err, KF_ERR_INPUT,
                   "%s: is Dolby Vision profile 5, whose colours cannot be read; export it as "
                   "HDR10 or HLG",
                   media->path);
}

static bool probe_stream(void *self, const AVFrame *first, kf_trim trim, kf_video_info *info,
                         kf_error *err)
{
    kf_media *media = ((libav_decoder *)self)->media;
    if (!check_stream(media, err))
        return false;
    AVStream *stream = media->demuxer->streams[media->stream->index];
    const AVRational aspect = first->sample_aspect_ratio.num > 0
                                  ? first->sample_aspect_ratio
                                  : av_guess_sample_aspect_ratio(media->demuxer, stream, nullptr);
    if (aspect.num > 0)
        info->pixel_aspect = (kf_ratio){ aspect.num, aspect.den };
    info->orientation = get_orientation(stream, first);
    info->display_metadata = kf_detect_display_metadata(stream, first);
    info->light_levels = kf_read_light_levels(stream, first);
    info->codec = map_codec_id(stream->codecpar->codec_id);
    count_streams(media, info);
    info->chapter_count = (int)media->demuxer->nb_chapters;
    info->part_start = read_part_start(media);
    /* The first decodable frame was not the stream's first frame. */
    if (info->origin == KF_NO_TIME)
        info->origin = stream->start_time == AV_NOPTS_VALUE
                           ? 0
                           : kf_media_ticks_to_seconds(media, stream->start_time);
    const bool ok = kf_scan_trim(media, trim, info, err);
    info->has_partial_packet = media->has_partial_packet;
    return ok;
}

const kf_decoder_backend kf_libav_backend = { .probe = probe_stream,
                                              .open = open_libav,
                                              .decode = decode_frame,
                                              .seek = seek_key_frame,
                                              .close = close_libav };
