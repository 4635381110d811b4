#include "plan/track_map_module.h"

#include "mux/attachment.h"
#include "mux/copied_track.h"
#include "mux/data_track.h"
#include "plan/audio_map.h"
#include "plan/chapter_map.h"
#include "plan/clip_defaults.h"
#include "plan/join_map.h"
#include "plan/joined_tags.h"
#include "plan/metadata_map.h"
#include "plan/timecode_map.h"
#include "plan/track_tag_map.h"
#include "source/clip_source.h"
#include "util/module.h"
#include "util/string_utils.h"

#define SOLE_CLIP_REASON "only a video of one clip keeps it"

static kf_stream_kind get_stream_kind(const kf_media *clip, const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    /* QuickTime stores these as tracks, which libavformat also exports as metadata. */
    if (codec->codec_tag == MKTAG('t', 'm', 'c', 'd'))
        return KF_STREAM_TIMECODE;
    if (codec->codec_id == AV_CODEC_ID_BIN_DATA && clip->demuxer->nb_chapters &&
        (codec->codec_tag == MKTAG('t', 'e', 'x', 't') ||
         codec->codec_tag == MKTAG('t', 'x', '3', 'g')))
        return KF_STREAM_CHAPTER;
    switch (codec->codec_type) {
    case AVMEDIA_TYPE_VIDEO:
        return stream->disposition & AV_DISPOSITION_ATTACHED_PIC &&
                       !(stream->disposition & AV_DISPOSITION_TIMED_THUMBNAILS)
                   ? KF_STREAM_COVER
                   : KF_STREAM_VIDEO;
    case AVMEDIA_TYPE_AUDIO:
        return KF_STREAM_AUDIO;
    case AVMEDIA_TYPE_SUBTITLE:
        return KF_STREAM_SUBTITLE;
    case AVMEDIA_TYPE_ATTACHMENT:
        return KF_STREAM_ATTACHMENT;
    default:
        return KF_STREAM_DATA;
    }
}

static int get_track_number(const AVFormatContext *demuxer, const AVStream *stream)
{
    int number = 1;
    for (int i = 0; i < stream->index; i++)
        number += demuxer->streams[i]->codecpar->codec_type == stream->codecpar->codec_type;
    return number;
}

/* A malformed header fails here, so that it costs only its own track. */
static bool can_read_subtitles(const kf_plan *plan, const kf_container_format *container,
                               const kf_media *clip, const AVStream *stream, bool converts)
{
    kf_error ignored_error;
    kf_media track = { .path = clip->path, .stream = stream };
    bool ok = kf_media_open_decoder(&track, 1, &ignored_error);
    if (ok && converts) {
        AVCodecContext *encoder =
            kf_open_subtitle_encoder(container, track.decoder, plan->target.path, &ignored_error);
        ok = encoder;
        avcodec_free_context(&encoder);
    }
    avcodec_free_context(&track.decoder);
    return ok;
}

static const char *find_subtitle_drop_reason(const kf_plan *plan,
                                             const kf_container_format *container,
                                             const kf_media *clip, const AVStream *stream,
                                             bool is_copyable)
{
    if (plan->timeline.loops)
        return KF_LOOP_REASON;
    const bool is_joined = !kf_find_sole_input(plan);
    if (kf_is_text_subtitle(stream))
        return can_read_subtitles(plan, container, clip, stream, !is_copyable || is_joined)
                   ? nullptr
                   : "it cannot be decoded";
    if (!kf_is_bitmap_subtitle(stream->codecpar))
        return "the format is not supported";
    /* A DVB page depends on the versions of earlier pages and regions. */
    if (is_joined && stream->codecpar->codec_id == AV_CODEC_ID_DVB_SUBTITLE)
        return SOLE_CLIP_REASON;
    return is_copyable ? nullptr : KF_NEEDS_MATROSKA_REASON;
}

/* Why a stream other than audio is dropped, or null. */
static const char *find_drop_reason(const kf_plan *plan, const kf_container_format *container,
                                    const kf_media *clip, const AVStream *stream,
                                    kf_stream_kind kind)
{
    const AVCodecParameters *codec = stream->codecpar;
    const char *codec_name = avcodec_get_name(codec->codec_id);
    const bool is_copyable = kf_list_contains_word(codec_name, container->copied_codec_names);
    if (!kf_media_shares_program(clip, stream->index, clip->stream->index))
        return "it belongs to another program";
    if (kind == KF_STREAM_DATA && !kf_find_sole_input(plan))
        return SOLE_CLIP_REASON;
    switch (kind) {
    case KF_STREAM_SUBTITLE:
        return find_subtitle_drop_reason(plan, container, clip, stream, is_copyable);
    case KF_STREAM_COVER:
        return container->stores_attachments ||
                       (is_copyable && !plan->video.contents.uses_mdta_keys && codec->width > 0)
                   ? nullptr
                   : KF_NEEDS_MATROSKA_REASON;
    case KF_STREAM_ATTACHMENT:
        return container->stores_attachments ? nullptr : KF_NEEDS_MATROSKA_REASON;
    case KF_STREAM_DATA:
        if (!kf_can_copy_data_track(clip, stream))
            return "the format is not supported";
        if (plan->job->metadata != KF_METADATA_ALL)
            return KF_PRIVATE_METADATA_REASON;
        return plan->timeline.loops     ? KF_LOOP_REASON
               : container->is_matroska ? "the container cannot store it; write .mp4"
                                        : nullptr;
    default:
        return "only one video stream is used";
    }
}

