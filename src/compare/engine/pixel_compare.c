#include "compare/engine/pixel_compare.h"

#include "compare/metric/antialiasing.h"
#include "compare/metric/ignore.h"

/* The maximum error, in 8-bit levels, from quantisation and two colour conversions. */
enum { CONVERSION_LEVELS = 2 };

static bool is_within_tolerance(const kf_compare_options *check, const kf_difference *difference)
{
    if (check->min_psnr != KF_UNSET)
        return kf_difference_get_psnr(difference) >= kf_decimal_to_double(check->min_psnr);
    const kf_pixel_amount *allowed = &check->max_pixels;
    const kf_int128 pixels = (kf_int128)difference->pixels * KF_ONE;
    return allowed->is_percent
               ? pixels * 100 <= (kf_int128)allowed->amount * difference->compared_count
               : pixels <= allowed->amount;
}

/* Finds the size to compare. A video pads an odd width or height by one pixel. */
static bool find_common_size(const kf_comparison *c,
                             const kf_decoded_frame decoded_frames[KF_ROLE_COUNT], kf_size *size)
{
    for (kf_compare_role role = 0; role < KF_ROLE_COUNT; role++) {
        const kf_size other = decoded_frames[!role].image.size;
        const bool may_be_padded = c->sources[!role].kind == KF_FRAMES_VIDEO &&
                                   c->sources[role].kind != KF_FRAMES_VIDEO &&
                                   decoded_frames[role].has_image;
        *size = decoded_frames[role].image.size;
        if (kf_size_equal(other, *size) ||
            (may_be_padded && kf_size_equal(other, kf_size_round_up_to_even(*size))))
            return true;
    }
    return false;
}

static bool have_same_bytes(const kf_image *a, const kf_image *b)
{
    return kf_size_equal(a->size, b->size) &&
           kf_spans_identical(a, b, 0, 0, (int)kf_size_get_area(a->size));
}

bool kf_check_ignore_coverage(const kf_comparison *comparison, kf_compare_worker *worker,
                              kf_size size, kf_error *err)
{
    const char *path = worker->decoded_frames[KF_EXPECTED].path;
    return kf_ignore_check_coverage(comparison->ignored, size,
                                    path ? path : comparison->sources[KF_EXPECTED].target.path,
                                    &worker->exclusions, err);
}

static bool measure_pair(const kf_comparison *c, kf_compare_worker *worker, kf_size size,
                         int tolerance, kf_error *err)
{
    kf_decoded_frame *decoded_frames = worker->decoded_frames;
    kf_difference *difference = &worker->pair->difference;
    if (have_same_bytes(&decoded_frames[KF_EXPECTED].image, &decoded_frames[KF_ACTUAL].image)) {
        *difference =
            (kf_difference){ .depth = 8, .compared_count = (int64_t)kf_size_get_area(size) };
        return true;
    }
    const kf_image *a = kf_decoded_frame_normalise(&decoded_frames[KF_EXPECTED]);
    const kf_image *b = kf_decoded_frame_normalise(&decoded_frames[KF_ACTUAL]);
    *difference = kf_measure_difference(a, b, size, tolerance, nullptr);
    worker->has_exclusions =
        difference->largest_delta > 0 && (c->ignored->len || c->check->antialiasing);
    if (!worker->has_exclusions)
        return true;
    if (!kf_ignore_build_map(c->ignored, size, &worker->exclusions, err))
        return false;
    if (c->check->antialiasing)
        kf_mark_antialiasing(a, b, difference->box, tolerance, &worker->exclusions);
    *difference = kf_measure_difference(a, b, size, tolerance, &worker->exclusions);
    return true;
}

static bool compare_rendition(const kf_comparison *c, kf_compare_worker *worker,
                              kf_decode_mode rendition, int tolerance, kf_error *err)
{
    kf_pair *pair = worker->pair;
    kf_decoded_frame *expected = &worker->decoded_frames[KF_EXPECTED];
    kf_decoded_frame *actual = &worker->decoded_frames[KF_ACTUAL];
    if (!kf_decoded_frame_decode(expected, rendition, err) ||
        !kf_decoded_frame_decode(actual, rendition, err))
        return false;
    kf_size size;
    worker->has_exclusions = pair->is_measured = false;
    if (!find_common_size(c, worker->decoded_frames, &size)) {
        pair->result = KF_RESIZED;
    } else if (!expected->has_image || !actual->has_image) {
        pair->result =
            kf_hash_equal(kf_decoded_frame_get_hash(expected), kf_decoded_frame_get_hash(actual))
                ? KF_PASSES
                : KF_DIFFERS;
    } else {
        if (!kf_check_ignore_coverage(c, worker, size, err) ||
            !measure_pair(c, worker, size, tolerance, err))
            return false;
        pair->is_measured = true;
        pair->result = is_within_tolerance(c->check, &pair->difference) ? KF_PASSES : KF_DIFFERS;
    }
    return true;
}

bool kf_compare_pixels(const kf_comparison *comparison, kf_compare_worker *worker, kf_error *err)
{
    const kf_comparison *c = comparison;
    const kf_decoded_frame *expected = &worker->decoded_frames[KF_EXPECTED];
    const kf_decoded_frame *actual = &worker->decoded_frames[KF_ACTUAL];
    kf_pair *pair = worker->pair;
    const int tolerance = c->check->tolerance;
    if (c->sources[KF_EXPECTED].kind == KF_FRAMES_HASHES ||
        c->sources[KF_ACTUAL].kind == KF_FRAMES_HASHES ||
        kf_decoded_frame_tags_match(expected, actual))
        return compare_rendition(c, worker, KF_DECODE_RAW, tolerance, err);
    if (!compare_rendition(c, worker, KF_DECODE_SRGB, tolerance, err))
        return false;
    /* Different saturated colours can clip to the same sRGB value, so compare in a wide gamut too.
     */
    if (pair->result == KF_PASSES && expected->file && actual->file &&
        (kf_decoded_frame_has_profile(expected) || kf_decoded_frame_has_profile(actual)) &&
        !compare_rendition(c, worker, KF_DECODE_WIDE_GAMUT, tolerance + CONVERSION_LEVELS, err))
        return false;
    if (kf_pair_fails(pair) &&
        (kf_decoded_frame_is_tagged(expected) || kf_decoded_frame_is_tagged(actual)))
        pair->detail =
            g_strdup("compared as displayed, because colour profiles or orientations differ");
    return true;
}
