#include "decode/media/packet_scan.h"

#include "decode/media/frame_rate.h"
#include "decode/media/packet_check.h"
#include "util/limits.h"

#include <glib.h>

/* Consecutive GOPs that last at least a second, unless they are the last. */
typedef struct packet_group {
    kf_decimal start, end;
    int64_t size;
} packet_group;

typedef struct packet_scan {
    kf_media *media;
    kf_trim trim;
    kf_video_info *info;
    /* Each frame's kf_decimal time. If only some packets have a PTS, as in AVI with B-frames,
     * mixing PTS and DTS would give duplicates, so the rate comes from DTS alone. */
    GArray *times, *decode_times;
    kf_decimal decode_time;
    int64_t packet_count, kept_packet_count;
    int64_t end_offset; /* file offset of the end of the last packet */
    bool lacks_pts, has_timestamp_reset;
    kf_decimal first_dts, last_dts;
    kf_decimal complete_until;  /* every frame before this has been read */
    kf_decimal packet_duration; /* the last known value */
    packet_group all_packets, first_group, previous_group, last_group;
} packet_scan;

static bool is_intact(const packet_scan *scan, const AVPacket *packet)
{
    const AVCodecParameters *codec = scan->media->stream->codecpar;
    return !(packet->flags & AV_PKT_FLAG_CORRUPT) &&
           kf_packet_is_well_framed(scan->info->codec,
                                    (kf_span){ codec->extradata, (size_t)codec->extradata_size },
                                    (kf_span){ packet->data, (size_t)packet->size });
}

/* Corruption at the start of a packet typically includes the end of the previous packet. */
static void mark_corrupt(packet_scan *scan)
{
    kf_corrupt_range *corrupt_range = &scan->info->corrupt_range;
    if (corrupt_range->cause)
        return;
    *corrupt_range =
        avio_feof(scan->media->file)
            ? (kf_corrupt_range){ "the file is truncated", scan->complete_until, KF_UNSET }
            : (kf_corrupt_range){ "a packet is malformed",
                                  scan->complete_until - scan->packet_duration, KF_UNSET };
    corrupt_range->start = MAX(corrupt_range->start, 0);
}

/* A key frame ends the corrupt range, which is ignored if it ends before the trim. */
static void handle_key_frame(packet_scan *scan, kf_decimal time)
{
    kf_corrupt_range *corrupt_range = &scan->info->corrupt_range;
    if (corrupt_range->cause && time <= scan->trim.start)
        *corrupt_range = (kf_corrupt_range){ 0 };
    else if (corrupt_range->cause)
        corrupt_range->end = time;
}

/* AVI has only DTS, MPEG may have only DTS, and a raw stream has no timestamps. */
static kf_decimal get_packet_time(const packet_scan *scan, const AVPacket *packet)
{
    if (packet->pts != AV_NOPTS_VALUE)
        return kf_media_ticks_to_seconds(scan->media, packet->pts) - scan->info->origin;
    if (packet->dts == AV_NOPTS_VALUE)
        return scan->packet_count ? scan->info->last_time + scan->packet_duration : 0;
    return kf_media_ticks_to_seconds(scan->media, packet->dts) - scan->first_dts;
}

/* VP8 stores an alternate reference frame in a packet of its own, with show_frame clear
 * (RFC 6386, 9.1). */
static bool is_hidden_frame(const packet_scan *scan, const AVPacket *packet)
{
    enum { SHOW_FRAME = 0x10 };
    return scan->media->stream->codecpar->codec_id == AV_CODEC_ID_VP8 && packet->size > 0 &&
           !(packet->data[0] & SHOW_FRAME);
}

static void extend_group(packet_group *group, packet_group next)
{
    *group = group->size ? (packet_group){ MIN(group->start, next.start), MAX(group->end, next.end),
                                           group->size + next.size }
                         : next;
}

static void measure_packet(packet_scan *scan, const AVPacket *packet, kf_decimal time)
{
    if (scan->trim.end != KF_UNSET && time >= scan->trim.end)
        return;
    const bool is_key = packet->flags & AV_PKT_FLAG_KEY;
    if (is_key && time <= scan->trim.start) {
        scan->all_packets = scan->last_group = (packet_group){};
        scan->info->max_packet_size = 0;
    } else if (is_key && time - scan->last_group.start >= KF_ONE) {
        scan->previous_group = scan->last_group;
        scan->last_group = (packet_group){};
        if (!scan->first_group.size)
            scan->first_group = scan->previous_group;
    }
    const packet_group single = { time, time + scan->packet_duration, packet->size };
    extend_group(&scan->all_packets, single);
    extend_group(&scan->last_group, single);
    scan->info->max_packet_size = MAX(scan->info->max_packet_size, packet->size);
}