static const char *intern_stream_name(kf_stream_kind kind, int number)
{
    g_autofree char *name = g_strdup_printf("%s%d", kind < KF_STREAM_COVER ? "track " : "", number);
    return g_intern_string(name);
}

/* Decides what the stream would become as an output track of its own. */
static kf_stream_mapping select_stream(const kf_plan *plan, const kf_media *clip,
                                       const kf_input *input, const AVStream *stream,
                                       kf_stream_kind kind, int number)
{
    const kf_container_format *container = kf_find_container_format(plan->target.path);
    kf_stream_mapping mapping = { .kind = kind, .name = intern_stream_name(kind, number) };
    if (kind == KF_STREAM_AUDIO)
        kf_select_audio_track(input, clip, stream, number, &mapping);
    else
        mapping.reason = find_drop_reason(plan, container, clip, stream, kind);
    if (mapping.reason) {
        mapping.action = KF_STREAM_DROP;
    } else if (kind == KF_STREAM_AUDIO) {
        mapping.action = KF_STREAM_ENCODE;
    } else if (kf_is_text_subtitle(stream) &&
               !kf_list_contains_word(avcodec_get_name(stream->codecpar->codec_id),
                                      container->copied_codec_names)) {
        mapping.action = KF_STREAM_ENCODE;
        mapping.reason = "the container cannot store its codec";
        if (stream->codecpar->codec_id == AV_CODEC_ID_ASS)
            mapping.loss = "loses its positioning and effects; write .mkv";
    }
    return mapping;
}

/* In a join, a subtitle track changes to the next clip's where the slide does. */
static kf_track_segment get_segment(const kf_plan *plan, const kf_clip_span *span, int track_number)
{
    kf_decimal start = span->delay;
    kf_decimal end = span->delay + span->seconds;
    if (!kf_find_sole_input(plan)) {
        start = MAX(start, span->slide_start);
        end = MIN(end, span->slide_end);
    }
    return (kf_track_segment){ .path = span->input->slide.path,
                               .track_number = track_number,
                               .delay = start,
                               .start_time = span->start_time + start - span->delay,
                               .seconds = MAX(end - start, 0) };
}

static void add_sole_track(kf_plan *plan, const kf_media *clip, const kf_source_track *source)
{
    kf_contents_plan *contents = &plan->video.contents;
    if (source->kind == KF_STREAM_VIDEO) {
        contents->video_labels = source->labels;
        return;
    }
    kf_stream_mapping *mapping =
        &g_array_index(plan->streams, kf_stream_mapping, source->mapping_index);
    kf_track_plan track = kf_plan_source_track(plan, source);
    if (source->kind == KF_STREAM_AUDIO)
        kf_map_audio_track(plan, clip, &source->segment, &track, mapping);
    mapping->action = track.action;
    g_array_append_val(contents->tracks, track);
}

/* Appends the stream's mappings. Returns false if it is dropped, and otherwise fills *source,
 * except its codec and digest. */
static bool map_stream(kf_plan *plan, const kf_media *clip, const kf_clip_span *span,
                       const AVStream *stream, int number, kf_source_track *source)
{
    const kf_stream_kind kind = get_stream_kind(clip, stream);
    const guint mapping_index = plan->streams->len;
    if (stream != clip->stream) {
        const kf_stream_mapping mapping =
            select_stream(plan, clip, span->input, stream, kind, number);
        g_array_append_val(plan->streams, mapping);
        if (mapping.action == KF_STREAM_DROP)
            return false;
    }
    *source = (kf_source_track){
        .input_index = span->input->index,
        .stream_index = stream->index,
        .kind = kind,
        .name = intern_stream_name(kind, number),
        .is_main =
            stream == clip->stream ||
            (kind == KF_STREAM_AUDIO && kf_is_main_audio_track(span->input, clip, stream, number)),
        .labels = kf_read_track_labels(&plan->video.contents, clip, stream),
        .segment = get_segment(plan, span, get_track_number(clip->demuxer, stream)),
        .mapping_index = mapping_index
    };
    kf_map_track_tags(plan, clip, stream, kind, number, &source->labels);
    source->mapping_end_index = plan->streams->len;
    return true;
}

static bool add_joined_source(GArray *sources, kf_source_track source, const AVStream *stream,
                              kf_error *err)
{
    if (kf_is_attached_file(source.kind)) {
        g_autoptr(GBytes) file = kf_get_attached_file(stream);
        source.digest = kf_digest_bytes(file);
        g_array_append_val(sources, source);
        return true;
    }
    source.codec = avcodec_parameters_alloc();
    g_array_append_val(sources, source);
    return (source.codec && avcodec_parameters_copy(source.codec, stream->codecpar) >= 0) ||
           kf_fail_memory(err);
}

