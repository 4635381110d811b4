#include "plan/copy_runs.h"

#include "decode/media/packet_seek.h"
#include "encode/core/libav_encoder.h"
#include "source/clip_source.h"

/* Where copying may start or stop: before a packet, which is first shown at that output frame. */
typedef struct splice_point {
    int64_t packet_index, time, frame_index;
} splice_point;

typedef struct packet_info {
    int64_t pts, time;
    int size;
    bool is_discarded; /* by an edit list */
} packet_info;

/* Times are in the output track's time base, and a PTS is the clip's. */
typedef struct packet_scanner {
    kf_run_search *search;
    kf_packet_run run; /* the one that starts at run_start */
    splice_point run_start;
    bool is_in_run;    /* all packets since run_start can be copied */
    bool has_chunk;    /* the last of search->chunks starts at run_start */
    int reorder_depth; /* since run_start */

    int64_t packet_count;
    kf_pts_window time_window;
    int64_t max_pts;
    int64_t gop_time; /* of the last splice point */
    /* Of packet_info: a splice point and its leading packets, until all of those are known. */
    GArray *gop_start;
    /* Of kf_chunk, in order: the run, ended inside its last GOP at each point that no packet so far
     * crosses. A decoder needs nothing that follows such a point. */
    GArray *partial_runs;
    int excess_count; /* packets read since one was shown after the range */
} packet_scanner;

GArray *kf_find_passthrough_ranges(const kf_timeline *timeline)
{
    GArray *ranges = g_array_new(false, false, sizeof(kf_passthrough_range));
    kf_layer previous = { .item_index = KF_COLOR_LAYER };
    for (int64_t index = 0; index < timeline->frame_count; index++) {
        const kf_layer layer = kf_timeline_get_scene(timeline, index).from;
        /* A held frame has no packet of its own. */
        const bool is_held = kf_layer_equal(layer, previous);
        previous = layer;
        if (is_held || !kf_timeline_is_passthrough(timeline, index))
            continue;
        const kf_passthrough_range next = { .frames = { index, index },
                                            .item_index = layer.item_index,
                                            .origin_frame = index - layer.frame_index };
        kf_passthrough_range *last =
            ranges->len ? &g_array_index(ranges, kf_passthrough_range, ranges->len - 1) : nullptr;
        if (last && last->frames.last == index - 1 && last->item_index == next.item_index &&
            last->origin_frame == next.origin_frame)
            last->frames.last = index;
        else
            g_array_append_val(ranges, next);
    }
    return ranges;
}

static int64_t frames_to_ticks(const kf_run_search *search, int64_t frame_count,
                               AVRational time_base)
{
    const kf_rate rate = search->timeline->rate;
    return av_rescale_q(frame_count, (AVRational){ rate.den, rate.num }, time_base);
}

static int64_t get_frame_time(const kf_run_search *search, int64_t frame_index)
{
    return frames_to_ticks(search, frame_index, search->time_base);
}

/* The first output frame that shows the clip's frame at `pts`, or a later one. */
static int64_t find_output_frame(const kf_run_search *search, int64_t pts)
{
    const kf_decimal seconds =
        kf_media_ticks_to_seconds(search->media, pts) - kf_clip_get_info(search->clip)->origin;
    int64_t low = 0;
    for (int64_t high = search->timeline->items[search->range.item_index].source_frame_count;
         low < high;) {
        const int64_t middle = (low + high) / 2;
        if (kf_clip_get_sample_time(search->clip, search->timeline->rate, middle) >= seconds)
            high = middle;
        else
            low = middle + 1;
    }
    return search->range.origin_frame + low;
}

static kf_packet_kind classify_packet(const kf_run_search *search)
{
    constexpr int64_t MAX_PTS = INT64_MAX / 4;
    const AVPacket *packet = search->media->packet;
    if (packet->size == 0 || packet->pts < -MAX_PTS || packet->pts > MAX_PTS ||
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr))
        return KF_PACKET_UNCOPYABLE;
    if (kf_codec_has_nal_units(search->clip->codec))
        return kf_nal_track_classify(search->nal, kf_get_packet_data(packet));
    /* For VP9, libavformat sets this flag from the frame header. */
    return packet->flags & AV_PKT_FLAG_KEY ? KF_PACKET_SPLICE_POINT : KF_PACKET_DEPENDENT;
}

static bool fits_between_drawn_frames(const kf_run_search *search, splice_point point)
{
    const int64_t index = point.frame_index;
    if (index == 0 || index == search->range.origin_frame)
        return point.time == get_frame_time(search, index);
    return get_frame_time(search, index - 1) < point.time &&
           point.time < get_frame_time(search, index + 1);
}

/* An encoded frame that follows a run starts at the run's end_time. */
static bool follows_previous_run(const kf_run_search *search, splice_point point)
{
    if (!search->chunks->len)
        return true;
    const kf_chunk *last = &g_array_index(search->chunks, kf_chunk, search->chunks->len - 1);
    return point.frame_index == last->frames.last + 1
               ? point.time > last->copy.last_time
               : point.frame_index > last->frames.last && point.time > last->copy.end_time;
}

