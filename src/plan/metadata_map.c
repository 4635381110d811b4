#include "plan/metadata_map.h"

#include "format/container/boxes.h"
#include "format/container/part_box.h"
#include "format/png/chunks.h"
#include "util/string_utils.h"

#include <libavutil/parseutils.h>

/* Every container stores these. */
#define DESCRIPTIVE_KEYS "title artist copyright comment creation_time album genre date"

const char *kf_copy_text(kf_contents_plan *contents, const char *text, gssize length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    return *valid ? g_string_chunk_insert(contents->strings, valid) : nullptr;
}

const char *kf_copy_tag_value(kf_contents_plan *contents, const AVDictionary *tags, const char *key)
{
    const AVDictionaryEntry *tag = av_dict_get(tags, key, nullptr, 0);
    return tag ? kf_copy_text(contents, tag->value, -1) : nullptr;
}

/* Older libavformat writes a track's udta/name box, but does not read it. */
static const char *read_mov_track_name(kf_contents_plan *contents, GBytes *file, int stream_index)
{
    kf_box remaining = kf_box_find(file, kf_box_get_root(file), "moov");
    kf_box track = {};
    for (int i = 0; i <= stream_index; i++) {
        track = kf_box_find(file, remaining, "trak");
        if (!track.end)
            return nullptr;
        remaining.data = track.end;
    }
    const kf_box name = kf_box_find(file, kf_box_find(file, track, "udta"), "name");
    g_autofree char *text =
        g_strndup((const char *)g_bytes_get_data(file, nullptr) + name.data, name.end - name.data);
    return kf_copy_text(contents, text, -1);
}

kf_track_labels kf_read_track_labels(kf_contents_plan *contents, const kf_media *clip,
                                     const AVStream *stream)
{
    const char *language = kf_copy_tag_value(contents, stream->metadata, "language");
    const char *title = kf_copy_tag_value(contents, stream->metadata, "title");
    if (!title && kf_media_has_format(clip, "mov"))
        title = read_mov_track_name(contents, clip->contents, stream->index);
    /* MPEG-TS lists a language for each channel of dual mono, with commas. */
    const bool is_iso_639 =
        language && strspn(language, G_CSET_a_2_z) == 3 && !g_str_has_prefix(language, "und");
    return (kf_track_labels){ .language =
                                  is_iso_639 ? kf_copy_text(contents, language, 3) : nullptr,
                              .title = title,
                              .disposition = stream->disposition & ~AV_DISPOSITION_ATTACHED_PIC };
}

void kf_add_metadata_mapping(kf_plan *plan, kf_stream_mapping mapping)
{
    mapping.action = mapping.reason ? KF_STREAM_DROP : KF_STREAM_COPY;
    g_array_append_val(plan->streams, mapping);
}

/* These describe the source file, and would be untrue of the output. */
static bool is_structural_tag(const char *key, const char *value)
{
    return kf_list_contains_word(key,
                                 "major_brand minor_version compatible_brands encoder duration "
                                 "timecode itunsmpb " KF_PART_TAG) ||
           strcmp(value, KF_PNG_SOFTWARE) == 0;
}

static bool is_descriptive_key(const char *key)
{
    return !strchr(key, ' ') && kf_list_contains_word(key, DESCRIPTIVE_KEYS);
}

static void map_tag(kf_plan *plan, const AVDictionary *tags, const AVDictionaryEntry *entry)
{
    static const char apple_prefix[] = "com.apple.quicktime.";
    kf_contents_plan *contents = &plan->video.contents;
    const kf_metadata_policy policy = plan->job->metadata;
    g_autofree char *lowercase = g_ascii_strdown(entry->key, -1);
    const char *key =
        lowercase + (g_str_has_prefix(lowercase, apple_prefix) ? sizeof apple_prefix - 1 : 0);
    /* libavformat repeats a MOV tag with a suffix for its language. */
    const char *suffix = strrchr(lowercase, '-');
    g_autofree char *stem = suffix && strlen(suffix) == 4
                                ? g_strndup(lowercase, (size_t)(suffix - lowercase))
                                : nullptr;
    const AVDictionaryEntry *original = stem ? av_dict_get(tags, stem, nullptr, 0) : nullptr;
    if (!*key || !*entry->value || is_structural_tag(lowercase, entry->value) ||
        (original && strcmp(original->value, entry->value) == 0))
        return;
    const bool is_descriptive = is_descriptive_key(key);
    const kf_tag tag = { .key = kf_copy_text(contents, is_descriptive ? key : entry->key, -1),
                         .value = kf_copy_text(contents, entry->value, -1) };
    kf_stream_mapping mapping = { .kind = KF_STREAM_TAG,
                                  .name = g_intern_string(tag.key),
                                  .is_requested = policy == KF_METADATA_NONE };
    if (policy == KF_METADATA_NONE)
        mapping.reason = KF_NO_METADATA_REASON;
    else if (policy == KF_METADATA_SAFE && !is_descriptive)
        mapping.reason = KF_PRIVATE_METADATA_REASON;
    else if (strcmp(key, "creation_time") == 0 && av_parse_time(&(int64_t){}, tag.value, 0) < 0)
        mapping.reason = "it is malformed";
    kf_add_metadata_mapping(plan, mapping);
    if (!mapping.reason)
        g_array_append_val(contents->tags, tag);
}

bool kf_needs_mdta_keys(const kf_plan *plan)
{
    const GArray *tags = plan->video.contents.tags;
    bool has_custom_key = false;
    for (guint i = 0; i < tags->len; i++) {
        const char *key = g_array_index(tags, kf_tag, i).key;
        has_custom_key |= !is_descriptive_key(key) && strcmp(key, "location") != 0;
    }
    return has_custom_key && !kf_find_container_format(plan->target.path)->is_matroska;
}

void kf_map_file_tags(kf_plan *plan, const kf_media *clip)
{
    const AVDictionary *tags = clip->demuxer->metadata;
    for (const AVDictionaryEntry *tag = nullptr;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        map_tag(plan, tags, tag);
}