/* In a join, the kept tracks are appended to `joined_sources`. For a sole clip, it is null. */
static bool map_streams(kf_plan *plan, const kf_media *clip, const kf_clip_span *span,
                        GArray *joined_sources, kf_error *err)
{
    for (kf_stream_kind kind = KF_STREAM_VIDEO; kind <= KF_STREAM_ATTACHMENT; kind++) {
        for (int i = 0, count = 0; i < (int)clip->demuxer->nb_streams; i++) {
            const AVStream *stream = clip->demuxer->streams[i];
            kf_source_track source;
            if (get_stream_kind(clip, stream) != kind ||
                !map_stream(plan, clip, span, stream, ++count, &source))
                continue;
            if (!joined_sources)
                add_sole_track(plan, clip, &source);
            else if (!add_joined_source(joined_sources, source, stream, err))
                return false;
        }
    }
    return true;
}

/* Finds the part of the clip that is in the output's frame range. */
static kf_clip_span get_clip_span(const kf_plan *plan, const kf_input *input)
{
    const kf_timeline *timeline = &plan->timeline;
    const kf_rate rate = timeline->rate;
    kf_clip_span span = { .input = input };
    kf_range frames = { 0, timeline->frame_count - 1 };
    if (!timeline->loops) {
        const kf_timeline_item *item = &timeline->items[input->index];
        frames.first = item->first_frame - item->lead_frame_count;
        frames.last = frames.first + item->source_frame_count - 1;
        const int64_t offset = item->first_frame - plan->range.first;
        span.slide_start = kf_frames_to_seconds(MAX(offset, 0), rate);
        span.slide_end = kf_frames_to_seconds(MAX(offset + item->frame_count, 0), rate);
    }
    const int64_t first = MAX(frames.first, plan->range.first);
    const int64_t last =
        plan->input_count > 1 ? MIN(frames.last, plan->range.last) : plan->range.last;
    span.delay = kf_frames_to_seconds(first - plan->range.first, rate);
    span.start_time = kf_clip_get_info(input)->origin +
                      kf_clip_get_frame_start(input, rate, first - frames.first);
    span.seconds = MIN(kf_frames_to_seconds(MAX(last + 1 - first, 0), rate),
                       input->seconds - kf_frames_to_seconds(first - frames.first, rate));
    span.seconds = MAX(span.seconds, 0);
    return span;
}

static bool map_input(kf_plan *plan, const kf_input *input, GArray *joined_sources, kf_error *err)
{
    kf_media *clip = kf_media_open_packets(input->slide.path, AVMEDIA_TYPE_VIDEO, err);
    if (!clip)
        return false;
    const guint first_index = plan->streams->len;
    const kf_clip_span span = get_clip_span(plan, input);
    /* kf_merge_tags requires these to be the first tags among the input's mappings. */
    kf_map_file_tags(plan, clip);
    kf_map_chapters(plan, clip->demuxer, &span);
    kf_map_timecode(plan, clip, &span);
    plan->video.contents.uses_mdta_keys = kf_needs_mdta_keys(plan);
    const bool ok = map_streams(plan, clip, &span, joined_sources, err);
    for (guint i = first_index; i < plan->streams->len; i++)
        g_array_index(plan->streams, kf_stream_mapping, i).input_index = input->index;
    kf_media_close(clip);
    return ok;
}

static bool map_clip(kf_plan *plan, kf_error *err)
{
    plan->audio.is_unchanged = !kf_find_audio_change(plan);
    return map_input(plan, kf_find_sole_input(plan), nullptr, err);
}

static void clear_source_track(void *source)
{
    avcodec_parameters_free(&((kf_source_track *)source)->codec);
}

static void clear_tag_source(void *source)
{
    g_array_unref(((kf_tag_source *)source)->tags);
}

static bool map_join(kf_plan *plan, const GPtrArray *clips, kf_error *err)
{
    kf_contents_plan *contents = &plan->video.contents;
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(kf_source_track));
    g_autoptr(GArray) tag_sources = g_array_new(false, false, sizeof(kf_tag_source));
    g_array_set_clear_func(sources, clear_source_track);
    g_array_set_clear_func(tag_sources, clear_tag_source);
    for (guint i = 0; i < clips->len; i++) {
        kf_tag_source tag_source = { .mapping_index = plan->streams->len };
        if (!map_input(plan, clips->pdata[i], sources, err))
            return false;
        tag_source.tags = g_array_copy(contents->tags);
        g_array_append_val(tag_sources, tag_source);
        g_array_set_size(contents->tags, 0);
    }
    kf_merge_tags(plan, tag_sources, contents->tags);
    contents->uses_mdta_keys = kf_needs_mdta_keys(plan);
    kf_map_joined_tracks(plan, sources);
    return true;
}

KF_MODULE_EXPORT const kf_track_map_module kf_module_track_map = { .map_clip = map_clip,
                                                                   .map_join = map_join };
