#include "plan/track_tag_map.h"

#include "plan/metadata_map.h"
#include "util/string_utils.h"

typedef struct track_context {
    kf_plan *plan;
    const kf_container_format *container;
    kf_stream_kind kind;
    int track_number;
    kf_track_labels *labels;
} track_context;

/* These describe the source's encoding, or are mapped elsewhere. A suffix such as "-eng" is a
 * Matroska tag's language. */
static bool is_technical_tag(const track_context *track, kf_tag tag)
{
    static const char keys[] =
        "^(language|title)$|^(encoder|encoder_options|encoder_settings|vendor_id|creation_time|"
        "timecode|duration|bps|number_of_frames|number_of_bytes|_statistics_.*|source_id|rotate|"
        "alpha_mode|stereo_mode|variant_bitrate|filename|mimetype)(-[a-z]{3})?$";
    /* The names that muxers and cameras give to every track. GPAC's include a local path. */
    static const char default_handlers[] =
        "handler?\\s*$|media handler|GPAC|"
        "^\\W*(Core Media|ISO Media file|GoPro|DJI|Ambarella)|^\\W*$";
    const char *title = track->labels->title;
    const bool is_handler = strcmp(tag.key, "handler_name") == 0;
    if (title && strcmp(tag.value, title) == 0 && (is_handler || strcmp(tag.key, "name") == 0))
        return true;
    return kf_matches_regex(keys, tag.key) ||
           (is_handler &&
            (track->kind == KF_STREAM_DATA || kf_matches_regex(default_handlers, tag.value)));
}

static bool can_store_tag(const track_context *track, const char *key)
{
    /* In QuickTime, the reel name is a field of the timecode track. */
    const bool has_reel_field = strcmp(track->container->extension, "mov") == 0 &&
                                track->kind == KF_STREAM_VIDEO &&
                                track->plan->video.contents.timecode;
    return track->container->is_matroska ||
           (strcmp(key, "handler_name") == 0 && track->kind < KF_STREAM_COVER) ||
           (strcmp(key, "reel_name") == 0 && has_reel_field);
}

static const char *find_tag_drop_reason(const track_context *track, const char *key)
{
    const kf_metadata_policy policy = track->plan->job->metadata;
    if (policy == KF_METADATA_NONE)
        return KF_NO_METADATA_REASON;
    if (policy == KF_METADATA_SAFE &&
        !kf_matches_regex("^(title|artist|album|genre|date|copyright|comment|description|"
                          "reel_name|track_name)(-[a-z]{3})?$",
                          key))
        return KF_PRIVATE_METADATA_REASON;
    return can_store_tag(track, key) ? nullptr : KF_NEEDS_MATROSKA_REASON;
}

/* `reason` is null if the item is kept. */
static void add_mapping(const track_context *track, kf_stream_kind kind, const char *key, int flag,
                        const char *reason)
{
    g_autofree char *name =
        g_strdup_printf("%s of %s %s%d", key, kf_get_stream_kind_name(track->kind),
                        track->kind < KF_STREAM_COVER ? "track " : "", track->track_number);
    const kf_stream_mapping mapping = {
        .kind = kind,
        .name = g_intern_string(name),
        .reason = reason,
        .flag = flag,
        .is_requested = kind == KF_STREAM_TAG && track->plan->job->metadata == KF_METADATA_NONE
    };
    kf_add_metadata_mapping(track->plan, mapping);
}

static void map_tag(const track_context *track, const AVDictionaryEntry *entry)
{
    kf_contents_plan *contents = &track->plan->video.contents;
    g_autofree char *lowercase = g_ascii_strdown(entry->key, -1);
    const kf_tag tag = { kf_copy_text(contents, lowercase, -1),
                         kf_copy_text(contents, entry->value, -1) };
    if (!tag.key || !tag.value || is_technical_tag(track, tag))
        return;
    const char *reason = find_tag_drop_reason(track, tag.key);
    add_mapping(track, KF_STREAM_TAG, tag.key, 0, reason);
    if (reason)
        return;
    if (!track->labels->tags) {
        track->labels->tags = g_array_new(false, false, sizeof tag);
        g_ptr_array_add(contents->track_tag_arrays, track->labels->tags);
    }
    g_array_append_val(track->labels->tags, tag);
}

static void map_reel_name(const track_context *track, const AVFormatContext *demuxer)
{
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        const AVStream *stream = demuxer->streams[i];
        const AVDictionaryEntry *entry = av_dict_get(stream->metadata, "reel_name", nullptr, 0);
        if (entry && stream->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd')) {
            map_tag(track, entry);
            return;
        }
    }
}

static void map_disposition(const track_context *track)
{
    static const struct {
        const char *name;
        const char *extensions; /* of the containers that store it */
        int flag;
        int synonym; /* MP4 stores both flags as one role */
    } flags[] = {
        { "forced", "mkv webm mp4", AV_DISPOSITION_FORCED, 0 },
        { "commentary", "mkv mp4", AV_DISPOSITION_COMMENT, 0 },
        { "hearing-impaired", "mkv mp4", AV_DISPOSITION_HEARING_IMPAIRED, 0 },
        { "visual-impaired", "mkv mp4", AV_DISPOSITION_VISUAL_IMPAIRED, 0 },
        { "dub", "mkv mp4", AV_DISPOSITION_DUB, 0 },
        { "original", "mkv", AV_DISPOSITION_ORIGINAL, 0 },
        { "captions", "mp4", AV_DISPOSITION_CAPTIONS, AV_DISPOSITION_HEARING_IMPAIRED },
        { "descriptions", "mkv mp4", AV_DISPOSITION_DESCRIPTIONS, AV_DISPOSITION_VISUAL_IMPAIRED },
        { "lyrics", "", AV_DISPOSITION_LYRICS, 0 },
        { "karaoke", "", AV_DISPOSITION_KARAOKE, 0 },
        { "clean-effects", "", AV_DISPOSITION_CLEAN_EFFECTS, 0 },
    };
    const int disposition = track->labels->disposition;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (!(disposition & flags[i].flag) || disposition & flags[i].synonym)
            continue;
        const char *extensions = flags[i].extensions;
        const char *reason = kf_list_contains_word("mkv", extensions)
                                 ? KF_NEEDS_MATROSKA_REASON
                                 : "the container cannot store it";
        add_mapping(track, KF_STREAM_FLAG, flags[i].name, flags[i].flag,
                    kf_list_contains_word(track->container->extension, extensions) ? nullptr
                                                                                   : reason);
    }
}

static void map_tags(const track_context *track, const AVDictionary *tags)
{
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = av_dict_get(tags, "", entry, AV_DICT_IGNORE_SUFFIX));)
        map_tag(track, entry);
}

GArray *kf_map_chapter_tags(kf_plan *plan, const AVChapter *chapter, int chapter_number)
{
    kf_track_labels labels = {};
    map_tags(&(track_context){ plan, kf_find_container_format(plan->target.path), KF_STREAM_CHAPTER,
                               chapter_number, &labels },
             chapter->metadata);
    return labels.tags;
}

void kf_map_track_tags(kf_plan *plan, const kf_media *clip, const AVStream *stream,
                       kf_stream_kind kind, int track_number, kf_track_labels *labels)
{
    const track_context track = { plan, kf_find_container_format(plan->target.path), kind,
                                  track_number, labels };
    map_tags(&track, stream->metadata);
    if (kind == KF_STREAM_VIDEO && !av_dict_get(stream->metadata, "reel_name", nullptr, 0))
        map_reel_name(&track, clip->demuxer);
    map_disposition(&track);
}
