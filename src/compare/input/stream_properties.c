#include "compare/input/stream_properties.h"

#include "util/file.h"

#include <inttypes.h>
#include <math.h>

/* Matroska rounds timestamps to 1 ms, including the first, from which the others are measured. */
#define TIMESTAMP_TOLERANCE (KF_ONE * 2 / 1000)

/* Containers round frame rates, but by less than the difference between 29.97 and 30. */
bool kf_rates_differ(kf_rate a, kf_rate b)
{
    return a.num && b.num && fabs((double)a.num * b.den / ((double)b.num * a.den) - 1) > 2e-4;
}

static bool has_timestamps(const kf_pair *pair)
{
    return pair->result != KF_NOT_COMPARED && pair->result < KF_UNREADABLE;
}

static double get_elapsed_seconds(const kf_pair *first, const kf_pair *pair, kf_compare_role role)
{
    return kf_decimal_to_double(pair->frames[role].time - first->frames[role].time);
}

static char *find_timing_difference(const kf_comparison *c)
{
    const kf_pair *first = nullptr;
    const kf_pair *last = nullptr;
    for (guint i = 0; i < c->pairs->len; i++) {
        if (!has_timestamps(kf_comparison_get_pair(c, i)))
            continue;
        last = kf_comparison_get_pair(c, i);
        first = first ? first : last;
        const double expected = get_elapsed_seconds(first, last, KF_EXPECTED);
        const double actual = get_elapsed_seconds(first, last, KF_ACTUAL);
        if (fabs(expected - actual) > kf_decimal_to_double(TIMESTAMP_TOLERANCE))
            return g_strdup_printf("timing: expected frame %" PRId64 " at %.3f s, got %.3f s",
                                   kf_pair_get_entry(c, last, KF_ACTUAL)->number, expected, actual);
    }
    if (!last)
        return nullptr;
    /* Containers store the last frame's duration imprecisely, so allow one frame. */
    const double expected = kf_decimal_to_double(last->frames[KF_EXPECTED].duration);
    const double actual = kf_decimal_to_double(last->frames[KF_ACTUAL].duration);
    return fabs(expected - actual) >
                   kf_decimal_to_double(kf_frames_to_seconds(1, c->sources[KF_ACTUAL].rate))
               ? g_strdup_printf("timing: expected a last frame duration of %.3f s, got %.3f s",
                                 expected, actual)
               : nullptr;
}

bool kf_actual_has_constant_rate(const kf_comparison *comparison)
{
    const kf_frame_source *source = &comparison->sources[KF_ACTUAL];
    bool is_constant = source->rate.num;
    for (guint i = 0; is_constant && i < comparison->pairs->len; i++) {
        const kf_frame_info *frame = &kf_comparison_get_pair(comparison, i)->frames[KF_ACTUAL];
        if (!frame->has_hash)
            continue;
        const kf_frame_entry *entry =
            kf_pair_get_entry(comparison, kf_comparison_get_pair(comparison, i), KF_ACTUAL);
        is_constant = llabs(frame->time - kf_frames_to_seconds(entry->number, source->rate)) <=
                          TIMESTAMP_TOLERANCE &&
                      frame->duration <= kf_frames_to_seconds(2, source->rate);
    }
    return is_constant;
}

static const char *get_orientation_name(kf_orientation orientation)
{
    static const char *const names[] = { "upright",
                                         "mirrored",
                                         "upside down and mirrored",
                                         "upside down",
                                         "transposed",
                                         "90 degrees clockwise",
                                         "90 degrees anticlockwise",
                                         "transposed and upside down" };
    return names[4 * orientation.transposes + 2 * orientation.flips_y + orientation.flips_x];
}

