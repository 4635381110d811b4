#include "util/values.h"

#include "util/limits.h"

#include <glib.h>
#include <string.h>

static const char digits[] = "0123456789";

bool kf_parse_unsigned(const char *text, int64_t max_value, int64_t *count)
{
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, (guint64)max_value, &value, nullptr))
        return false;
    *count = (int64_t)value;
    return true;
}

bool kf_parse_decimal(const char *text, kf_decimal *decimal)
{
    const size_t integer_digits = strspn(text, digits);
    const char *fraction = text + integer_digits + (text[integer_digits] == '.');
    const size_t fraction_digits = strspn(fraction, digits);
    if (integer_digits + fraction_digits == 0 || fraction[fraction_digits])
        return false;
    kf_decimal value = 0;
    for (size_t i = 0; i < integer_digits; i++) {
        value = value * 10 + (text[i] - '0');
        if (value >= KF_ONE)
            return false;
    }
    size_t digit_index = 0;
    for (int64_t scale = 1; scale < KF_ONE; scale *= 10, digit_index++)
        value = value * 10 + (digit_index < fraction_digits ? fraction[digit_index] - '0' : 0);
    *decimal = value + (digit_index < fraction_digits && fraction[digit_index] >= '5');
    return true;
}

/* Parses [[H:]M:]S. Each field after a colon has two digits and is below 60. */
static bool parse_timestamp(const char *text, kf_decimal *seconds)
{
    constexpr int MAX_PARTS = 3;
    constexpr int BASE = 60;
    g_auto(GStrv) parts = g_strsplit(text, ":", MAX_PARTS);
    kf_int128 total = 0;
    for (char **part = parts; *part; part++) {
        kf_decimal value = 0;
        if (!kf_parse_decimal(*part, &value) || (part[1] && strchr(*part, '.')) ||
            (part > parts && (strspn(*part, digits) != 2 || value >= BASE * KF_ONE)))
            return false;
        total = total * BASE + value;
    }
    *seconds = (kf_decimal)total;
    return *parts && total < (kf_int128)KF_ONE * KF_ONE;
}

bool kf_parse_time(const char *text, kf_decimal *seconds)
{
    const size_t length = strspn(text, "0123456789.");
    const char *unit = text + length + (length && text[length] == ' ');
    const bool is_milliseconds = g_ascii_strcasecmp(unit, "ms") == 0;
    if (!is_milliseconds && g_ascii_strcasecmp(unit, "s") != 0)
        return parse_timestamp(text, seconds);
    g_autofree char *number = g_strndup(text, length);
    if (!kf_parse_decimal(number, seconds))
        return false;
    *seconds = kf_divide_rounded(*seconds, is_milliseconds ? 1000 : 1);
    return true;
}

/* Parses two unsigned integers separated by one of `separators`. */
static bool parse_pair(const char *text, const char *separators, int64_t pair[2])
{
    g_auto(GStrv) parts = g_strsplit_set(text, separators, 3);
    return g_strv_length(parts) == 2 && kf_parse_unsigned(parts[0], INT_MAX, &pair[0]) &&
           kf_parse_unsigned(parts[1], INT_MAX, &pair[1]);
}

static int64_t compute_gcd(int64_t a, int64_t b)
{
    while (b) {
        const int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

static kf_rate reduce_rate(int64_t num, int64_t den)
{
    const int64_t divisor = compute_gcd(num, den);
    return (kf_rate){ (int)(num / divisor), (int)(den / divisor) };
}

kf_rate kf_rate_decimate(kf_rate rate, int max_fps)
{
    const int64_t max_num = (int64_t)max_fps * rate.den;
    return max_fps ? reduce_rate(rate.num, rate.den * ((rate.num + max_num - 1) / max_num)) : rate;
}

bool kf_parse_rate(const char *text, kf_rate *rate)
{
    /* Six decimal places keep num and den within the 32 bits that containers store. */
    constexpr int MILLION = 1000000;
    constexpr int MAX_FRAME_SECONDS = 1000;
    constexpr int NTSC_DEN = 1001;
    static const struct {
        int64_t millionths, num;
    } ntsc[] = { { 23976000, 24000 }, { 29970000, 30000 }, { 59940000, 60000 } };

    int64_t terms[2] = { 0, MILLION };
    kf_decimal decimal = 0;
    if (kf_parse_decimal(text, &decimal)) {
        terms[0] = kf_divide_rounded(decimal, KF_ONE / MILLION);
        for (size_t i = 0; i < G_N_ELEMENTS(ntsc); i++) {
            if (terms[0] == ntsc[i].millionths) {
                terms[0] = ntsc[i].num;
                terms[1] = NTSC_DEN;
            }
        }
    } else if (!parse_pair(text, "/", terms)) {
        return false;
    }
    if (terms[1] == 0 || terms[0] > KF_MAX_FPS * terms[1] ||
        terms[0] * MAX_FRAME_SECONDS < terms[1])
        return false;
    *rate = reduce_rate(terms[0], terms[1]);
    return true;
}

bool kf_parse_size(const char *text, kf_size *size)
{
    static const struct {
        const char *name;
        kf_size size;
    } named_sizes[] = { { "480p", { 854, 480 } },       { "720p", { 1280, 720 } },
                        { "1080p", { 1920, 1080 } },    { "4k", { 3840, 2160 } },
                        { "vertical", { 1080, 1920 } }, { "square", { 1080, 1080 } } };
    for (size_t i = 0; i < G_N_ELEMENTS(named_sizes); i++) {
        if (g_ascii_strcasecmp(text, named_sizes[i].name) == 0) {
            *size = named_sizes[i].size;
            return true;
        }
    }
    int64_t dimensions[2];
    if (!parse_pair(text, "xX", dimensions) || dimensions[0] == 0 || dimensions[1] == 0)
        return false;
    *size = (kf_size){ (int)dimensions[0], (int)dimensions[1] };
    return true;
}

bool kf_parse_partial_size(const char *text, kf_size *size)
{
    if (kf_parse_size(text, size))
        return true;
    g_auto(GStrv) dimensions = g_strsplit_set(text, "xX", 3);
    int64_t dimension = 0;
    if (g_strv_length(dimensions) != 2 || (*dimensions[0] && *dimensions[1]) ||
        !kf_parse_unsigned(dimensions[!*dimensions[0]], INT_MAX, &dimension))
        return false;
    *size = *dimensions[0] ? (kf_size){ (int)dimension, 0 } : (kf_size){ 0, (int)dimension };
    return dimension > 0;
}

static bool parse_frame_number(const char *text, int64_t *number)
{
    *number = KF_LAST_FRAME;
    return strcmp(text, "last") == 0 || kf_parse_unsigned(text, INT_MAX, number);
}

bool kf_parse_range(const char *text, kf_range *range)
{
    g_auto(GStrv) bounds = g_strsplit(text, "-", 2);
    return bounds[0] && parse_frame_number(bounds[0], &range->first) &&
           parse_frame_number(bounds[1] ? bounds[1] : bounds[0], &range->last) &&
           (range->last == KF_LAST_FRAME ||
            (range->first != KF_LAST_FRAME && range->first <= range->last));
}
