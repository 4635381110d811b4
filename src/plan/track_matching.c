#include "plan/track_matching.h"

#include "mux/container_format.h"
#include "util/string_utils.h"

/* In order of precedence. Each also requires the same role. */
typedef enum match_rule { SAME_TITLE, SAME_LANGUAGE, UNKNOWN_LANGUAGE, RULE_COUNT } match_rule;

typedef struct track_group {
    GPtrArray *sources;
    kf_track_labels labels; /* the first language and title among them */
    int last_input_index;
} track_group;

kf_track_plan kf_plan_source_track(const kf_plan *plan, const kf_source_track *source)
{
    const kf_track_plan track = {
        .kind = source->kind,
        .action = g_array_index(plan->streams, kf_stream_mapping, source->mapping_index).action,
        .labels = source->labels,
        .segments = g_array_new(false, false, sizeof(kf_track_segment)),
        .stream_index = source->stream_index,
        .strips_metadata = plan->job->metadata != KF_METADATA_ALL
    };
    g_array_append_vals(track.segments, &source->segment, 1);
    return track;
}

/* Returns the part of a subtitle track's header that determines how its packets are displayed. */
static GBytes *get_subtitle_styles(const AVCodecParameters *codec)
{
    if (codec->codec_id != AV_CODEC_ID_ASS || !codec->extradata)
        return g_bytes_new_static(codec->extradata, (size_t)codec->extradata_size);
    g_autofree char *header =
        g_strndup((const char *)codec->extradata, (size_t)codec->extradata_size);
    g_auto(GStrv) lines = g_strsplit_set(header, "\r\n", -1);
    GString *styles = g_string_new(nullptr);
    for (char **line = lines; *line; line++) {
        if (kf_matches_regex("^\\s*(Style|Format|(Play|Layout)Res[XY]|WrapStyle|"
                             "ScaledBorderAndShadow)\\s*:",
                             *line))
            g_string_append(styles, *line);
    }
    return g_string_free_to_bytes(styles);
}

bool kf_have_same_subtitle_format(const AVCodecParameters *first, const AVCodecParameters *second)
{
    g_autoptr(GBytes) first_styles = get_subtitle_styles(first);
    g_autoptr(GBytes) second_styles = get_subtitle_styles(second);
    return first->codec_id == second->codec_id && g_bytes_equal(first_styles, second_styles);
}

bool kf_is_bitmap_subtitle(const AVCodecParameters *codec)
{
    return kf_list_contains_word(avcodec_get_name(codec->codec_id), KF_BITMAP_SUBTITLE_CODECS);
}

/* Bitmap subtitles are not converted, and a DVD track's header has its palette. */
static bool can_share_track(const AVCodecParameters *first, const AVCodecParameters *second)
{
    return (!kf_is_bitmap_subtitle(first) && !kf_is_bitmap_subtitle(second)) ||
           kf_have_same_subtitle_format(first, second);
}

static bool matches_labels(kf_track_labels first, kf_track_labels second, match_rule rule)
{
    if ((first.disposition ^ second.disposition) & KF_ROLE_FLAGS)
        return false;
    if (rule == UNKNOWN_LANGUAGE)
        return !first.language || !second.language;
    return g_strcmp0(first.language, second.language) == 0 &&
           (rule == SAME_LANGUAGE || g_strcmp0(first.title, second.title) == 0);
}

static track_group *find_group(GArray *groups, const kf_source_track *source, match_rule rule)
{
    for (guint i = 0; i < groups->len; i++) {
        track_group *group = &g_array_index(groups, track_group, i);
        const kf_source_track *first = group->sources->pdata[0];
        if (group->last_input_index != source->input_index &&
            can_share_track(first->codec, source->codec) &&
            matches_labels(group->labels, source->labels, rule))
            return group;
    }
    return nullptr;
}

static void add_to_group(track_group *group, kf_source_track *source)
{
    g_ptr_array_add(group->sources, source);
    group->last_input_index = source->input_index;
    if (!group->labels.language)
        group->labels.language = source->labels.language;
    if (!group->labels.title)
        group->labels.title = source->labels.title;
}

/* Moves the tracks of one clip from `pending` to `groups`. */
static void match_clip_tracks(GArray *groups, GPtrArray *pending)
{
    for (match_rule rule = SAME_TITLE; rule < RULE_COUNT; rule++) {
        for (guint i = 0; i < pending->len;) {
            track_group *group = find_group(groups, pending->pdata[i], rule);
            if (group)
                add_to_group(group, g_ptr_array_remove_index(pending, i));
            else
                i++;
        }
    }
    for (guint i = 0; i < pending->len; i++) {
        kf_source_track *source = pending->pdata[i];
        track_group group = { .sources = g_ptr_array_new(), .labels = source->labels };
        add_to_group(&group, source);
        g_array_append_val(groups, group);
    }
    g_ptr_array_set_size(pending, 0);
}

static void free_ptr_array(void *array)
{
    g_ptr_array_unref(array);
}

GPtrArray *kf_match_tracks(const GArray *sources, kf_stream_kind kind)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(track_group));
    g_autoptr(GPtrArray) main_sources = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        kf_source_track *source = &g_array_index(sources, kf_source_track, i);
        if (source->kind == kind)
            g_ptr_array_add(source->is_main ? main_sources : pending, source);
        if (i + 1 == sources->len || source[1].input_index != source->input_index)
            match_clip_tracks(groups, pending);
    }
    GPtrArray *tracks = g_ptr_array_new_with_free_func(free_ptr_array);
    if (main_sources->len)
        g_ptr_array_add(tracks, g_steal_pointer(&main_sources));
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_add(tracks, g_array_index(groups, track_group, i).sources);
    return tracks;
}