static void compare_videos(const kf_video_info *expected, const kf_video_info *actual,
                           GPtrArray *lines)
{
    const char *orientations[] = { get_orientation_name(expected->orientation),
                                   get_orientation_name(actual->orientation) };
    if (orientations[0] != orientations[1])
        g_ptr_array_add(lines, g_strdup_printf("rotation: expected %s, got %s", orientations[0],
                                               orientations[1]));
    const kf_ratio a = expected->pixel_aspect;
    const kf_ratio b = actual->pixel_aspect;
    if ((int64_t)a.num * b.den != (int64_t)b.num * a.den)
        g_ptr_array_add(lines, g_strdup_printf("pixel aspect ratio: expected %d:%d, got %d:%d",
                                               a.num, a.den, b.num, b.den));
    if (kf_format_is_hdr(expected->format) != kf_format_is_hdr(actual->format))
        g_ptr_array_add(lines, g_strdup(kf_format_is_hdr(actual->format)
                                            ? "colour: expected SDR, got HDR"
                                            : "colour: expected HDR, got SDR"));
}

static kf_audio_operand get_audio_operand(const kf_comparison *c, kf_compare_role role)
{
    const kf_frame_source *source = &c->sources[role];
    return source->kind == KF_FRAMES_RENDER
               ? c->render_audio
               : (kf_audio_operand){ .path = source->target.path,
                                     .origin = source->clip.info.origin };
}

static bool files_are_identical(const char *expected_path, const char *actual_path)
{
    kf_error ignored_error;
    g_autoptr(GBytes) expected = kf_file_read(expected_path, &ignored_error);
    g_autoptr(GBytes) actual = kf_file_read(actual_path, &ignored_error);
    return expected && actual && g_bytes_equal(expected, actual);
}

bool kf_compare_audio(kf_comparison *comparison, kf_error *err)
{
    const kf_frame_source *sources = comparison->sources;
    const kf_frame_source_kind actual_kind = sources[KF_ACTUAL].kind;
    if (sources[KF_EXPECTED].kind != KF_FRAMES_VIDEO ||
        kf_frame_source_get_count(&sources[KF_EXPECTED]) == 0 ||
        (actual_kind != KF_FRAMES_VIDEO && actual_kind != KF_FRAMES_RENDER))
        return true;
    if (sources[KF_EXPECTED].has_audio != sources[KF_ACTUAL].has_audio)
        g_ptr_array_add(comparison->audio_differences,
                        g_strdup(sources[KF_ACTUAL].has_audio ? "audio: expected none, got some"
                                                              : "audio: expected some, got none"));
    const kf_audio_operand expected = get_audio_operand(comparison, KF_EXPECTED);
    const kf_audio_operand actual = get_audio_operand(comparison, KF_ACTUAL);
    if (!sources[KF_EXPECTED].has_audio || !sources[KF_ACTUAL].has_audio ||
        (actual.path && files_are_identical(expected.path, actual.path)))
        return true;
    const kf_audio_difference_module *module = kf_module_load("audio_difference", err);
    return module && module->compare_tracks(&expected, &actual, comparison->audio_differences, err);
}

static void *copy_string(const void *text, void *)
{
    return g_strdup(text);
}

GPtrArray *kf_list_property_differences(const kf_comparison *comparison)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const kf_frame_source *expected = &comparison->sources[KF_EXPECTED];
    const kf_frame_source *actual = &comparison->sources[KF_ACTUAL];
    g_ptr_array_extend(lines, comparison->audio_differences, copy_string, nullptr);
    if (!expected->rate.num || !actual->rate.num)
        return lines;
    char *timing = kf_rates_differ(expected->rate, actual->rate)
                       ? g_strdup_printf("rate: expected %d/%d, got %d/%d fps", expected->rate.num,
                                         expected->rate.den, actual->rate.num, actual->rate.den)
                       : find_timing_difference(comparison);
    if (timing)
        g_ptr_array_add(lines, timing);
    if (expected->kind == KF_FRAMES_VIDEO && actual->kind == KF_FRAMES_VIDEO)
        compare_videos(&expected->clip.info, &actual->clip.info, lines);
    return lines;
}
