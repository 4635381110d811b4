#include "compare/engine/file_pair.h"

#include "compare/engine/pair_compare.h"
#include "compare/input/stream_properties.h"
#include "compare/report/summary.h"

kf_file_type kf_get_pair_file_type(const kf_comparison *comparison, const kf_pair *pair)
{
    const kf_compare_role role = kf_pair_has_entry(pair, KF_ACTUAL) ? KF_ACTUAL : KF_EXPECTED;
    return kf_pair_get_entry(comparison, pair, role)->type;
}

static bool compare_all_frames(kf_comparison *videos, kf_error *err)
{
    kf_comparison_create_pairs(videos, nullptr);
    for (guint i = 0; i < videos->pairs->len; i++) {
        videos->workers->pair = kf_comparison_get_pair(videos, i);
        if (!kf_comparison_load_frames(videos, videos->workers, true, err) ||
            !kf_compare_pair(videos, videos->workers, err))
            return false;
    }
    return true;
}

/* Joins the lines after the headline, which would only repeat the file name. */
static char *join_summary_details(const kf_summary *summary)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 1; i < summary->lines->len; i++)
        g_string_append_printf(text, "%s%s", i > 1 ? "; " : "",
                               (const char *)summary->lines->pdata[i]);
    return g_string_free(text, FALSE);
}

/* Runs a nested comparison with the same tolerances. */
static bool compare_videos(const kf_comparison *c, kf_compare_worker *worker, kf_error *err)
{
    kf_compare_options check = *c->check;
    check.report = nullptr;
    check.update = check.prune = false;
    kf_frame_source sources[KF_ROLE_COUNT];
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++)
        sources[role] = kf_frame_source_from_target((kf_target){
            .kind = KF_TARGET_VIDEO, .path = g_strdup(worker->decoded_frames[role].path) });
    kf_comparison videos;
    const bool ok = kf_comparison_open(&videos, sources, &check, nullptr, 1, err) &&
                    compare_all_frames(&videos, err) && kf_compare_audio(&videos, err);
    g_autoptr(kf_summary) summary = ok ? kf_create_summary(&videos) : nullptr;
    if (ok && !summary->is_equal) {
        worker->pair->result = KF_DIFFERS;
        worker->pair->detail = join_summary_details(summary);
    }
    kf_comparison_release(&videos);
    return ok;
}

static bool check_video_opens(const char *path, kf_error *err)
{
    kf_clip_reader clip;
    const bool ok = kf_clip_reader_open(&clip, path, 1, err);
    kf_clip_reader_release(&clip);
    return ok;
}

bool kf_compare_file_pair(const kf_comparison *comparison, kf_compare_worker *worker, kf_error *err)
{
    kf_pair *pair = worker->pair;
    const kf_decoded_frame *expected = &worker->decoded_frames[KF_EXPECTED];
    const kf_decoded_frame *actual = &worker->decoded_frames[KF_ACTUAL];
    const bool is_video = kf_get_pair_file_type(comparison, pair) == KF_FILE_VIDEO;
    worker->has_exclusions = false;
    pair->result = !actual->is_present ? KF_MISSING : expected->is_present ? KF_PASSES : KF_EXTRA;
    if (pair->result == KF_MISSING)
        return true;
    if (pair->result == KF_EXTRA || g_bytes_equal(expected->file, actual->file))
        return !is_video || check_video_opens(actual->path, err);
    if (is_video)
        return compare_videos(comparison, worker, err);
    pair->result = KF_DIFFERS;
    pair->detail = g_strdup("the bytes differ; convert both to PNG to compare their pixels");
    return true;
}