static bool can_end_run(const packet_scanner *scanner, int64_t end_time)
{
    const kf_run_search *search = scanner->search;
    return scanner->is_in_run && end_time > scanner->time_window.times[0] &&
           find_output_frame(search, scanner->max_pts) <= search->range.frames.last;
}

static kf_chunk get_run_until(const packet_scanner *scanner, splice_point end)
{
    kf_chunk chunk = { .frames = { scanner->run_start.frame_index, end.frame_index - 1 },
                       .content = KF_CONTENT_VIDEO,
                       .copy = scanner->run };
    chunk.copy.packet_count = end.packet_index - scanner->run_start.packet_index;
    chunk.copy.last_time = scanner->time_window.times[0];
    chunk.copy.end_time = end.time;
    return chunk;
}

/* Returns whether `chunk` is within the range. If so, it replaces the run's earlier version. */
static bool store_run(packet_scanner *scanner, kf_chunk chunk)
{
    kf_run_search *search = scanner->search;
    if (chunk.frames.last > search->range.frames.last || chunk.frames.last < chunk.frames.first)
        return false;
    g_array_set_size(search->chunks, search->chunks->len - scanner->has_chunk);
    g_array_append_val(search->chunks, chunk);
    scanner->has_chunk = true;
    search->reorder_depth = MAX(search->reorder_depth, scanner->reorder_depth);
    g_array_set_size(scanner->partial_runs, 0);
    return true;
}

static void extend_run(packet_scanner *scanner, splice_point end)
{
    if (can_end_run(scanner, end.time))
        store_run(scanner, get_run_until(scanner, end));
}

/* The encoder's key frame follows the clip's, so a short part of a GOP would only add bytes. */
static void extend_run_into_gop(packet_scanner *scanner)
{
    constexpr int MIN_PACKET_COUNT = 15;
    const kf_run_search *search = scanner->search;
    const GArray *chunks = search->chunks;
    const int64_t stored_count =
        scanner->has_chunk ? g_array_index(chunks, kf_chunk, chunks->len - 1).copy.packet_count : 0;
    for (guint i = scanner->partial_runs->len; scanner->is_in_run && i-- > 0;) {
        const kf_chunk chunk = g_array_index(scanner->partial_runs, kf_chunk, i);
        const splice_point end = { .time = chunk.copy.end_time,
                                   .frame_index = chunk.frames.last + 1 };
        if (chunk.copy.packet_count - stored_count < MIN_PACKET_COUNT ||
            (fits_between_drawn_frames(search, end) && store_run(scanner, chunk)))
            return;
    }
}

static splice_point get_splice_point(const packet_scanner *scanner, packet_info packet)
{
    return (splice_point){ .packet_index = scanner->packet_count,
                           .time = packet.time,
                           .frame_index = find_output_frame(scanner->search, packet.pts) };
}

/* Returns whether a run starts at `packet`, without the `leading_count` packets that follow it. */
static bool start_run(packet_scanner *scanner, packet_info packet, int leading_count)
{
    const kf_run_search *search = scanner->search;
    const splice_point point = get_splice_point(scanner, packet);
    if (scanner->is_in_run || !fits_between_drawn_frames(search, point) ||
        point.frame_index < search->range.frames.first || !follows_previous_run(search, point))
        return false;
    scanner->run_start = point;
    scanner->run.first_pts = packet.pts;
    scanner->run.first_size = packet.size;
    scanner->run.leading_count = leading_count;
    scanner->is_in_run = true;
    scanner->has_chunk = false;
    scanner->reorder_depth = 0;
    g_array_set_size(scanner->partial_runs, 0);
    return true;
}

/* A partial run must hold every frame that is shown before its last, and ends at the next one. */
static void update_partial_runs(packet_scanner *scanner, packet_info packet)
{
    GArray *runs = scanner->partial_runs;
    const splice_point point = get_splice_point(scanner, packet);
    for (; runs->len; g_array_set_size(runs, runs->len - 1)) {
        kf_chunk *last = &g_array_index(runs, kf_chunk, runs->len - 1);
        if (last->copy.last_time < packet.time) {
            last->copy.end_time = MIN(last->copy.end_time, point.time);
            last->frames.last = MIN(last->frames.last, point.frame_index - 1);
            break;
        }
    }
    if (can_end_run(scanner, packet.time)) {
        const kf_chunk run = get_run_until(scanner, point);
        g_array_append_val(runs, run);
    }
}

static void add_packet(packet_scanner *scanner, packet_info packet)
{
    update_partial_runs(scanner, packet);
    kf_pts_window *window = &scanner->time_window;
    const int depth = kf_pts_window_add(window, packet.time);
    const bool is_duplicate = depth + 1 < window->count && window->times[depth + 1] == packet.time;
    if (depth == 0)
        scanner->max_pts = packet.pts;
    if (depth > KF_MAX_REORDER_DEPTH || is_duplicate || packet.time < scanner->gop_time ||
        packet.is_discarded)
        scanner->is_in_run = false;
    scanner->reorder_depth = MAX(scanner->reorder_depth, depth);
    scanner->packet_count++;
}

