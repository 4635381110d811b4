#include "compare/engine/pair_compare.h"

#include "compare/engine/animation_compare.h"
#include "compare/engine/pixel_compare.h"

static void record_timestamps(const kf_comparison *c, kf_compare_worker *worker)
{
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        const kf_frame_source *source = &c->sources[role];
        const kf_decoded_frame *decoded = &worker->decoded_frames[role];
        kf_frame_info *info = &worker->pair->frames[role];
        if (!decoded->is_present || !source->rate.num)
            continue;
        const bool is_video = source->kind == KF_FRAMES_VIDEO;
        const int64_t number = kf_pair_get_entry(c, worker->pair, role)->number;
        info->time = is_video ? decoded->frame.time : kf_frames_to_seconds(number, source->rate);
        info->duration = is_video ? decoded->frame.duration : kf_frames_to_seconds(1, source->rate);
    }
}

/* Hashes are needed to update a .hash file and to detect offsets and renames. Hashing is deferred
 * for a frame that equals a golden file, because that file can be read again. */
static void record_frame_info(const kf_comparison *c, kf_compare_worker *worker)
{
    kf_pair *pair = worker->pair;
    const bool can_defer_hash = worker->decoded_frames[KF_EXPECTED].file && pair->is_measured &&
                                pair->difference.largest_delta == 0;
    const bool is_unneeded =
        c->is_named && pair->result < KF_MISSING && !c->sources[KF_EXPECTED].is_numbered;
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        kf_decoded_frame *decoded = &worker->decoded_frames[role];
        kf_frame_info *info = &pair->frames[role];
        if (!decoded->is_present || (!decoded->has_image && !decoded->has_hash))
            continue;
        info->size = decoded->image.size;
        info->depth = decoded->image.format.depth;
        info->has_hash = !can_defer_hash && !is_unneeded;
        if (info->has_hash)
            info->hash = *kf_decoded_frame_get_hash(decoded);
        pair->has_unhashed_tags |=
            c->sources[!role].kind == KF_FRAMES_HASHES && kf_decoded_frame_is_tagged(decoded);
    }
}

/* The pixels are used only for the report and for rename detection, so decoding errors are ignored.
 */
static void handle_missing_frame(const kf_comparison *c, kf_compare_worker *worker)
{
    kf_decoded_frame *expected = &worker->decoded_frames[KF_EXPECTED];
    kf_error ignored_error;
    worker->pair->result = expected->is_present ? KF_MISSING : KF_NOT_COMPARED;
    if ((c->is_named || c->check->report) && kf_decoded_frame_read_header(expected, &ignored_error))
        (void)kf_decoded_frame_decode(expected, KF_DECODE_RAW, &ignored_error);
}

static bool is_multi_page(const kf_decoded_frame *decoded)
{
    return kf_decoded_frame_is_animated(decoded) &&
           (decoded->header.image_format == KF_IMAGE_FORMAT_TIFF ||
            decoded->header.image_format == KF_IMAGE_FORMAT_HEIF);
}

/* Returns why two images, at least one of them multi-frame, cannot be compared as animations; or
 * nullptr. */
static const char *find_mismatch(const kf_decoded_frame *expected, const kf_decoded_frame *actual)
{
    if (is_multi_page(expected) || is_multi_page(actual))
        return "the files differ, and only the first of several pages can be compared";
    if (!kf_decoded_frame_is_animated(expected))
        return "expected a still, got an animation";
    if (!kf_decoded_frame_is_animated(actual))
        return "expected an animation, got a still";
    return kf_decoded_frame_tags_match(expected, actual)
               ? nullptr
               : "the animations have different colour profiles";
}

static bool compare_multi_frame(const kf_comparison *c, kf_compare_worker *worker, kf_error *err)
{
    const char *mismatch =
        find_mismatch(&worker->decoded_frames[KF_EXPECTED], &worker->decoded_frames[KF_ACTUAL]);
    if (!mismatch)
        return kf_compare_animations(c, worker, err);
    if (!kf_compare_pixels(c, worker, err))
        return false;
    kf_pair *pair = worker->pair;
    if (pair->result == KF_PASSES) {
        pair->result = KF_DIFFERS;
        pair->is_measured = false;
    }
    g_free(pair->detail);
    pair->detail = g_strdup(mismatch);
    return true;
}

/* Identical frames are not measured, but --ignore must be valid for them too. */
static bool pass_identical_pair(const kf_comparison *c, kf_compare_worker *worker, kf_error *err)
{
    kf_decoded_frame *decoded = &worker->decoded_frames[KF_EXPECTED];
    worker->pair->result = KF_PASSES;
    if (c->ignored->len == 0)
        return true;
    return kf_decoded_frame_read_header(decoded, err) &&
           kf_check_ignore_coverage(
               c, worker,
               decoded->file ? decoded->header.stored_size
                             : kf_orient_size(decoded->orientation, decoded->frame.image.size),
               err);
}

static bool compare_present_frame(const kf_comparison *c, kf_compare_worker *worker, kf_error *err)
{
    kf_decoded_frame *expected = &worker->decoded_frames[KF_EXPECTED];
    kf_decoded_frame *actual = &worker->decoded_frames[KF_ACTUAL];
    if (!kf_decoded_frame_read_header(expected, err) || !kf_decoded_frame_read_header(actual, err))
        return false;
    worker->pair->needs_original_format =
        kf_decoded_frame_is_animated(actual) || kf_decoded_frame_has_profile(actual);
    if (kf_decoded_frame_is_animated(actual) && c->sources[KF_EXPECTED].kind == KF_FRAMES_HASHES)
        return kf_fail(err, KF_ERR_USAGE,
                       "%s: is animated, and a hash covers one frame; compare "
                       "directories, or this file alone",
                       actual->path);
    if (!expected->is_present) {
        worker->pair->result = KF_EXTRA;
        return kf_decoded_frame_decode(actual, KF_DECODE_RAW, err);
    }
    /* For identical files, only verify that one decodes. */
    if (expected->file && actual->file && g_bytes_equal(expected->file, actual->file))
        return pass_identical_pair(c, worker, err) &&
               kf_decoded_frame_decode(expected, KF_DECODE_RAW, err);
    return kf_decoded_frame_is_animated(expected) || kf_decoded_frame_is_animated(actual)
               ? compare_multi_frame(c, worker, err)
               : kf_compare_pixels(c, worker, err);
}

bool kf_compare_pair(const kf_comparison *comparison, kf_compare_worker *worker, kf_error *err)
{
    const kf_decoded_frame *decoded_frames = worker->decoded_frames;
    g_clear_pointer(&worker->pair->detail, g_free);
    worker->has_exclusions = false;
    record_timestamps(comparison, worker);
    if (kf_decoded_frames_identical(&decoded_frames[KF_EXPECTED], &decoded_frames[KF_ACTUAL]))
        return pass_identical_pair(comparison, worker, err);
    if (!decoded_frames[KF_ACTUAL].is_present)
        handle_missing_frame(comparison, worker);
    else if (!compare_present_frame(comparison, worker, err))
        return false;
    record_frame_info(comparison, worker);
    return true;
}
