/* The parser and the expected syntax of each option value type. */
#include "cli/options/options.h"

#include "job/stream_mapping.h"
#include "util/limits.h"
#include "util/string_utils.h"

#include <glib.h>
#include <string.h>

#define VALUE_TYPE(name, expected_syntax)                                                          \
    static bool parse_##name(const kf_option *option, const char *text, void *field);              \
    const kf_value_type kf_type_##name = { parse_##name, expected_syntax };                        \
    static bool parse_##name([[maybe_unused]] const kf_option *option, const char *text,           \
                             void *field)

VALUE_TYPE(flag, "no value")
{
    *(bool *)field = true;
    return !*text;
}

/* The valid values are in option->value_name. */
VALUE_TYPE(choice, nullptr)
{
    g_auto(GStrv) words = g_strsplit(option->value_name, "|", -1);
    for (unsigned i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], text) == 0) {
            *(unsigned *)field = i;
            return true;
        }
    }
    return false;
}

VALUE_TYPE(path, "a path")
{
    *(const char **)field = text;
    return *text;
}

VALUE_TYPE(seconds, "seconds above 0, such as 5, 2.5, 500ms or 1:30, or 'audio'")
{
    kf_decimal *seconds = field;
    *seconds = KF_DURATION_FROM_AUDIO;
    return strcmp(text, "audio") == 0 || (kf_parse_time(text, seconds) && *seconds > 0);
}

VALUE_TYPE(duration, "seconds, such as 1, 0.5 or 500ms")
{
    return kf_parse_time(text, field);
}

VALUE_TYPE(durations, "seconds above 0 for each slide, such as 3,2.5,4")
{
    kf_decimal_list *list = field;
    g_auto(GStrv) times = g_strsplit(text, ",", -1);
    list->count = (int)g_strv_length(times);
    list->values = g_new(kf_decimal, (size_t)list->count);
    for (int i = 0; i < list->count; i++) {
        if (!kf_parse_time(g_strstrip(times[i]), &list->values[i]) || list->values[i] == 0)
            return false;
    }
    return list->count > 0;
}

VALUE_TYPE(trim, "a start and a later end, such as 2-8, 1:30- or -10")
{
    kf_trim *trim = field;
    g_auto(GStrv) bounds = g_strsplit(text, "-", 2);
    *trim = (kf_trim){ .is_set = true, .end = KF_UNSET };
    return g_strv_length(bounds) == 2 && (*bounds[0] || *bounds[1]) &&
           (!*bounds[0] || kf_parse_time(bounds[0], &trim->start)) &&
           (!*bounds[1] || (kf_parse_time(bounds[1], &trim->end) && trim->end > trim->start));
}

VALUE_TYPE(text, "non-empty text in UTF-8")
{
    return parse_path(option, text, field) && g_utf8_validate(text, -1, nullptr);
}

/* An empty value removes the default caption from a slide. */
VALUE_TYPE(caption, "text in UTF-8")
{
    *(const char **)field = *text ? text : nullptr;
    return g_utf8_validate(text, -1, nullptr);
}

VALUE_TYPE(zoom, "a factor from 1 to 4, such as 1.2")
{
    kf_decimal *zoom = field;
    return kf_parse_decimal(text, zoom) && *zoom >= KF_ONE && *zoom <= 4 * KF_ONE;
}

VALUE_TYPE(focus, "'auto', or fractions across and down the image, such as 0.5,0.3")
{
    kf_focus *focus = field;
    const bool is_auto = g_ascii_strcasecmp(text, "auto") == 0;
    *focus = (kf_focus){ is_auto ? KF_FOCUS_AUTO : KF_FOCUS_POINT, KF_ONE / 2, KF_ONE / 2 };
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    return is_auto ||
           (g_strv_length(parts) == 2 && kf_parse_decimal(g_strstrip(parts[0]), &focus->x) &&
            kf_parse_decimal(g_strstrip(parts[1]), &focus->y) && focus->x <= KF_ONE &&
            focus->y <= KF_ONE);
}

VALUE_TYPE(rate, "a frame rate from 0.001 to the limit of 1000, such as 25, 29.97 or 30000/1001")
{
    return kf_parse_rate(text, field);
}

#define COLORS "a CSS colour name, '#rgb', '#rrggbb', rrggbb, 0xrrggbb or transparent"

VALUE_TYPE(color, COLORS)
{
    return kf_parse_color(text, field);
}

VALUE_TYPE(background, "blur, " COLORS)
{
    kf_background *background = field;
    const bool is_blur = g_ascii_strcasecmp(text, "blur") == 0;
    background->kind = is_blur ? KF_BACKGROUND_BLUR : KF_BACKGROUND_COLOR;
    return is_blur || kf_parse_color(text, &background->color);
}