/* A run may end before the GOP's first frame that is shown, or start at its key frame. */
static void flush_gop_start(packet_scanner *scanner)
{
    const packet_info *packets = (const void *)scanner->gop_start->data;
    int count = (int)scanner->gop_start->len;
    if (!count)
        return;
    packet_info earliest = packets[0];
    bool is_key_frame_last = true;
    for (int i = 1; i < count; i++) {
        earliest = packets[i].time < earliest.time ? packets[i] : earliest;
        is_key_frame_last &= packets[i].time < packets[0].time;
    }
    if (!scanner->time_window.count || earliest.time > scanner->time_window.times[0]) {
        const splice_point end = get_splice_point(scanner, earliest);
        if (fits_between_drawn_frames(scanner->search, end))
            extend_run(scanner, end);
        const bool is_run_start = is_key_frame_last && start_run(scanner, packets[0], count - 1);
        count = is_run_start ? 1 : count;
        scanner->gop_time = is_run_start ? packets[0].time : earliest.time;
    }
    for (int i = 0; i < count; i++)
        add_packet(scanner, packets[i]);
    g_array_set_size(scanner->gop_start, 0);
}

/* Returns whether a later packet could affect what is copied. */
static bool scan_packet(packet_scanner *scanner)
{
    kf_run_search *search = scanner->search;
    const AVPacket *packet = search->media->packet;
    const kf_packet_kind kind = classify_packet(search);
    search->has_uncopyable_packet = kind == KF_PACKET_UNCOPYABLE;
    if (search->has_uncopyable_packet) {
        /* In H.264 and VP9, it cannot be a leading packet. */
        if (search->clip->codec != KF_CODEC_HEVC)
            flush_gop_start(scanner);
        return false;
    }
    const packet_info info = {
        .pts = packet->pts,
        .time = kf_packet_run_get_time(&scanner->run, packet->pts, search->media->stream->time_base,
                                       search->time_base),
        .size = packet->size,
        .is_discarded = packet->flags & AV_PKT_FLAG_DISCARD,
    };
    if (kind != KF_PACKET_LEADING)
        flush_gop_start(scanner);
    if (kind == KF_PACKET_SPLICE_POINT || scanner->gop_start->len)
        g_array_append_val(scanner->gop_start, info);
    else
        add_packet(scanner, info);
    if (scanner->packet_count &&
        find_output_frame(search, scanner->max_pts) > search->range.frames.last)
        scanner->excess_count++;
    /* A packet that crosses the end of a partial run is at most this far behind. */
    return scanner->excess_count <= (scanner->partial_runs->len ? KF_MAX_REORDER_DEPTH : 0);
}

/* The clip's last frame lasts until the output ends, or else for one frame. */
static void add_end_of_file(packet_scanner *scanner)
{
    flush_gop_start(scanner);
    const kf_run_search *search = scanner->search;
    const int64_t frame_count = search->timeline->frame_count;
    const int64_t frame_index = search->range.frames.last + 1 == frame_count
                                    ? frame_count
                                    : find_output_frame(search, scanner->max_pts) + 1;
    extend_run(scanner, (splice_point){ .packet_index = scanner->packet_count,
                                        .time = get_frame_time(search, frame_index),
                                        .frame_index = frame_index });
}

bool kf_find_packet_runs(kf_run_search *search, kf_error *err)
{
    const kf_passthrough_range range = search->range;
    const AVRational clip_time_base = search->media->stream->time_base;
    const kf_decimal origin = kf_clip_get_info(search->clip)->origin +
                              kf_clip_get_frame_start(search->clip, search->timeline->rate, 0);
    g_autoptr(GArray) gop_start = g_array_new(false, false, sizeof(packet_info));
    g_autoptr(GArray) partial_runs = g_array_new(false, false, sizeof(kf_chunk));
    packet_scanner scanner = {
        .search = search,
        .gop_start = gop_start,
        .partial_runs = partial_runs,
        .run = { .path = search->clip->slide.path,
                 .origin_pts = av_rescale_q(origin, (AVRational){ 1, KF_ONE }, clip_time_base),
                 .origin_time = get_frame_time(search, range.origin_frame) },
    };
    const int64_t previous_index = MAX(range.frames.first - range.origin_frame - 1, 0);
    if (!kf_media_seek_before(search->media,
                              av_sat_add64(scanner.run.origin_pts,
                                           frames_to_ticks(search, previous_index, clip_time_base)),
                              err))
        return false;
    int code = 0;
    while ((code = kf_media_next_packet(search->media)) >= 0 && scan_packet(&scanner)) {
    }
    if (code == AVERROR_EOF)
        add_end_of_file(&scanner);
    if (code == AVERROR_EOF || (code >= 0 && !search->has_uncopyable_packet)) {
        flush_gop_start(&scanner);
        extend_run_into_gop(&scanner);
    }
    return true;
}
