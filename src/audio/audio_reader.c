#include "audio/audio_reader.h"

#include "audio/framing.h"
#include "format/container/container.h"
#include "source/clip_source.h"

#include <math.h>

constexpr double PREROLL_SECONDS = 0.5;

static bool check_container(const kf_media *media, kf_error *err)
{
    const kf_container_state state = kf_check_container(media->contents);
    return state == KF_CONTAINER_COMPLETE ||
           kf_media_fail(
               media, state == KF_CONTAINER_CORRUPT ? "data is missing" : "the file is truncated",
               err);
}

static bool open_media(kf_audio_reader *reader, const char *path, int track_number, kf_error *err)
{
    reader->frame = av_frame_alloc();
    if (!reader->frame)
        return kf_fail_memory(err);
    reader->media = kf_media_open_track(path, AVMEDIA_TYPE_AUDIO, track_number, err);
    return reader->media && kf_media_open_decoder(reader->media, 1, err);
}

bool kf_audio_reader_open(kf_audio_reader *reader, const char *path, kf_error *err)
{
    *reader = (kf_audio_reader){ 0 };
    return open_media(reader, path, 0, err) && check_container(reader->media, err);
}

static bool suggest_mute(kf_error *err)
{
    return err->status == KF_ERR_INPUT &&
           kf_fail(err, KF_ERR_INPUT, "%s, or drop its audio with --mute", err->message);
}

bool kf_audio_reader_open_clip(kf_audio_reader *reader, const kf_input *clip, int track_number,
                               double seek_time, kf_error *err)
{
    *reader = (kf_audio_reader){ .clip = clip,
                                 .origin = kf_decimal_to_double(kf_clip_get_info(clip)->origin),
                                 .seek_time = seek_time };
    return open_media(reader, clip->slide.path,
                      track_number ? track_number : clip->slide.audio_track, err) ||
           suggest_mute(err);
}

void kf_audio_reader_release(kf_audio_reader *reader)
{
    kf_media_close(reader->media);
    av_frame_free(&reader->frame);
    *reader = (kf_audio_reader){ 0 };
}

static bool fail_corrupt(const kf_audio_reader *reader, const char *cause, kf_error *err)
{
    if (!reader->clip)
        return kf_media_fail(reader->media, cause, err);
    /* A trim end is rounded to a frame, and the reader decodes slightly past it. */
    const double margin_seconds = 0.1;
    const double seconds =
        CLAMP(reader->end - margin_seconds, reader->seek_time, (double)INT32_MAX);
    const kf_corrupt_range corrupt_range = { "in its audio", (kf_decimal)(seconds * KF_ONE),
                                             KF_UNSET };
    kf_clip_fail_corrupt(&reader->clip->slide, corrupt_range, err);
    return suggest_mute(err);
}

static double timestamp_to_seconds(const kf_audio_reader *reader, int64_t timestamp)
{
    return (double)timestamp * av_q2d(reader->media->stream->time_base) - reader->origin;
}

/* Raw MP3 and ADTS have no timestamps. libavformat synthesises them, and counts junk as audio. */
static bool is_elementary_stream(const kf_media *media)
{
    return kf_media_has_format(media, "mp3,aac");
}

static bool is_before_preroll(const kf_audio_reader *reader, const AVPacket *packet)
{
    return reader->seek_time > PREROLL_SECONDS && !reader->has_started &&
           packet->pts != AV_NOPTS_VALUE &&
           timestamp_to_seconds(reader, packet->pts + packet->duration) <
               reader->seek_time - PREROLL_SECONDS;
}

/* The first sample after the codec's delay is at a timestamp, so the packet may start between two.
 */
static double get_first_packet_time(const kf_audio_reader *reader, const AVPacket *packet)
{
    const AVStream *stream = reader->media->stream;
    const int delay = stream->codecpar->initial_padding;
    const AVRational sample_base = { 1, MAX(stream->codecpar->sample_rate, 1) };
    const int64_t delay_ticks = av_rescale_q(delay, sample_base, stream->time_base);
    return timestamp_to_seconds(reader, av_sat_add64(packet->pts, delay_ticks)) -
           delay * av_q2d(sample_base);
}

static bool is_vorbis(const kf_audio_reader *reader)
{
    return reader->media->stream->codecpar->codec_id == AV_CODEC_ID_VORBIS;
}