static int64_t get_bit_rate(packet_group group)
{
    return group.end > group.start ? av_rescale(8 * group.size, KF_ONE, group.end - group.start)
                                   : 0;
}

static int64_t choose_bit_rate(packet_scan *scan)
{
    extend_group(&scan->previous_group, scan->last_group);
    return FFMAX3(get_bit_rate(scan->all_packets), get_bit_rate(scan->first_group),
                  get_bit_rate(scan->previous_group));
}

/* The first frame may have none. In MPEG-2, H.264 and HEVC, they precede the slices. */
static bool has_captions(const AVPacket *packet)
{
    constexpr int MAX_OFFSET = 1024;
    static const char identifier[] = "GA94\3";
    return packet->size && memmem(packet->data, (size_t)MIN(packet->size, MAX_OFFSET), identifier,
                                  sizeof identifier - 1);
}

static void process_packet(packet_scan *scan, const AVPacket *packet)
{
    const bool has_dts = packet->dts != AV_NOPTS_VALUE;
    const kf_decimal dts = has_dts ? kf_media_ticks_to_seconds(scan->media, packet->dts) : 0;
    if (!scan->packet_count)
        scan->first_dts = scan->last_dts = dts;
    if (has_dts) {
        scan->has_timestamp_reset = dts < scan->last_dts - KF_ONE;
        scan->last_dts = dts;
    }
    scan->lacks_pts |= packet->pts == AV_NOPTS_VALUE;
    scan->end_offset = packet->pos + packet->size;
    const kf_decimal time = get_packet_time(scan, packet);
    scan->decode_time = has_dts ? dts - scan->first_dts : scan->decode_time + scan->packet_duration;
    scan->packet_count++;
    if (scan->media->has_lost_data)
        mark_corrupt(scan);
    scan->media->has_lost_data = false;
    scan->complete_until = has_dts ? MIN(time, dts - scan->info->origin)
                                   : MIN(time, scan->complete_until + scan->packet_duration);
    if (!is_intact(scan, packet))
        mark_corrupt(scan);
    else if (packet->flags & AV_PKT_FLAG_KEY)
        handle_key_frame(scan, time);
    if (packet->duration > 0)
        scan->packet_duration = kf_media_ticks_to_seconds(scan->media, packet->duration);
    measure_packet(scan, packet, time);
    if (has_captions(packet))
        scan->info->display_metadata |= KF_DISPLAY_CAPTIONS;
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        return;
    scan->info->max_frame_count++;
    scan->kept_packet_count += time >= scan->trim.start;
    if (!is_hidden_frame(scan, packet)) {
        g_array_append_val(scan->times, time);
        g_array_append_val(scan->decode_times, scan->decode_time);
    }
    if (time >= scan->info->last_time) {
        scan->info->last_time = time;
        scan->info->seconds = time + scan->packet_duration;
    }
}

static bool is_scan_complete(const packet_scan *scan)
{
    /* A short trim holds too few frames to measure a rate from rounded timestamps. */
    enum { MIN_FRAME_COUNT = 256 };
    const kf_corrupt_range *corrupt_range = &scan->info->corrupt_range;
    /* A timestamp reset anywhere in the file would break seeking. */
    const bool may_reset = scan->media->demuxer->iformat->flags & AVFMT_TS_DISCONT;
    return scan->has_timestamp_reset || scan->kept_packet_count > KF_MAX_FRAMES ||
           (!may_reset && scan->times->len >= MIN_FRAME_COUNT &&
            ((scan->trim.end != KF_UNSET && scan->complete_until >= scan->trim.end) ||
             (corrupt_range->cause && corrupt_range->end != KF_UNSET)));
}

/* Whether the index lists packets beyond the end of the file. Y4M has no index, but any data after
 * its last complete frame means truncation. */
