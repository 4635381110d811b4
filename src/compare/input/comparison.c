#include "compare/input/comparison.h"

#include "compare/metric/ignore.h"
#include "fs/staging_dir.h"
#include "util/path.h"

static bool check_options(const kf_compare_options *check, const kf_target *target, kf_error *err)
{
    if (target->kind == KF_TARGET_HASH) {
        const char *tolerance_option =
            check->ignore         ? "--ignore"
            : check->antialiasing ? "--antialiasing"
            : check->tolerance || check->max_pixels.amount || check->min_psnr != KF_UNSET
                ? "the tolerance"
                : nullptr;
        return !tolerance_option ||
               kf_fail(err, KF_ERR_USAGE,
                       "%s: a hash supports only exact comparison; drop %s, or compare PNG frames",
                       target->path, tolerance_option);
    }
    g_autofree char *report = check->report ? kf_path_resolve(check->report) : nullptr;
    if (report && target->kind == KF_TARGET_DIRECTORY && g_strcmp0(report, target->directory) == 0)
        return kf_fail(
            err, KF_ERR_USAGE,
            "--report %s: its images would be compared as frames; name another directory",
            check->report);
    return true;
}

/* The other source's directory and the report directory may be nested in this source; skip them. */
static bool list_source(kf_comparison *c, kf_compare_role role, kf_error *err)
{
    kf_frame_source *source = &c->sources[role];
    const kf_target *other = &c->sources[!role].target;
    const char *const skipped[] = { other->kind == KF_TARGET_DIRECTORY ? other->path : "",
                                    c->check->report, nullptr };
    return source->kind == KF_FRAMES_RENDER ||
           (check_options(c->check, &source->target, err) &&
            kf_frame_source_list_entries(source, role == KF_EXPECTED && c->check->update, skipped,
                                         c->worker_count, err));
}

bool kf_comparison_open(kf_comparison *comparison, const kf_frame_source sources[KF_ROLE_COUNT],
                        const kf_compare_options *check, const GPtrArray *inputs, int workers,
                        kf_error *err)
{
    kf_comparison *c = comparison;
    *c = (kf_comparison){ .check = check,
                          .sources = { sources[KF_EXPECTED], sources[KF_ACTUAL] },
                          .inputs = g_ptr_array_new_with_free_func(g_free),
                          .audio_differences = g_ptr_array_new_with_free_func(g_free),
                          .unchecked_index = KF_NO_ENTRY,
                          .worker_count = workers,
                          .workers = g_new0(kf_compare_worker, (size_t)workers) };
    kf_frame_source *expected = &c->sources[KF_EXPECTED];
    kf_frame_source *actual = &c->sources[KF_ACTUAL];
    for (guint i = 0; inputs && i < inputs->len; i++)
        g_ptr_array_add(c->inputs, g_strdup(inputs->pdata[i]));
    if (check->update && expected->target.directory)
        kf_remove_stale_staging(expected->target.directory);
    kf_frame_source_classify(expected, actual);
    kf_frame_source_classify(actual, expected);
    c->ignored = kf_ignore_read(check->ignore, c->inputs, err);
    if (!c->ignored || !list_source(c, KF_EXPECTED, err) || !list_source(c, KF_ACTUAL, err) ||
        !kf_frame_source_resolve_entries(expected, actual, err) ||
        !kf_frame_source_resolve_entries(actual, expected, err))
        return false;
    kf_frame_source_list_files(actual, c->inputs);
    return true;
}

void kf_comparison_release(kf_comparison *comparison)
{
    for (int i = 0; i < comparison->worker_count; i++) {
        kf_compare_worker *worker = &comparison->workers[i];
        for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++)
            kf_decoded_frame_release(&worker->decoded_frames[role]);
        kf_buffer_release(&worker->exclusions.pixels);
        kf_png_encoder_release(&worker->encoder);
    }
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++)
        kf_frame_source_release(&comparison->sources[role]);
    g_clear_pointer(&comparison->inputs, g_ptr_array_unref);
    g_clear_pointer(&comparison->audio_differences, g_ptr_array_unref);
    g_clear_pointer(&comparison->ignored, g_array_unref);
    g_clear_pointer(&comparison->pairs, g_array_unref);
    g_free(comparison->workers);
}

void kf_comparison_create_pairs(kf_comparison *comparison, const kf_range *range)
{
    kf_comparison *c = comparison;
    c->pairs = kf_pair_entries(c->sources, &c->by_order);
    c->is_named = !kf_frame_source_is_sequence(&c->sources[KF_EXPECTED]) &&
                  !kf_frame_source_is_sequence(&c->sources[KF_ACTUAL]);
    guint kept_count = 0;
    for (guint i = 0; range && i < c->pairs->len; i++) {
        const kf_pair pair = *kf_comparison_get_pair(c, i);
        const int actual = pair.entries[KF_ACTUAL];
        if (actual >= range->first && actual <= range->last)
            *kf_comparison_get_pair(c, kept_count++) = pair;
        else if (c->unchecked_index == KF_NO_ENTRY &&
                 (actual != KF_NO_ENTRY || c->sources[KF_EXPECTED].is_numbered))
            c->unchecked_index = pair.entries[KF_EXPECTED];
    }
    if (range)
        g_array_set_size(c->pairs, kept_count);
}

bool kf_comparison_load_frames(kf_comparison *comparison, kf_compare_worker *worker,
                               bool from_clips, kf_error *err)
{
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        kf_frame_source *source = &comparison->sources[role];
        if (kf_frame_source_is_clip(source) == from_clips &&
            !kf_decoded_frame_load(&worker->decoded_frames[role], source,
                                   worker->pair->entries[role], err))
            return false;
    }
    return true;
}