static void skip_packet(kf_audio_reader *reader, const AVPacket *packet)
{
    reader->needs_exact_time = true;
    if (++reader->skipped_packet_count == 1)
        reader->first_packet_time = get_first_packet_time(reader, packet);
    /* The first Vorbis packet decodes to no samples. */
    else if (reader->skipped_packet_count == 2 && is_vorbis(reader))
        reader->first_packet_time = timestamp_to_seconds(reader, packet->pts);
}

/* Skips the tags between concatenated files, because cover art can parse as audio. */
static int read_packet(kf_audio_reader *reader)
{
    kf_media *media = reader->media;
    const AVPacket *packet = media->packet;
    int code = 0;
    while (code >= 0 && (code = kf_media_next_packet(media)) >= 0) {
        const int64_t tag_size = is_elementary_stream(media) && packet->pos >= 0
                                     ? kf_get_audio_tag_size(packet->data, (size_t)packet->size)
                                     : 0;
        if (tag_size) {
            code = kf_media_seek(media, packet->pos + tag_size, AVSEEK_FLAG_BYTE);
            reader->has_started = false;
        } else if (!is_before_preroll(reader, packet)) {
            break;
        } else {
            skip_packet(reader, packet);
        }
    }
    return code;
}

/* Maps the decoders' many error codes for a bad packet to AVERROR_INVALIDDATA. */
static int normalize_error(int code)
{
    return code >= 0 || code == AVERROR(ENOMEM) || code == AVERROR_EOF ? code : AVERROR_INVALIDDATA;
}

static int decode_frame(kf_audio_reader *reader)
{
    const kf_media *media = reader->media;
    int code = 0;
    while ((code = avcodec_receive_frame(media->decoder, reader->frame)) == AVERROR(EAGAIN)) {
        code = read_packet(reader);
        if (code >= 0 || code == AVERROR_EOF)
            code = normalize_error(code >= 0 ? kf_media_send_packet(media)
                                             : avcodec_send_packet(media->decoder, nullptr));
        if (code < 0)
            return code;
    }
    return normalize_error(code);
}

