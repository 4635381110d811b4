#include "plan/joined_tags.h"

#include "plan/track_matching.h"

#include <libavutil/parseutils.h>

#define CONFLICT_REASON "it differs between the clips"

static bool contains_tag(const GArray *tags, kf_tag tag)
{
    for (guint i = 0; tags && i < tags->len; i++) {
        const kf_tag other = g_array_index(tags, kf_tag, i);
        if (g_ascii_strcasecmp(other.key, tag.key) == 0 && strcmp(other.value, tag.value) == 0)
            return true;
    }
    return false;
}

static bool is_creation_time(kf_tag tag)
{
    return strcmp(tag.key, "creation_time") == 0;
}

static void add_common_tags(const GArray *sources, GArray *merged)
{
    const GArray *candidates = g_array_index(sources, kf_tag_source, 0).tags;
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const kf_tag tag = g_array_index(candidates, kf_tag, i);
        bool is_common = !is_creation_time(tag);
        for (guint j = 1; is_common && j < sources->len; j++)
            is_common = contains_tag(g_array_index(sources, kf_tag_source, j).tags, tag);
        if (is_common)
            g_array_append_val(merged, tag);
    }
}

static void add_earliest_creation_time(const GArray *sources, GArray *merged)
{
    const kf_tag *earliest = nullptr;
    int64_t min_time = INT64_MAX;
    for (guint i = 0; i < sources->len; i++) {
        const GArray *tags = g_array_index(sources, kf_tag_source, i).tags;
        for (guint j = 0; tags && j < tags->len; j++) {
            const kf_tag *tag = &g_array_index(tags, kf_tag, j);
            int64_t time = 0;
            if (is_creation_time(*tag) && av_parse_time(&time, tag->value, 0) >= 0 &&
                time < min_time) {
                earliest = tag;
                min_time = time;
            }
        }
    }
    if (earliest)
        g_array_append_vals(merged, earliest, 1);
}

static void drop_unmerged_tags(kf_plan *plan, kf_tag_source source, const GArray *merged)
{
    for (guint i = source.mapping_index, tag_index = 0; source.tags && tag_index < source.tags->len;
         i++) {
        kf_stream_mapping *mapping = &g_array_index(plan->streams, kf_stream_mapping, i);
        if (mapping->kind != KF_STREAM_TAG || mapping->action != KF_STREAM_COPY)
            continue;
        const kf_tag tag = g_array_index(source.tags, kf_tag, tag_index++);
        if (contains_tag(merged, tag))
            continue;
        mapping->action = KF_STREAM_DROP;
        mapping->reason = is_creation_time(tag) ? "another clip's is earlier" : CONFLICT_REASON;
    }
}

void kf_merge_tags(kf_plan *plan, const GArray *sources, GArray *merged)
{
    add_common_tags(sources, merged);
    add_earliest_creation_time(sources, merged);
    for (guint i = 0; i < sources->len; i++)
        drop_unmerged_tags(plan, g_array_index(sources, kf_tag_source, i), merged);
}

static const char *get_label(const kf_source_track *source, const char *key)
{
    return strcmp(key, "title") == 0 ? source->labels.title : source->labels.language;
}

/* A track without the label does not conflict with one that has it. */
static const char *merge_label(kf_plan *plan, const GPtrArray *sources, const char *key)
{
    const char *merged = nullptr;
    bool has_conflict = false;
    for (guint i = 0; i < sources->len; i++) {
        const char *label = get_label(sources->pdata[i], key);
        has_conflict |= merged && label && strcmp(merged, label) != 0;
        merged = merged ? merged : label;
    }
    for (guint i = 0; has_conflict && i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        if (!get_label(source, key))
            continue;
        g_autofree char *name = g_strdup_printf(
            "%s of %s %s", key, kf_get_stream_kind_name(source->kind), source->name);
        const kf_stream_mapping mapping = { .input_index = source->input_index,
                                            .kind = KF_STREAM_TAG,
                                            .name = g_intern_string(name),
                                            .action = KF_STREAM_DROP,
                                            .reason = CONFLICT_REASON };
        g_array_append_val(plan->streams, mapping);
    }
    return has_conflict ? nullptr : merged;
}

static int merge_dispositions(kf_plan *plan, const GPtrArray *sources)
{
    int common_flags = ~0;
    int main_flags = 0;
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        common_flags &= source->labels.disposition;
        main_flags |= source->is_main ? source->labels.disposition : 0;
    }
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        for (guint j = source->mapping_index; j < source->mapping_end_index; j++) {
            kf_stream_mapping *mapping = &g_array_index(plan->streams, kf_stream_mapping, j);
            if (mapping->flag & ~common_flags) {
                mapping->action = KF_STREAM_DROP;
                mapping->reason = CONFLICT_REASON;
            }
        }
    }
    return common_flags | (main_flags & AV_DISPOSITION_DEFAULT);
}

kf_track_labels kf_merge_track_labels(kf_plan *plan, const GPtrArray *sources)
{
    g_autoptr(GArray) tag_sources = g_array_new(false, false, sizeof(kf_tag_source));
    for (guint i = 0; i < sources->len; i++) {
        const kf_source_track *source = sources->pdata[i];
        const kf_tag_source tag_source = { source->labels.tags, source->mapping_index };
        g_array_append_val(tag_sources, tag_source);
    }
    kf_track_labels labels = { .tags = g_array_new(false, false, sizeof(kf_tag)) };
    g_ptr_array_add(plan->video.contents.track_tag_arrays, labels.tags);
    kf_merge_tags(plan, tag_sources, labels.tags);
    labels.language = merge_label(plan, sources, "language");
    labels.title = merge_label(plan, sources, "title");
    labels.disposition = merge_dispositions(plan, sources);
    return labels;
}