static bool lacks_packets(const packet_scan *scan)
{
    const kf_media *media = scan->media;
    if (kf_media_has_format(media, "yuv4mpegpipe"))
        return avio_tell(media->file) > scan->end_offset;
    AVStream *stream = media->demuxer->streams[media->stream->index];
    const AVIndexEntry *last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    return last && last->pos + last->size > avio_size(media->file);
}

/* An edit list can end inside a frame. */
static void apply_edit_list(const packet_scan *scan)
{
    const AVStream *stream = scan->media->stream;
    if (!kf_media_has_format(scan->media, "mov") || stream->duration <= 0)
        return;
    const kf_decimal end = kf_media_ticks_to_seconds(scan->media, stream->duration);
    if (end > scan->info->last_time)
        scan->info->seconds = MIN(scan->info->seconds, end);
}

static kf_rate reduce_rate(AVRational rate)
{
    if (rate.den)
        av_reduce(&rate.num, &rate.den, rate.num, rate.den, INT_MAX);
    return (kf_rate){ rate.num, rate.den };
}

/* Sets info->rate, and returns the packet rate. */
static kf_rate choose_rate(packet_scan *scan)
{
    AVStream *stream = scan->media->demuxer->streams[scan->media->stream->index];
    const kf_rate guess = reduce_rate(av_guess_frame_rate(scan->media->demuxer, stream, nullptr));
    const kf_rate average = reduce_rate(stream->avg_frame_rate);
    kf_video_info *info = scan->info;
    kf_choose_rate(info, scan->lacks_pts ? scan->decode_times : scan->times, scan->trim,
                   (kf_rate_hints){ kf_media_ticks_to_seconds(scan->media, 1),
                                    kf_media_has_format(scan->media, "gif,apng"),
                                    { guess, average } });
    const kf_rate rate = info->rate;
    if (info->is_variable_rate && !scan->lacks_pts && !info->is_interlaced)
        info->frame_times = g_array_ref(scan->times);
    /* An MP4's average rate also covers the unread frames after the trim. */
    if (kf_media_has_format(scan->media, "mov") && scan->trim.end != KF_UNSET && average.num > 0 &&
        average.den > 0)
        info->is_variable_rate |= kf_frames_to_seconds(5, average) < kf_frames_to_seconds(4, rate);
    /* Each field may have a packet of its own. */
    const bool has_field_packets = scan->info->is_interlaced && guess.num > 0 &&
                                   kf_seconds_to_frames(kf_frames_to_seconds(1, guess), rate) == 2;
    scan->info->rate = has_field_packets ? guess : rate;
    return rate;
}

bool kf_scan_packets(kf_media *media, kf_trim trim, kf_video_info *info, kf_error *err)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(kf_decimal));
    g_autoptr(GArray) decode_times = g_array_new(FALSE, FALSE, sizeof(kf_decimal));
    packet_scan scan = {
        .media = media, .trim = trim, .info = info, .times = times, .decode_times = decode_times
    };
    int code = 0;
    while (!is_scan_complete(&scan) && (code = kf_media_next_packet(media)) >= 0)
        process_packet(&scan, media->packet);
    if (scan.has_timestamp_reset)
        return kf_fail(err, KF_ERR_INPUT,
                       "%s: its timestamps go back after %.3f s, as in files that were joined; "
                       "give the parts one by one, or copy it into an MP4 with ffmpeg",
                       media->path, kf_decimal_to_double(info->seconds));
    if (code < 0 && (code != AVERROR_EOF || media->has_lost_data || lacks_packets(&scan))) {
        scan.complete_until += scan.packet_duration;
        mark_corrupt(&scan);
    }
    if (trim.end != KF_UNSET && info->corrupt_range.start >= trim.end)
        info->corrupt_range = (kf_corrupt_range){ 0 };
    if (scan.lacks_pts)
        info->seconds = MAX(info->seconds, scan.last_dts - scan.first_dts + scan.packet_duration);
    const kf_rate packet_rate = choose_rate(&scan);
    /* Where frames are reordered, a packet's duration may be another frame's. */
    if (!kf_media_has_format(media, "gif,apng") || info->seconds <= info->last_time)
        info->seconds = MAX(info->seconds, info->last_time + kf_frames_to_seconds(1, packet_rate));
    apply_edit_list(&scan);
    info->bit_rate = choose_bit_rate(&scan);
    return true;
}
