#include "cli/options/frame_times.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

/* Commas and hyphens separate times. Seven digits hold KF_MAX_FRAMES. */
#define FRAME_COUNT_PATTERN "(?<![^-, ])([0-9]{1,7})f(?![^-, ])"

bool kf_has_frame_time(const kf_option *option, const char *text)
{
    static const kf_value_type *const time_types[] = { &kf_type_seconds, &kf_type_duration,
                                                       &kf_type_durations, &kf_type_trim,
                                                       &kf_type_interval };
    bool is_time = false;
    for (size_t i = 0; i < G_N_ELEMENTS(time_types); i++)
        is_time |= option->type == time_types[i];
    return is_time && strchr(text, 'f') &&
           g_regex_match_simple(FRAME_COUNT_PATTERN, text, G_REGEX_RAW, 0);
}

static gboolean append_seconds(const GMatchInfo *match, GString *text, void *rate)
{
    g_autofree char *digits = g_match_info_fetch(match, 1);
    const kf_decimal seconds =
        kf_frames_to_seconds(g_ascii_strtoll(digits, nullptr, 10), *(kf_rate *)rate);
    g_string_append_printf(text, "%" PRId64 ".%09" PRId64, seconds / KF_ONE, seconds % KF_ONE);
    return FALSE;
}

char *kf_convert_frame_times(const char *text, kf_rate rate)
{
    g_autoptr(GRegex) regex = g_regex_new(FRAME_COUNT_PATTERN, G_REGEX_RAW, 0, nullptr);
    return g_regex_replace_eval(regex, text, -1, 0, 0, append_seconds, &rate, nullptr);
}
