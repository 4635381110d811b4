#include "mux/cue_merger.h"

void kf_cue_merger_release(kf_cue_merger *merger)
{
    while (merger->cue_count)
        g_free(merger->cues[--merger->cue_count].event);
}

bool kf_cue_merger_add(kf_cue_merger *merger, const char *event, int64_t end)
{
    if (merger->cue_count == KF_MAX_VISIBLE_CUES)
        return false;
    if (end > merger->time)
        merger->cues[merger->cue_count++] = (struct kf_visible_cue){ g_strdup(event), end };
    return true;
}

/* The text is the last field, and may contain commas. */
static void append_text(GString *merged, const char *event)
{
    enum { FIELD_COUNT = 9 };
    g_auto(GStrv) fields = g_strsplit(event, ",", FIELD_COUNT);
    if (g_strv_length(fields) == FIELD_COUNT)
        g_string_append_printf(merged, "{\\r}\\N%s", fields[FIELD_COUNT - 1]);
}

char *kf_cue_merger_pop(kf_cue_merger *merger, int64_t limit, int64_t *start)
{
    *start = merger->time;
    merger->time = limit;
    if (!merger->cue_count || *start >= limit)
        return nullptr;
    GString *merged = g_string_new(merger->cues[0].event);
    for (int i = 0; i < merger->cue_count; i++) {
        if (i > 0)
            append_text(merged, merger->cues[i].event);
        merger->time = MIN(merger->time, merger->cues[i].end);
    }
    int kept_count = 0;
    for (int i = 0; i < merger->cue_count; i++) {
        if (merger->cues[i].end > merger->time)
            merger->cues[kept_count++] = merger->cues[i];
        else
            g_free(merger->cues[i].event);
    }
    merger->cue_count = kept_count;
    return g_string_free(merged, false);
}