static double get_declared_duration(const kf_media *media)
{
    const AVFormatContext *demuxer = media->demuxer;
    if (demuxer->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return 0;
    if (media->stream->duration > 0)
        return (double)media->stream->duration * av_q2d(media->stream->time_base);
    /* Matroska declares only the duration of the whole file. */
    return demuxer->nb_streams == 1 && demuxer->duration > 0 && demuxer->start_time >= 0
               ? (double)(demuxer->duration - demuxer->start_time) / AV_TIME_BASE
               : 0;
}

/* A clip's audio may end at any time: its video stream is what detects truncation. */
static bool check_end_of_stream(const kf_audio_reader *reader, kf_error *err)
{
    enum { MAX_TRAILING_BAD_PACKETS = 2 };
    if (reader->clip)
        return reader->bad_packet_count <= MAX_TRAILING_BAD_PACKETS ||
               fail_corrupt(reader, "the last packets cannot be decoded", err);
    if (reader->end <= 0)
        return fail_corrupt(reader, "no audio could be decoded", err);
    const double declared_duration = get_declared_duration(reader->media);
    const double tolerance = 0.25 + declared_duration * 0.02;
    return reader->end > declared_duration - tolerance ||
           fail_corrupt(reader, "the file is truncated", err);
}

/* Older libavformat does not trim the padding of the last AAC frame. */
static void drop_padding(const kf_audio_reader *reader, double start)
{
    AVFrame *frame = reader->frame;
    const double remaining_samples =
        (get_declared_duration(reader->media) - start) * frame->sample_rate;
    if (!reader->clip && kf_media_has_format(reader->media, "mov") && remaining_samples >= 1 &&
        remaining_samples < frame->nb_samples)
        frame->nb_samples = (int)lround(remaining_samples);
}

/* Matroska rounds timestamps to 1 ms, which would cause a click between consecutive trims. If the
 * skipped frames had the size of this one, their count gives its exact time. Returns false if *time
 * is unchanged. */
static bool refine_frame_time(const kf_audio_reader *reader, double *time)
{
    const AVStream *stream = reader->media->stream;
    const double tick = av_q2d(stream->time_base);
    /* Every Vorbis frame size is a multiple of this if a short block has 256 samples or more. */
    enum { VORBIS_STEP = 64 };
    const int step = is_vorbis(reader) ? VORBIS_STEP : reader->frame->nb_samples;
    const double error =
        remainder(*time - reader->first_packet_time, (double)step / reader->frame->sample_rate);
    const bool is_rounded = tick * reader->frame->sample_rate > 1 && fabs(error) <= tick;
    *time -= is_rounded ? error : 0;
    return is_rounded;
}

/* Timestamps jitter, so frames are contiguous unless the drift is large or persistent. */
static double resolve_start_time(kf_audio_reader *reader)
{
    enum { MAX_DRIFT_FRAMES = 8 };
    const double max_drift = 0.1;
    const double max_jitter = 0.008;
    const int64_t timestamp = reader->frame->best_effort_timestamp;
    if (timestamp == AV_NOPTS_VALUE || is_elementary_stream(reader->media))
        return reader->end;
    double frame_time = timestamp_to_seconds(reader, timestamp);
    /* A decoder may shorten its first frame, so the later frames of the preroll are tried too. */
    if (reader->needs_exact_time && frame_time < reader->seek_time - PREROLL_SECONDS / 2 &&
        refine_frame_time(reader, &frame_time)) {
        reader->needs_exact_time = false;
        return frame_time;
    }
    const double drift = frame_time - reader->end;
    reader->drift_count = fabs(drift) > max_jitter ? reader->drift_count + 1 : 0;
    if (reader->has_started && !reader->bad_packet_count && fabs(drift) < max_drift &&
        reader->drift_count < MAX_DRIFT_FRAMES)
        return reader->end;
    reader->drift_count = 0;
    if (reader->clip || (reader->has_started && drift > 0))
        return frame_time;
    /* With no video to synchronise to, treat it as a timestamp reset and drop nothing. */
    reader->origin += drift;
    return reader->end;
}

/* Some programs scale float samples like 32-bit integers. Anything larger overflows in encoders. */
static bool has_valid_samples(const AVFrame *frame)
{
    constexpr double max_magnitude = 0x1p32;
    const enum AVSampleFormat format = av_get_packed_sample_fmt(frame->format);
    if (format != AV_SAMPLE_FMT_FLT && format != AV_SAMPLE_FMT_DBL)
        return true;
    const int channel_count = frame->ch_layout.nb_channels;
    const int plane_count = av_sample_fmt_is_planar(frame->format) ? channel_count : 1;
    const int sample_count = frame->nb_samples * (channel_count / plane_count);
    bool is_valid = true;
    for (int plane = 0; plane < plane_count; plane++) {
        const void *samples = frame->extended_data[plane];
        for (int i = 0; i < sample_count; i++)
            is_valid &=
                fabs(format == AV_SAMPLE_FMT_FLT ? (double)((const float *)samples)[i]
                                                 : ((const double *)samples)[i]) <= max_magnitude;
    }
    return is_valid;
}

/* Leading and trailing padding decodes as bad packets, and is skipped. A bad packet between two
 * valid frames is corruption. */
bool kf_audio_read(kf_audio_reader *reader, kf_error *err)
{
    enum { MAX_BAD_PACKETS = 100000 };
    int code = 0;
    while ((code = decode_frame(reader)) == AVERROR_INVALIDDATA &&
           reader->bad_packet_count < MAX_BAD_PACKETS)
        reader->bad_packet_count++;
    if (code == AVERROR_EOF)
        return check_end_of_stream(reader, err);
    if (code == AVERROR(ENOMEM))
        return kf_fail_memory(err);
    if (code < 0)
        return fail_corrupt(reader, av_err2str(code), err);
    const double start = resolve_start_time(reader);
    if (reader->bad_packet_count && reader->has_started && start > reader->seek_time)
        return fail_corrupt(reader, "a packet cannot be decoded", err);
    const double end = start + (double)reader->frame->nb_samples / reader->frame->sample_rate;
    if (end > reader->seek_time && !has_valid_samples(reader->frame))
        return fail_corrupt(reader, "a sample is NaN, infinite or out of range", err);
    drop_padding(reader, start);
    reader->start = start;
    reader->end = start + (double)reader->frame->nb_samples / reader->frame->sample_rate;
    reader->bad_packet_count = 0;
    reader->has_started = true;
    return true;
}
