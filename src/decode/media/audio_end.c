#include "decode/media/audio_end.h"

#include "decode/media/media.h"

/* The encoder delay plus the padding of the last packet. Not every container trims them. */
static kf_decimal get_max_padding(const AVCodecParameters *codec)
{
    enum { MIN_PACKET_SAMPLES = 1024 };
    return kf_frames_to_seconds(2 * (int64_t)MAX(codec->frame_size, MIN_PACKET_SAMPLES),
                                (kf_rate){ MAX(codec->sample_rate, 1), 1 });
}

/* Returns a file timestamp. Only MP4 declares each track's duration reliably. */
static kf_decimal find_audio_end(kf_media *media)
{
    const AVStream *stream = media->stream;
    if (kf_media_has_format(media, "mov") && stream->start_time != AV_NOPTS_VALUE &&
        stream->duration > 0)
        return kf_media_ticks_to_seconds(media, stream->start_time) +
               kf_media_ticks_to_seconds(media, stream->duration);
    kf_decimal start = INT64_MIN / 2;
    kf_decimal end = start;
    for (const AVPacket *packet = media->packet; kf_media_next_packet(media) >= 0;) {
        if (packet->pts == AV_NOPTS_VALUE)
            continue;
        const kf_decimal previous = start;
        start = kf_media_ticks_to_seconds(media, packet->pts);
        /* Assume that a packet with no duration is as long as the previous one. */
        end = start + (packet->duration > 0 ? kf_media_ticks_to_seconds(media, packet->duration)
                                            : CLAMP(start - previous, 0, KF_ONE));
    }
    return end;
}

kf_decimal kf_measure_with_audio(const char *path, const kf_video_info *info, int track_number)
{
    /* The audio reader reports a track that cannot be opened. */
    kf_error ignored;
    kf_media *media = kf_media_open_track(path, AVMEDIA_TYPE_AUDIO, track_number, &ignored);
    if (!media)
        return info->seconds;
    const int video_index =
        av_find_best_stream(media->demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    const kf_decimal end = kf_media_shares_program(media, media->stream->index, video_index)
                               ? find_audio_end(media) - info->origin
                               : 0;
    const kf_decimal min_end = end - get_max_padding(media->stream->codecpar);
    kf_media_close(media);
    if (min_end <= info->seconds)
        return info->seconds;
    /* Rounding to whole frames may cut the padding, but nothing before it. */
    const int64_t frame_count = kf_seconds_to_frames(end, info->rate);
    return kf_frames_to_seconds(
        frame_count + (kf_frames_to_seconds(frame_count, info->rate) < min_end), info->rate);
}
