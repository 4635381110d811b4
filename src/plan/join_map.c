#include "plan/join_map.h"

#include "plan/audio_map.h"
#include "plan/joined_tags.h"

static kf_stream_mapping *get_mapping(const kf_plan *plan, const kf_source_track *source)
{
    return &g_array_index(plan->streams, kf_stream_mapping, source->mapping_index);
}

/* Returns a new array with an element for each input, which is null if it has no source. */
static const kf_source_track **index_by_input(const kf_plan *plan, const GPtrArray *sources)
{
    const kf_source_track **indexed = g_new0(const kf_source_track *, (size_t)plan->input_count);
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        indexed[source->input_index] = source;
    }
    return indexed;
}

/* Whether it is played instead of its clip's main track, unlike a second microphone. */
static bool is_alternative(const kf_source_track *source, const kf_source_track *main_source)
{
    return !main_source || g_strcmp0(source->labels.language, main_source->labels.language) != 0 ||
           (source->labels.disposition ^ main_source->labels.disposition) & KF_ROLE_FLAGS ||
           source->codec->ch_layout.nb_channels != main_source->codec->ch_layout.nb_channels;
}

/* Returns the source of each input, as index_by_input does. */
static const kf_source_track **fill_audio_gaps(const kf_plan *plan, const GPtrArray *sources,
                                               const kf_source_track *const *main_sources)
{
    bool has_alternative = false;
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        has_alternative |= is_alternative(source, main_sources[source->input_index]);
    }
    const kf_source_track **filled = index_by_input(plan, sources);
    for (int i = 0; has_alternative && i < plan->input_count; i++)
        filled[i] = filled[i] ? filled[i] : main_sources[i];
    return filled;
}

static void map_audio_source(kf_plan *plan, const kf_track_plan *track,
                             const kf_source_track *source)
{
    kf_stream_mapping mapping = *get_mapping(plan, source);
    const bool is_substitute = mapping.output_track;
    mapping.output_track = track->mix.track_index + 1;
    mapping.loss = kf_find_audio_loss(plan, track, source->codec);
    if (is_substitute) {
        mapping.reason = "the clip has no corresponding track";
        g_array_append_val(plan->streams, mapping);
    } else {
        *get_mapping(plan, source) = mapping;
    }
}

static void add_audio_track(kf_plan *plan, const GPtrArray *sources,
                            const kf_source_track *const *main_sources)
{
    const bool is_first = kf_count_source_track_rows(&plan->audio) == 0;
    g_autofree const kf_source_track **filled = fill_audio_gaps(plan, sources, main_sources);
    g_autofree int *track_numbers = g_new(int, (size_t)plan->input_count);
    g_autoptr(GPtrArray) codecs = g_ptr_array_new();
    for (int i = 0; i < plan->input_count; i++) {
        /* In the first track, the mixer reports a clip whose audio cannot be selected. */
        track_numbers[i] = filled[i]  ? filled[i]->segment.track_number
                           : is_first ? KF_SLIDE_TRACK
                                      : KF_SILENT_TRACK;
        if (filled[i])
            g_ptr_array_add(codecs, filled[i]->codec);
    }
    kf_track_plan track = { .kind = KF_STREAM_AUDIO,
                            .action = KF_STREAM_ENCODE,
                            .labels = kf_merge_track_labels(plan, sources) };
    kf_add_audio_mix(plan, track_numbers, &track);
    kf_choose_audio_encoder(plan, codecs, &track);
    for (int i = 0; i < plan->input_count; i++) {
        if (filled[i])
            map_audio_source(plan, &track, filled[i]);
    }
    g_array_append_val(plan->video.contents.tracks, track);
}

static void drop_source(kf_plan *plan, const kf_source_track *source, const char *reason)
{
    for (guint i = source->mapping_index; i < source->mapping_end_index; i++) {
        kf_stream_mapping *mapping = &g_array_index(plan->streams, kf_stream_mapping, i);
        mapping->action = KF_STREAM_DROP;
        mapping->reason = reason;
    }
}