VALUE_TYPE(opacity, "a number from 0 to 1, such as 0.8")
{
    return kf_parse_decimal(text, field) && *(kf_decimal *)field <= KF_ONE;
}

VALUE_TYPE(size, "WIDTHxHEIGHT, such as 1280x720, one side, such as 640x or x720, or 480p, 720p, "
                 "1080p, 4k, vertical or square")
{
    return kf_parse_partial_size(text, field);
}

VALUE_TYPE(range, "a frame number from 0, an ascending range such as 10-20, or 'last'")
{
    return kf_parse_range(text, field);
}

static bool parse_int(const char *text, int min, int max, int *field)
{
    int64_t count = 0;
    const bool ok = kf_parse_unsigned(text, max, &count) && count >= min;
    *field = (int)count;
    return ok;
}

VALUE_TYPE(levels, "an integer from 0 to 255")
{
    return parse_int(text, 0, UINT8_MAX, field);
}

VALUE_TYPE(depth, "8, 10 or 16")
{
    return kf_list_contains_word(text, "8 10 16") && parse_int(text, 8, 16, field);
}

VALUE_TYPE(page, "a page number from 1")
{
    return parse_int(text, 1, INT_MAX, field);
}

VALUE_TYPE(start_number, "a frame number of up to 9 digits, or 'keep'")
{
    int *number = field;
    *number = KF_KEEP_START_NUMBER;
    return strcmp(text, "keep") == 0 || parse_int(text, 0, 999'999'999, number);
}

VALUE_TYPE(jobs, "an integer from 1 to 1024")
{
    return parse_int(text, 1, KF_MAX_JOBS, field);
}

VALUE_TYPE(track, "a track number from 1 to 64")
{
    return parse_int(text, 1, KF_MAX_AUDIO_TRACKS, field);
}

VALUE_TYPE(pixels, "a count, or a percentage such as 0.5%")
{
    kf_pixel_amount *tolerance = field;
    tolerance->is_percent = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strndup(text, strlen(text) - tolerance->is_percent);
    return kf_parse_decimal(number, &tolerance->amount) &&
           (tolerance->is_percent ? tolerance->amount <= 100 * KF_ONE
                                  : tolerance->amount % KF_ONE == 0);
}

VALUE_TYPE(decibels, "decibels, such as 35")
{
    return kf_parse_decimal(text, field);
}

VALUE_TYPE(attenuation, "decibels from 0 to 100, such as 12")
{
    return kf_parse_decimal(text, field) && *(kf_decimal *)field <= 100 * KF_ONE;
}

VALUE_TYPE(gain, "decibels from -100 to 100, such as -6 or 3")
{
    const bool is_negative = *text == '-';
    const bool ok = parse_attenuation(option, text + (is_negative || *text == '+'), field);
    if (ok && is_negative)
        *(kf_decimal *)field *= -1;
    return ok;
}

VALUE_TYPE(height, "pixels, or a percentage of the frame's height up to 100%, such as 80 or 10%")
{
    return parse_pixels(option, text, field) && ((kf_pixel_amount *)field)->amount > 0;
}

VALUE_TYPE(text_color, "a CSS colour name, '#rgb', '#rrggbb', rrggbb or 0xrrggbb")
{
    return kf_parse_color(text, field) && !kf_color_is_transparent(*(kf_color *)field);
}

VALUE_TYPE(interval, "a start and a later end, such as 2-8, 1:30- or -10")
{
    kf_trim trim;
    const bool ok = parse_trim(option, text, &trim);
    *(kf_interval *)field =
        (kf_interval){ .has_start = *text != '-', .start = trim.start, .end = trim.end };
    return ok;
}

static bool parse_coordinate(const char *text, kf_decimal *fraction)
{
    const bool is_negative = *text == '-';
    const bool ok = kf_parse_decimal(text + is_negative, fraction);
    *fraction *= is_negative ? -1 : 1;
    return ok;
}

VALUE_TYPE(position, "top-left, top, top-right, left, center, right, bottom-left, bottom, "
                     "bottom-right, or the centre in fractions of the frame, such as 0.5,0.8")
{
    static const char *const names[] = { "top-left",    "top",    "top-right",
                                         "left",        "center", "right",
                                         "bottom-left", "bottom", "bottom-right" };
    kf_position *position = field;
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        *position = (kf_position){ .x = i % 3 * (KF_ONE / 2), .y = i / 3 * (KF_ONE / 2) };
        if (g_ascii_strcasecmp(text, names[i]) == 0)
            return true;
    }
    position->is_center = true;
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    return g_strv_length(parts) == 2 && parse_coordinate(g_strstrip(parts[0]), &position->x) &&
           parse_coordinate(g_strstrip(parts[1]), &position->y);
}
