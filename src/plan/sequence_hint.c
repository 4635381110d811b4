#include "plan/sequence_hint.h"

#include "job/sequence_pattern.h"
#include "source/input_scan.h"

/* Whether all entries come from directories and are numbered consecutively. */
static bool is_numbered_sequence(const GPtrArray *entries)
{
    enum { MIN_FRAMES = 8 };
    kf_pattern pattern = { 0 };
    int64_t first = 0;
    bool is_consecutive = entries->len >= MIN_FRAMES &&
                          kf_pattern_infer(kf_scan_list_get(entries, 0)->path, &pattern, &first);
    for (guint i = 0; is_consecutive && i < entries->len; i++) {
        const kf_scan_entry *file = kf_scan_list_get(entries, i);
        int64_t index = 0;
        is_consecutive = file->is_from_directory &&
                         kf_pattern_match(&pattern, file->path, &index) && index == first + i;
    }
    kf_pattern_release(&pattern);
    return is_consecutive;
}

/* A one-frame fade is invisible. That is expected if 1 s is at most two frames. */
static bool are_fades_too_short(const kf_plan *plan)
{
    const kf_timing *timing = &plan->job->timing;
    const kf_timeline *timeline = &plan->timeline;
    return timing->fade != KF_FADE_NONE && timing->fade_in == KF_UNSET &&
           timing->fade_out == KF_UNSET && !timeline->loops &&
           MAX(timeline->opening_frame_count, timeline->closing_frame_count) <= 1 &&
           kf_seconds_to_frames(KF_ONE, timeline->rate) > 2;
}

void kf_suggest_sequence_option(const kf_plan *plan, GPtrArray *notes)
{
    if (notes && plan->job->timing.rate.num && is_numbered_sequence(plan->scan_entries))
        g_ptr_array_add(notes, g_strdup_printf("each of %u numbered images is a slide; if they are "
                                               "the frames of one video, add --sequence",
                                               plan->scan_entries->len));
}

bool kf_check_missing_sequence_option(const kf_plan *plan, bool is_scheduled, kf_error *err)
{
    if ((is_scheduled && !are_fades_too_short(plan)) || !is_numbered_sequence(plan->scan_entries))
        return is_scheduled;
    if (is_scheduled)
        kf_fail(err, KF_ERR_USAGE,
                "the fades would vanish, as each of %d images is a slide; give them more time, "
                "or --fade none",
                plan->input_count);
    return kf_fail(err, err->status, "%s; if they are the frames of one video, add --sequence",
                   err->message);
}
