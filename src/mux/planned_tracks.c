#include "mux/planned_tracks.h"

#include "mux/attachment.h"
#include "mux/audio_track.h"
#include "mux/copied_track.h"

#include <libavutil/opt.h>

static int set_tags(AVDictionary **metadata, const GArray *tags)
{
    int code = 0;
    for (guint i = 0; code >= 0 && tags && i < tags->len; i++) {
        const kf_tag *tag = &g_array_index(tags, kf_tag, i);
        code = av_dict_set(metadata, tag->key, tag->value, 0);
    }
    return code;
}

static int set_labels(const kf_muxer *muxer, AVStream *stream, kf_track_labels labels)
{
    stream->disposition |= labels.disposition;
    int code = av_dict_set(&stream->metadata, "language", labels.language, 0);
    if (code >= 0)
        code = av_dict_set(&stream->metadata, "title", labels.title, 0);
    /* Many players show an MP4 track's handler name, and not its title. A data track keeps its own.
     */
    if (code >= 0 && !muxer->container->is_matroska &&
        stream->codecpar->codec_type != AVMEDIA_TYPE_DATA)
        code = av_dict_set(&stream->metadata, "handler_name", labels.title, 0);
    return code < 0 ? code : set_tags(&stream->metadata, labels.tags);
}

static int add_chapter(AVFormatContext *context, const kf_chapter *planned)
{
    AVChapter *chapter = av_malloc(sizeof *chapter);
    if (!chapter)
        return AVERROR(ENOMEM);
    *chapter = (AVChapter){ .id = context->nb_chapters + 1,
                            .time_base = { 1, KF_ONE },
                            .start = planned->start,
                            .end = planned->end };
    context->chapters[context->nb_chapters++] = chapter;
    /* The MP4 muxer omits a chapter that has no title. */
    const int code =
        av_dict_set(&chapter->metadata, "title", planned->title ? planned->title : "", 0);
    return code < 0 ? code : set_tags(&chapter->metadata, planned->tags);
}

static int add_metadata(const kf_muxer *muxer, const kf_contents_plan *contents)
{
    AVFormatContext *context = muxer->context;
    AVStream *video = context->streams[0];
    context->chapters = (AVChapter **)av_calloc(contents->chapters->len + 1, sizeof(AVChapter *));
    int code =
        context->chapters ? set_labels(muxer, video, contents->video_labels) : AVERROR(ENOMEM);
    if (code >= 0)
        code = av_dict_set(&video->metadata, "timecode", contents->timecode, 0);
    if (code >= 0 && contents->uses_mdta_keys)
        code = av_opt_set(context->priv_data, "movflags", "+use_metadata_tags", 0);
    /* A chapter track has no gaps, so its first chapter would move to time 0. */
    const kf_chapter leading = { .end = contents->chapters->len
                                            ? g_array_index(contents->chapters, kf_chapter, 0).start
                                            : 0 };
    if (code >= 0 && leading.end > 0 && !muxer->container->is_matroska)
        code = add_chapter(context, &leading);
    for (guint i = 0; code >= 0 && i < contents->chapters->len; i++)
        code = add_chapter(context, &g_array_index(contents->chapters, kf_chapter, i));
    return code < 0 ? code : set_tags(&context->metadata, contents->tags);
}

bool kf_add_planned_tracks(kf_muxer *muxer, const kf_contents_plan *contents, bool uses_threads,
                           kf_error *err)
{
    const AVFormatContext *context = muxer->context;
    /* The attachments of one clip are read from one demuxer. */
    kf_media *clip = nullptr;
    bool ok = true;
    for (guint i = 0; ok && i < contents->tracks->len; i++) {
        const kf_track_plan *track = &g_array_index(contents->tracks, kf_track_plan, i);
        if (track->kind == KF_STREAM_AUDIO && track->action == KF_STREAM_ENCODE) {
            ok = kf_add_audio_track(muxer, track, uses_threads, err);
        } else if (kf_is_attached_file(track->kind)) {
            const char *path = g_array_index(track->segments, kf_track_segment, 0).path;
            if (!clip || strcmp(clip->path, path) != 0) {
                kf_media_close(clip);
                clip = kf_media_open_packets(path, AVMEDIA_TYPE_VIDEO, err);
            }
            ok = clip && kf_add_attachment(muxer, clip, track, err);
        } else {
            ok = kf_add_copied_track(muxer, track, err);
        }
        ok = ok &&
             kf_muxer_check(
                 muxer, set_labels(muxer, context->streams[context->nb_streams - 1], track->labels),
                 err);
    }
    kf_media_close(clip);
    return ok && kf_muxer_check(muxer, add_metadata(muxer, contents), err);
}
