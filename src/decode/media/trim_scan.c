#include "decode/media/trim_scan.h"

#include "decode/media/packet_seek.h"

#include <stdlib.h>

/* Enough frames to measure the rate from rounded timestamps. */
constexpr kf_decimal PREROLL_SECONDS = 10 * KF_ONE;

/* A constant rate implies that frame n starts at n / rate, which a skipped part may have broken. */
static bool is_rate_consistent(const kf_media *media, const kf_video_info *info)
{
    const kf_decimal expected =
        kf_frames_to_seconds(kf_seconds_to_frames(info->last_time, info->rate), info->rate);
    return info->is_variable_rate ||
           llabs(info->last_time - expected) <= kf_media_ticks_to_seconds(media, 1);
}

bool kf_scan_trim(kf_media *media, kf_trim trim, kf_video_info *info, kf_error *err)
{
    /* These formats have an index, and a PTS in every packet. */
    const bool is_seekable =
        kf_media_has_format(media, "mov") || kf_media_has_format(media, "matroska");
    if (is_seekable && trim.start > 3 * PREROLL_SECONDS) {
        const int64_t pts = av_rescale_q(info->origin + trim.start - PREROLL_SECONDS,
                                         (AVRational){ 1, KF_ONE }, media->stream->time_base);
        kf_video_info partial = *info;
        if (!kf_media_seek_before(media, pts, err))
            return false;
        /* The complete scan below reports any error or corruption. */
        if (kf_scan_packets(media, trim, &partial, &(kf_error){}) && !partial.corrupt_range.cause &&
            partial.seconds > trim.start && is_rate_consistent(media, &partial)) {
            *info = partial;
            return true;
        }
        g_clear_pointer(&partial.frame_times, g_array_unref);
    }
    return kf_media_rewind(media, err) && kf_scan_packets(media, trim, info, err);
}
