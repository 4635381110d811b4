#include "decode/media/packet_seek.h"

bool kf_media_seek_before(kf_media *media, int64_t pts, kf_error *err)
{
    /* Some demuxers seek by DTS, which can overshoot. */
    static const int preroll_seconds[] = { 0, 2 };
    for (size_t i = 0; i < G_N_ELEMENTS(preroll_seconds); i++) {
        const int64_t target = av_sat_sub64(
            pts, av_rescale_q(preroll_seconds[i], (AVRational){ 1, 1 }, media->stream->time_base));
        /* A demuxer reports new extradata only once, so the trial read must not consume it. */
        if (kf_media_seek(media, target, AVSEEK_FLAG_BACKWARD) < 0 ||
            kf_media_next_packet(media) < 0 ||
            av_packet_get_side_data(media->packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr))
            break;
        if (media->packet->pts != AV_NOPTS_VALUE && media->packet->pts <= pts &&
            kf_media_seek(media, target, AVSEEK_FLAG_BACKWARD) >= 0)
            return true;
    }
    return kf_media_rewind(media, err);
}