static void add_audio_tracks(kf_plan *plan, const GArray *sources)
{
    g_autoptr(GPtrArray) tracks = kf_match_tracks(sources, KF_STREAM_AUDIO);
    if (!tracks->len)
        return;
    g_autofree const kf_source_track **main_sources = index_by_input(plan, tracks->pdata[0]);
    for (guint i = 0; i < tracks->len; i++) {
        const GPtrArray *track_sources = tracks->pdata[i];
        if (i < KF_MAX_AUDIO_TRACKS) {
            add_audio_track(plan, track_sources, main_sources);
            continue;
        }
        for (guint j = 0; j < track_sources->len; j++)
            drop_source(plan, track_sources->pdata[j], KF_AUDIO_TRACK_LIMIT_REASON);
    }
}

static bool has_one_subtitle_format(const GPtrArray *sources)
{
    const kf_source_track *first = sources->pdata[0];
    for (guint i = 1; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        if (!kf_have_same_subtitle_format(first->codec, source->codec))
            return false;
    }
    return true;
}

static void add_subtitle_track(kf_plan *plan, const GPtrArray *sources, int output_track)
{
    const bool has_one_format = has_one_subtitle_format(sources);
    kf_track_plan track = { .kind = KF_STREAM_SUBTITLE,
                            .labels = kf_merge_track_labels(plan, sources),
                            .segments = g_array_new(false, false, sizeof(kf_track_segment)) };
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        kf_stream_mapping *mapping = get_mapping(plan, source);
        if (mapping->action == KF_STREAM_COPY && !has_one_format) {
            mapping->action = KF_STREAM_ENCODE;
            mapping->reason = "the clips' formats or styles differ";
            if (source->codec->codec_id == AV_CODEC_ID_ASS)
                mapping->loss = "loses its positioning and effects, because the clips' formats or "
                                "styles differ";
        }
        mapping->output_track = output_track;
        track.action = mapping->action;
        /* A clip outside --frames is not read. The first segment describes the stream. */
        if (source->segment.seconds > 0 || !track.segments->len)
            g_array_append_val(track.segments, source->segment);
    }
    g_array_append_val(plan->video.contents.tracks, track);
}

/* Each distinct file is stored once. Only the first clip that has cover art supplies it. */
static void add_attached_files(kf_plan *plan, const GArray *sources)
{
    g_autoptr(GHashTable) stored_digests = g_hash_table_new(g_str_hash, g_str_equal);
    const kf_source_track *first_cover = nullptr;
    for (guint i = 0; i < sources->len; i++) {
        kf_source_track *source = &g_array_index(sources, kf_source_track, i);
        if (!kf_is_attached_file(source->kind) ||
            g_hash_table_contains(stored_digests, source->digest.hex))
            continue;
        if (source->kind == KF_STREAM_COVER) {
            first_cover = first_cover ? first_cover : source;
            if (first_cover->input_index != source->input_index) {
                drop_source(plan, source, "an earlier clip has cover art");
                continue;
            }
        }
        const kf_track_plan track = kf_plan_source_track(plan, source);
        g_array_append_val(plan->video.contents.tracks, track);
        g_hash_table_add(stored_digests, source->digest.hex);
    }
}

void kf_map_joined_tracks(kf_plan *plan, const GArray *sources)
{
    g_autoptr(GPtrArray) video_tracks = kf_match_tracks(sources, KF_STREAM_VIDEO);
    plan->video.contents.video_labels = kf_merge_track_labels(plan, video_tracks->pdata[0]);
    add_audio_tracks(plan, sources);
    g_autoptr(GPtrArray) subtitle_tracks = kf_match_tracks(sources, KF_STREAM_SUBTITLE);
    for (guint i = 0; i < subtitle_tracks->len; i++)
        add_subtitle_track(plan, subtitle_tracks->pdata[i], (int)i + 1);
    add_attached_files(plan, sources);
}
