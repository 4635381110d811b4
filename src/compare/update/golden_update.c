#include "compare/update/golden_update.h"

#include "compare/input/stream_properties.h"
#include "compare/update/golden_names.h"
#include "util/file.h"

static bool stage_bytes(kf_staging *staging, const char *name, GBytes *file, kf_error *err)
{
    return kf_staging_write(staging, name, g_bytes_get_data(file, nullptr), g_bytes_get_size(file),
                            err);
}

bool kf_update_frame(const kf_comparison *comparison, kf_compare_worker *worker,
                     kf_staging *staging, kf_error *err)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    kf_decoded_frame *actual = &worker->decoded_frames[KF_ACTUAL];
    if (!kf_frame_source_has_files(golden) || !actual->is_present)
        return true;
    g_autofree char *name = kf_get_golden_name(comparison, worker->pair);
    g_autofree char *path = kf_frame_source_get_path(golden, name);
    if (actual->file && kf_is_same_format(path, actual->path))
        return stage_bytes(staging, name, actual->file, err);
    kf_png_encoder *encoder = &worker->encoder;
    return kf_decoded_frame_decode(actual, KF_DECODE_SRGB, err) &&
           kf_png_encode(encoder, kf_decoded_frame_normalise(actual), comparison->compression,
                         err) &&
           kf_staging_write(staging, name, encoder->file.data, encoder->file_size, err);
}

/* Appends the golden's hashes for frames `first` to `last`, which are outside --frames. */
static void append_unchecked_hashes(const kf_comparison *c, GArray *frames, int64_t first,
                                    int64_t last)
{
    const GArray *old = c->sources[KF_EXPECTED].hashes.frames;
    for (guint i = 0; c->unchecked_index != KF_NO_ENTRY && i < old->len; i++) {
        const kf_frame_hash *frame = &g_array_index(old, kf_frame_hash, i);
        if (frame->index >= first && frame->index <= last)
            g_array_append_vals(frames, frame, 1);
    }
}

static kf_rate get_rate_to_store(const kf_comparison *c)
{
    const kf_rate actual = c->sources[KF_ACTUAL].rate;
    if (!actual.num)
        return c->sources[KF_EXPECTED].rate;
    return kf_actual_has_constant_rate(c) ? actual : (kf_rate){ 0 };
}

static bool stage_hashes(const kf_comparison *c, kf_staging *staging, kf_error *err)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(kf_frame_hash));
    kf_hash_file file = { .rate = get_rate_to_store(c), .frames = frames };
    kf_frame_hash frame = { 0 };
    for (guint i = 0; i < c->pairs->len; i++) {
        const kf_pair *pair = kf_comparison_get_pair(c, i);
        const kf_frame_info *info = &pair->frames[KF_ACTUAL];
        if (!info->has_hash)
            continue;
        frame = (kf_frame_hash){ kf_get_golden_number(c, pair), info->hash };
        if (!file.size.width)
            append_unchecked_hashes(c, frames, 0, frame.index - 1);
        file.size = info->size;
        file.depth = MAX(file.depth, info->depth);
        g_array_append_val(frames, frame);
    }
    append_unchecked_hashes(c, frames, frame.index + 1, INT64_MAX);
    g_autofree char *text = kf_hash_file_format(&file);
    return kf_staging_write(staging, c->sources[KF_EXPECTED].target.name, text, strlen(text), err);
}

static bool stage_video(const kf_comparison *c, kf_staging *staging, kf_error *err)
{
    g_autoptr(GBytes) file = kf_file_read(c->sources[KF_ACTUAL].target.path, err);
    return file && stage_bytes(staging, c->sources[KF_EXPECTED].target.name, file, err);
}

bool kf_update_commit(const kf_comparison *comparison, const kf_update_plan *plan,
                      kf_staging *staging, kf_error *err)
{
    const kf_frame_source *golden = &comparison->sources[KF_EXPECTED];
    for (guint i = 0; i < plan->removed->len; i++)
        kf_staging_remove(
            staging, kf_pair_get_entry(comparison, plan->removed->pdata[i], KF_EXPECTED)->name);
    return (golden->kind != KF_FRAMES_HASHES || stage_hashes(comparison, staging, err)) &&
           (golden->kind != KF_FRAMES_VIDEO || stage_video(comparison, staging, err)) &&
           kf_staging_commit(staging, nullptr, err);
}
